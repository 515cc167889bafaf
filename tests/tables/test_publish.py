import json
import logging
import traceback
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from postgres_server import PASSWORD, new_database, query, running_server
from servers import free_port

from asreval.cli import main
from asreval.support.errors import AsrevalError
from asreval.support.storage import locate
from asreval.tables.publishing import publish
from asreval.tables.schemas import REPORT_TABLES, SCHEMAS
from asreval.tables.store import open_run


@pytest.fixture(scope="module")
def server():
    with running_server() as server:
        yield server


@pytest.fixture
def url(server):
    return new_database(server)


@pytest.fixture
def out(tmp_path, monkeypatch):
    monkeypatch.delenv("ASREVAL_DATABASE_URL", raising=False)
    score(tmp_path / "out", "first")
    return tmp_path / "out"


def score(out, run_id, *options, hyp="the bat sat", groups=("a", "b")):
    words = [{"word": word, "start": at, "end": at + 1} for at, word in enumerate(["the", "cat", "sat"])]
    times = {"ref_words": words, "hyp_words": words, "keywords": ["cat"]}
    rows = [
        {"utt_id": at, "system": system, "ref": "the {cat} sat", "hyp": text, "group": group, **times}
        for at, group in enumerate(groups)
        for system, text in (("old", "the cat"), ("new", hyp))
    ]
    manifest = out.parent / "manifest.jsonl"
    manifest.write_text("".join(json.dumps(row) + "\n" for row in rows))
    common = ["--out", str(out), "--run-id", run_id, "--by=group", "--baseline=old", "--max-regression=1"]
    common += ["--measure=entities", "--measure=formatting"]
    assert main(["run", str(manifest), *common, *options]) == 0


def command(out, url, *options):
    return main(["publish", str(out), "--to", url, *options])


def contents(url):
    return {table: sorted(query(url, f"SELECT * FROM {table}"), key=repr) for table in REPORT_TABLES}


def run_ids(url, table="runs"):
    return [run_id for (run_id,) in query(url, f"SELECT run_id FROM {table} ORDER BY 1")]


def test_every_report_table_arrives_exactly(out, url):
    assert command(out, url) == 0
    run = open_run(locate(str(out)))
    for table, rows in contents(url).items():
        expected = {("first", *row.values()) for row in run.read(table).to_pylist()}
        assert rows and len(rows) == len(expected) and set(rows) == expected, table


def test_publishing_twice_changes_nothing(out, url):
    command(out, url)
    before = contents(url)
    assert command(out, url) == 0
    assert contents(url) == before


def test_the_latest_run_a_given_one_or_all(out, url):
    score(out, "007")
    score(out, "last")
    for options, expected in [
        ([], ["last"]),
        (["--run-id=007"], ["007", "last"]),
        (["--all"], ["007", "first", "last"]),
    ]:
        assert command(out, url, *options) == 0
        assert run_ids(url) == expected
    assert command(out, url, "--all", "--run-id=007") == 2


def test_an_overwritten_run_replaces_its_rows(out, url):
    command(out, url)
    score(out, "first", "--overwrite", groups=["c"])
    command(out, url)
    assert query(url, "SELECT DISTINCT value FROM slices WHERE slice = 'group'") == [("c",)]


def test_two_folders_with_one_run_id_both_stay(out, url, capsys):
    other = out.with_name("other")
    score(other, "first", groups=["c"])
    for folder in (out, other):
        assert command(folder, url) == 0
    assert f"Published first ({other})" in capsys.readouterr().err
    score(other, "first", "--overwrite", groups=["d"])
    assert command(other, url) == command(out, url) == 0
    found = query(url, "SELECT DISTINCT run_id, value FROM slices WHERE slice = 'group' ORDER BY 2")
    assert found == [("first", "a"), ("first", "b"), (f"first ({other})", "d")]


def test_a_folder_that_was_moved_is_the_same_folder(out, url):
    command(out, url)
    moved = out.rename(out.with_name("moved"))
    command(moved, url)
    score(moved, "first", "--overwrite")
    command(moved, url)
    assert run_ids(url) == ["first"]


