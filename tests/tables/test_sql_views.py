import json
import runpy
import shutil
from pathlib import Path

import duckdb
import pytest
from gate.small_runs import RELEASED
from postgres_server import create_views, new_database, query, running_server

from asreval.cli import main
from asreval.tables.schemas import REPORT_TABLES, SCHEMAS

CONF = Path(__file__).parents[2] / "conf"
# In the order in which they finish: the id, the date, and the systems.
RUNS = [
    ("007", "2027-01-01", ["old", "new", "retired"]),
    ("2027-01-02", "2027-01-02", ["old", "new"]),
    ("rerun", "2027-01-02", ["old", "new"]),
    ("NULL", "2027-01-02", ["other"]),
    ("backfill", "2026-12-31", ["old", "new"]),
]
LATEST = {("rerun", "old"), ("rerun", "new"), ("NULL", "other")}


def score(out, run_id, date, systems):
    def timed(text):
        return [{"word": word, "start": at, "end": at + 1} for at, word in enumerate(text.split())]

    heard = ["the cat sat", "the bat sat", "the bat", "the bat sat"] * 10
    rows = [
        {"utt_id": at, "system": system, "ref_words": timed("the {cat} sat."), "hyp_words": timed(f"{text}.")}
        for system in systems
        for at, text in enumerate(heard)
    ]
    manifest = out.parent / "manifest.jsonl"
    manifest.write_text("".join(json.dumps(row) + "\n" for row in rows))
    options = [
        "--run-id",
        run_id,
        "--date",
        date,
        "--baseline",
        systems[0],
        "--measure=entities",
        "--measure=formatting",
    ]
    assert main(["run", str(manifest), "--out", str(out), *options]) == 0


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    out = tmp_path_factory.mktemp("views") / "date=1999-01-01" / "it's out"
    out.mkdir(parents=True)
    for run in [*RUNS, ("killed", "2027-01-03", ["old"])]:
        score(out, *run)
    shutil.rmtree(out / "runs" / "run_id=killed")
    assert main(["compare", str(out), "--run-id=rerun", "--baseline-run=007", "--max-regression=0"]) == 3
    assert main(["accept", str(out), "--run-id=rerun"]) == 0
    staged = out / "_staging" / "unfinished" / "summary" / "run_id=unfinished"
    staged.mkdir(parents=True)
    (staged / "part-0.parquet").write_text("half a file")
    return out


def duckdb_over(out):
    connection = duckdb.connect()
    connection.execute("SET VARIABLE asreval_out = ?", [str(out)])
    connection.execute((CONF / "views_duckdb.sql").read_text())
    return connection


@pytest.fixture(scope="module")
def postgres(out):
    with running_server() as server:
        url = new_database(server)
        for _ in range(2):  # neither step may stand in the other's way
            assert main(["publish", str(out), "--all", "--to", url]) == 0
            create_views(url)
        yield url


@pytest.fixture(scope="module", params=["duckdb", "postgres"])
def select(request, out):
    if request.param == "duckdb":
        connection = duckdb_over(out)
        return lambda statement: connection.execute(statement).fetchall()
    url = request.getfixturevalue("postgres")
    return lambda statement: query(url, statement)


def test_only_finished_runs_appear_and_their_ids_stay_text(select):
    for table in ("runs", "summary", "slices"):
        assert set(select(f"SELECT run_id FROM {table}")) == {(run_id,) for run_id, _, _ in RUNS}


def test_the_trend_has_the_last_run_of_each_date_and_system(select):
    rows = select("SELECT CAST(date AS text), run_id FROM trend WHERE system = 'new' ORDER BY date")
    assert rows == [("2026-12-31", "backfill"), ("2027-01-01", "007"), ("2027-01-02", "rerun")]
    assert set(select("SELECT wer, wer_low < wer AND wer < wer_high FROM trend")) == {(1 / 3, True)}


@pytest.mark.parametrize("view", ["latest_summary", "latest_slices", "latest_timing", "top_confusions"])
def test_the_latest_is_the_greatest_date_not_the_last_to_finish(select, view):
    assert set(select(f"SELECT run_id, system FROM {view}")) == LATEST


def test_the_latest_comparison(select):
    rows = select("SELECT run_id, system, baseline, delta FROM latest_comparisons WHERE slice = 'all'")
    assert rows == [("rerun", "new", "old", 0)]


def test_confusions_are_ranked_within_a_system(select):
    rows = select("SELECT rank, ref_token, count FROM top_confusions WHERE system = 'new' ORDER BY rank")
    assert rows == [(1, "cat", 30), (2, "sat", 10)]


def test_duckdb_has_a_view_of_each_report_table(out):
    connection = duckdb_over(out)
    for table in REPORT_TABLES:
        assert connection.table(table).columns == ["run_id", *SCHEMAS[table].names]


def test_duckdb_sees_a_run_that_finishes_later(tmp_path):
    score(tmp_path / "out", *RUNS[0])
    connection = duckdb_over(tmp_path / "out")
    score(tmp_path / "out", *RUNS[1])
    assert connection.execute("SELECT DISTINCT run_id FROM latest_summary").fetchall() == [("2027-01-02",)]
    assert main(["accept", str(tmp_path / "out")]) == 0
    assert connection.execute("SELECT verdict FROM verdict_history").fetchall() == [("accepted",)]


def test_duckdb_asks_for_the_folder():
    with pytest.raises(duckdb.Error, match="first SET VARIABLE asreval_out"):
        duckdb.connect().execute((CONF / "views_duckdb.sql").read_text())


def test_a_verdict_is_shown_with_its_reasons(select):
    rows = select("SELECT run_id, verdict, baseline, failures FROM verdict_history ORDER BY time")
    failures = '["retired was not scored; to leave it out, name the others with --system"]'
    assert rows == [("rerun", "failed", "007", failures), ("rerun", "accepted", None, None)]


def test_the_measures_are_shown_overall_and_by_slice(select):
    entities = select("SELECT slice, label, wer FROM latest_entities WHERE system = 'new' ORDER BY slice")
    assert entities == [("all", "NAME", 0.75), ("lang", "NAME", 0.75)]
    assert select("SELECT DISTINCT f1 FROM latest_formatting WHERE kind = 'period'") == [(1,)]
    assert ("entities", "NAME", 0) in select("SELECT measure, label, delta FROM latest_measure_comparisons")


def test_duckdb_opens_a_folder_of_the_first_release():
    connection = duckdb_over(RELEASED)
    assert connection.execute("SELECT count(wer), count(cpwer) FROM trend").fetchall() == [(2, 0)]
    assert connection.execute("FROM verdict_history").fetchall() == []


def test_duckdbs_file_is_up_to_date():
    script = runpy.run_path(str(CONF / "views_duckdb.py"))["script"]
    assert (CONF / "views_duckdb.sql").read_text() == script(), "run: python conf/views_duckdb.py"
