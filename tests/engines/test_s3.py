"""The local engine against an S3 server."""

import sys

import pytest
from runs import DAY, DEMO, demo_table, pair, stored_tables, tables_of, write
from servers import LOOPBACK, free_port, is_listening, running, wait_for

import asreval
from asreval import AsrevalError
from asreval.cli import main
from asreval.support.storage import locate
from asreval.tables.commit import staged_run

SECRET = "dummy-secret"


@pytest.fixture(scope="module")
def uri(tmp_path_factory):
    """From a path in the bucket to its URI."""
    port = free_port()
    query = f"scheme=http&endpoint_override={LOOPBACK}:{port}&region=us-east-1&allow_bucket_creation=true"
    server = [sys.executable, "-m", "moto.server", "--host", LOOPBACK, "--port", port]
    with pytest.MonkeyPatch.context() as patch, running(server, tmp_path_factory.mktemp("s3") / "log"):
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        wait_for(lambda: is_listening(port), "the S3 server")

        def in_bucket(path):
            return f"s3://dummy:{SECRET}@bucket/{path}?{query}"

        locate(in_bucket("")).filesystem.create_dir("bucket")
        yield in_bucket


def staged_files(out):
    return [entry.path for entry in (locate(out) / "_staging").entries(recursive=True) if entry.is_file]


def test_input_output_and_overwrite(uri, tmp_path):
    for name in ("in/system=007/a b.parquet", "in/system=x/a.parquet"):
        locate(uri(name.replace(" ", "%20"))).write_bytes(write(tmp_path / name, pair("a")).read_bytes())
    locate(uri("demo.jsonl")).write_bytes(DEMO.read_bytes())
    options = {"out": uri("out"), "run_id": "r", "date": DAY}
    asreval.evaluate(uri("demo.jsonl"), word_table=True, **options)
    assert stored_tables(uri("out")) == tables_of(asreval.evaluate(DEMO, word_table=True, date=DAY))
    with pytest.raises(AsrevalError, match=r"^s3://bucket/out already has a run"):
        asreval.evaluate(uri("in"), **options)
    results = asreval.evaluate(uri("in/*/*.parquet"), overwrite=True, **options)
    assert stored_tables(uri("out")) == tables_of(asreval.evaluate(tmp_path / "in", date=DAY))
    assert "s3://bucket/in/*/*.parquet" in results.runs["inputs"][0]
    assert SECRET not in str(results.table("runs").to_pylist())
    assert not staged_files(uri("out"))


def test_forked_workers_get_the_rows_of_a_store(uri, tmp_path, spilling, monkeypatch):
    monkeypatch.setattr("asreval.engines.local.workers.worker_count", lambda: 2)
    monkeypatch.setattr("asreval.engines.local.parts._SMALLEST_TASK_BYTES", 1000)
    locate(uri("many.parquet")).write_bytes(write(tmp_path / "many.parquet", demo_table()).read_bytes())
    options = {"date": DAY, "baseline": "baseline"}
    asreval.evaluate(uri("many.parquet"), out=uri("many"), **options)
    assert stored_tables(uri("many")) == tables_of(asreval.evaluate(DEMO, **options))


def test_credentials_reach_no_message_or_system_name(uri, capsys):
    for name in ("a/text.tsv", "b/text.tsv"):
        locate(uri(name)).write_bytes(b"id\ttext\n1\thello\n")
    locate(uri("broken.parquet")).write_bytes(b"PAR1")
    sides = ["--ref", uri("a/text.tsv"), "--hyp", uri("a/text.tsv"), "--hyp", uri("b/text.tsv")]
    assert main(["run", *sides, "--out", uri("named")]) == 0
    printed = "".join(capsys.readouterr())
    assert "s3://bucket/b/text.tsv" in printed and SECRET not in printed + str(stored_tables(uri("named")))
    for path in ("absent", "broken.parquet", "a/text.tsv"):
        with pytest.raises(AsrevalError, match=f"^s3://bucket/{path}") as failure:
            asreval.evaluate(uri(path))
        assert SECRET not in str(failure.value)


def test_without_locks_the_later_of_two_runs_wins(uri):
    out = uri("contested")
    with pytest.raises(AsrevalError, match="taken over the run 'r'"), staged_run(locate(out), "r", True) as first:
        expected = tables_of(asreval.evaluate(DEMO, out=out, run_id="r"))
        first.add_files("utterances")
    assert stored_tables(out) == expected
    assert not staged_files(out)