@pytest.mark.parametrize(("name", "runs"), [("out", 1), ("other", 2)])
def test_a_database_that_knows_no_folders_goes_by_the_settings(out, url, name, runs):
    command(out, url)
    query(url, "DROP TABLE run_origins, verdicts")
    score(out.with_name(name), "first", "--overwrite")
    assert command(out.with_name(name), url) == 0
    assert len(run_ids(url)) == runs


def test_a_run_that_is_overwritten_meanwhile_is_refused(out, url):
    stale = open_run(locate(str(out)))
    score(out, "first", "--overwrite")
    with pytest.raises(AsrevalError, match="overwritten meanwhile"):
        publish([stale], url)
    assert query(url, "SELECT to_regclass('runs')") == [(None,)]


@pytest.mark.parametrize("isolation", ["read committed", "serializable"])
def test_publishes_at_once_load_each_row_once(out, url, isolation):
    query(url, f"ALTER DATABASE {url.rpartition('/')[2]} SET default_transaction_isolation = '{isolation}'")
    runs = [open_run(locate(str(out)))]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: publish(runs, url, "fresh").schema, range(4))) == ["fresh"] * 4
    assert run_ids(url, "fresh.summary") == ["first", "first"]


def test_publishing_does_not_wait_for_readers(out, url):
    command(out, url)
    with psycopg.connect(url) as reader:
        reader.execute("SELECT * FROM summary")
        assert command(out, url + "?options=-clock_timeout%3D2s") == 0


@pytest.mark.parametrize("cause", ["no_rows", "cannot be read as Parquet"])
def test_a_failure_in_the_last_table_leaves_the_database_as_it_was(out, url, capsys, cause):
    command(out, url)
    before, last = contents(url), REPORT_TABLES[-1]
    score(out, "first", "--overwrite", hyp="other words")
    if cause == "no_rows":
        query(url, f"ALTER TABLE {last} ADD CONSTRAINT no_rows CHECK (false) NOT VALID")
    else:
        next((out / last).rglob("*.parquet")).write_text("damaged")
    capsys.readouterr()
    assert command(out, url) == 1
    [message] = capsys.readouterr().err.splitlines()
    assert cause in message
    assert contents(url) == before


def test_text_stays_text(out, url):
    long = "".join(chr(0x4E00 + at * 7919 % 20000) for at in range(100_000))
    plain = ["O'Neil \"Jr\"'); DROP TABLE runs; --", "普通话", "a,b\tc", "x\n\\.\ny\r\n", "\\N", "%s", "ab", long]
    escaped = {"a\0b": "a␀b", "a␀b": "a␛␀b", "a␛\0b": "a␛␛␀b"}
    score(out, "text", groups=[*plain, *escaped])
    assert command(out, url + "?client_encoding=LATIN1") == 0
    values = query(url, "SELECT value FROM slices WHERE slice = 'group' AND system = 'new'")
    assert sorted(value for (value,) in values) == sorted([*plain, *escaped.values()])


def test_a_schema_may_have_any_name(out, url):
    for _ in range(2):
        assert command(out, url, '--schema=评测 "100%s"') == 0
    assert run_ids(url, '"评测 ""100%s""".runs') == ["first"]


def test_an_empty_or_garbled_schema_name_is_bad_usage(out, url):
    assert [command(out, url, "--schema", name) for name in ("", "a\udcff")] == [2, 2]


def test_a_later_version_adds_its_columns(out, url, monkeypatch):
    command(out, url)
    query(url, "ALTER TABLE summary DROP COLUMN wer, ADD COLUMN note text")
    monkeypatch.setitem(SCHEMAS, "summary", SCHEMAS["summary"].append(pa.field("novel", pa.int64())))
    assert command(out, url) == 0
    assert query(url, "SELECT wer, novel, note FROM summary") == [(1 / 3, None, None)] * 2


def test_a_table_of_another_program_is_left_alone(out, url, capsys):
    query(url, "CREATE TABLE runs AS SELECT 'first' AS run_id")
    assert command(out, url) == 1
    assert "not one of asreval's tables" in capsys.readouterr().err
    assert query(url, "SELECT * FROM runs") == [("first",)]


def test_a_role_that_may_only_write_rows_can_publish(out, url):
    command(out, url)
    query(url, f"CREATE ROLE writer LOGIN PASSWORD '{PASSWORD}'")
    query(url, "GRANT SELECT, INSERT, DELETE ON ALL TABLES IN SCHEMA public TO writer")
    assert command(out, url.replace("tester", "writer"), "--schema=public") == 0


def test_many_slices_arrive(out, url):
    file = next((out / "slices").rglob("*.parquet"))
    pq.write_table(pq.read_table(file).take([0] * 100_000), file)
    assert command(out, url) == 0
    assert query(url, "SELECT count(*) FROM slices") == [(100_000,)]


def test_the_forms_of_a_url(out, url, monkeypatch, capsys):
    assert main(["publish", str(out)]) == 2
    assert command(out, " ") == 2
    for form in (url.replace("postgresql", "postgresql+psycopg2"), psycopg.conninfo.make_conninfo(url, user="tester")):
        monkeypatch.setenv("ASREVAL_DATABASE_URL", form)
        assert main(["publish", str(out)]) == 0
    assert PASSWORD not in repr((capsys.readouterr(), contents(url)))


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("postgresql://tester:hunter2@{address}/postgres", "the user or the password is wrong"),
        ("postgresql://hunter2@{address}/postgres", "asks for a password"),
        ("postgresql://tester:{password}@{address}/hunter2", "the database does not exist"),
        ("postgresql://tester:hunter2@127.0.0.1:{closed}/postgres", "no server listens"),
        ("postgresql://tester:x@hunter2@{address}/postgres", "percent-encoded"),
        ("postgresql://tester:1/hunter2@{address}/postgres", "percent-encoded"),
        ("postgresql://tester:%zz hunter2@{address}/postgres", "percent-encoded"),
        ("postgresql://tester:hunter2\udcff@{address}/postgres", "percent-encoded"),
        ("postgresql://tester:hunter2@[::1/postgres", "cannot read"),
        ("postgresql://{address}/postgres?password=x&hunter2", "cannot read"),
        ("postgresql://{address}/postgres?sslmode=hunter2", "invalid value"),
        ("postgresql://{address}/postgres?connect_timeout=hunter2", "invalid value"),
        ("mysql://tester:hunter2@{address}/postgres", "cannot read"),
        ("tester:hunter2@{address}", "cannot read"),
        ("host=127.0.0.1 port={closed} password=x hunter2", "cannot read"),
        ("host=127.0.0.1 port={closed} password=hunter2", "no server listens"),
    ],
)
def test_no_failure_shows_a_password(out, server, caplog, template, cause):
    caplog.set_level(logging.DEBUG)
    url = template.format(address=server.partition("@")[2], password=PASSWORD, closed=free_port())
    with pytest.raises(AsrevalError, match=cause) as failure:
        publish([open_run(locate(str(out)))], url)
    shown = "".join(traceback.format_exception(failure.value)) + caplog.text
    assert "hunter2" not in shown and PASSWORD not in shown


@pytest.mark.parametrize(
    "arguments",
    [
        ["out", "postgresql://me:hunter2@127.0.0.1/db"],
        ["out", "--to", "host=127.0.0.1", "password=hunter2"],
        ["out", "--url=postgresql://me:hunter2@127.0.0.1/db"],
        ["host=127.0.0.1 password=hunter2", "--to", "out"],
    ],
)
def test_a_misplaced_url_is_not_echoed(arguments, capsys):
    with pytest.raises(SystemExit, match="2"):
        raise SystemExit(main(["publish", *arguments]))
    message = capsys.readouterr().err
    assert "hunter2" not in message
