"""What only the Spark engine has: sessions, DataFrames, column functions and Hadoop's file systems."""

import gc
import os
import signal
import time
from functools import partial

import pyarrow as pa
import pytest
from pyspark.errors import PySparkException
from runs import DAY, DEMO, by_key, pair, staged, stored_tables, tables_of, write

import asreval
from asreval import AsrevalError, udfs
from asreval.engines.frames import Outputs
from asreval.engines.spark.engine import SparkEngine
from asreval.engines.spark.frame import SparkFrame
from asreval.run import engine_choice
from asreval.support import parquet
from asreval.support.storage import list_files, locate

ROWS = [(1, "a b", "a c", "x"), (2, "今天", None, "y"), (3, None, "a", "y")]
COLUMNS = "id int, ref string, hyp string, `mic.type` string"


@pytest.fixture
def classic(spark):
    if "connect" in type(spark).__module__:
        pytest.skip("Spark Connect has no JVM to ask")
    return spark


def settings_of(spark):
    return dict(spark.sql("set").collect())


def test_data_frame_in_and_out(spark, tmp_path):
    frame, before = spark.createDataFrame(ROWS, COLUMNS), settings_of(spark)
    results = asreval.evaluate(frame, by="mic.type", max_rejects=0.5, out=tmp_path / "out [1]")
    assert dict(results.utterances.select("utt_id", "errors").collect()) == {"1": 1, "2": 2}
    assert [row.utt_id for row in results.rejects.collect()] == ["3"]
    assert results.summary["wer"].tolist() == [0.75]
    assert settings_of(spark) == before


def test_empty_data_frame(spark, tmp_path):
    with pytest.raises(AsrevalError, match="no rows"):
        asreval.evaluate(spark.createDataFrame([], COLUMNS), out=tmp_path)


def test_kept_rows_are_neither_reused_nor_leaked(classic, tmp_path):
    gc.collect()
    path = tmp_path / "in.parquet"
    runs = [asreval.evaluate(write(path, pair("a", hyp=[hyp])), engine="spark") for hyp in ("good morning", "")]
    assert [run.summary["errors"][0] for run in runs] == [0, 2]
    del runs
    gc.collect()
    assert classic._jsparkSession.sharedState().cacheManager().isEmpty()


def test_tables_of_the_catalog(spark, tmp_path, request):
    for name, columns in {"said": ["id", "ref"], "heard": ["id", "hyp"]}.items():
        spark.createDataFrame(ROWS[:2], COLUMNS).select(columns).write.saveAsTable(name, path=str(tmp_path / name))
        request.addfinalizer(partial(spark.sql, f"drop table {name}"))
    results = asreval.evaluate(ref="table:said", hyp={"new": "table:default.heard"})
    assert (results.runs["engine"][0], results.summary["system"][0], results.summary["wer"][0]) == (
        "spark",
        "new",
        0.75,
    )
    with pytest.raises(AsrevalError, match="`unsaid` cannot be found"):
        asreval.evaluate("table:unsaid")
    with pytest.raises(AsrevalError, match="the local engine takes no"):
        asreval.evaluate("table:said", engine="local")


def test_a_killed_worker_is_named_as_such(spark):
    frame = SparkFrame(spark.range(0, 1, 1, 1), is_spread=True)
    with pytest.raises(AsrevalError, match="worker was killed, most likely because memory ran out"):
        frame.map(lambda batch: os.kill(os.getpid(), signal.SIGKILL), frame.schema).collect()


def test_a_spark_that_allows_no_persist(spark, monkeypatch):
    def refuse(*arguments):
        raise PySparkException("PERSIST TABLE is not supported")

    monkeypatch.setattr(type(spark.range(1)), "persist", refuse)
    assert asreval.evaluate(pa.table(pair("a")), engine="spark").utterances["errors"].tolist() == [1]


def test_auto_moves_to_spark_only_for_the_cores_that_it_cannot_fork_for(classic, tmp_path, monkeypatch, request):
    def chosen(path):
        with engine_choice.open_engine("auto", None, [str(path)]) as engine:
            return engine.name

    packed = write(tmp_path / "in.parquet", {"ref": ["word " * 2000] * 4000})
    (lines := tmp_path / "in.ndjson.gz").write_bytes(bytes(300_000))
    monkeypatch.setattr(engine_choice, "SPARK_ABOVE_BYTES", 1_000_000)
    monkeypatch.setattr(engine_choice, "core_count", lambda: 4)
    monkeypatch.setattr(engine_choice, "worker_count", lambda: 4)
    assert chosen(packed) == "local"
    monkeypatch.setattr(engine_choice, "worker_count", lambda: 1)
    assert [chosen(path) for path in (packed, lines, DEMO)] == ["spark", "spark", "local"]
    hadoop = classic.sparkContext._jsc.hadoopConfiguration()
    request.addfinalizer(partial(hadoop.set, "fs.defaultFS", hadoop.get("fs.defaultFS")))
    hadoop.set("fs.defaultFS", "viewfs://lake/")
    assert chosen(packed) == "local"


def test_column_functions(spark):
    frame = spark.createDataFrame(ROWS, COLUMNS)
    columns = udfs.normalize_udf()("ref").alias("tokens"), udfs.score_udf()("ref", "hyp").alias("score")
    udfs.register(spark)
    through_sql = frame.selectExpr("id", "asr_normalize(ref) as tokens", "asr_score(ref, hyp) as score")
    for scored in (frame.select("id", *columns), through_sql):
        found = scored.select("id", "tokens", "score.errors", "score.wer").collect()
        assert sorted(map(tuple, found)) == [(1, ["a", "b"], 1, 0.5), (2, ["今", "天"], 2, 1.0), (3, None, None, None)]


def batches_seen(engine, path):
    """The rows of each batch that the engine gives its function, by process."""
    schema = pa.schema([("process", pa.string()), ("rows", pa.int64())])

    def note(batch):
        time.sleep(0.3)  # so that one worker cannot take every task
        yield "seen", pa.table([[str(os.getpid())], [len(batch)]], schema=schema)

    with parquet.opened(locate(str(path))) as file:
        frame = engine.read_parquet(list_files(engine.locate(str(path))), file.schema_arrow, False)
    return engine.split(frame, note, Outputs({"seen": schema}, {}), None)["seen"].collect()


def long_rows(path, count):
    texts = [os.urandom(500_000).hex() for _ in range(count)]
    return write(path, {"utt_id": list(map(str, range(count))), "ref": texts})


@pytest.mark.parametrize("reader", ["arrow", "jvm"])
def test_a_few_long_rows_in_one_row_group_are_shared_evenly(classic, tmp_path, request, reader):
    if reader == "jvm":
        request.getfixturevalue("jvm_reads")
    cores = classic.sparkContext.defaultParallelism
    engine = SparkEngine(classic)
    seen = batches_seen(engine, long_rows(tmp_path / "in.parquet", 2 * cores))
    engine.batch_limits.restore()
    engine.release()
    assert seen["rows"].to_pylist() == ([1] * 2 * cores if reader == "jvm" else [2] * cores)


def test_long_rows_come_in_small_batches(spark, jvm_reads, tmp_path, monkeypatch):
    monkeypatch.setattr("asreval.engines.spark.session._BATCH_BYTES", 2_500_000)
    engine, before = SparkEngine(spark), settings_of(spark)
    monkeypatch.setattr("asreval.engines.spark.frame.cores_of", lambda session: 1)
    seen = batches_seen(engine, long_rows(tmp_path / "in.parquet", 12))
    engine.batch_limits.restore()
    engine.release()
    assert seen["rows"].to_pylist() == [2] * 6
    assert settings_of(spark) == before


def test_a_few_grouped_rows_are_not_kept_in_many_partitions(classic):
    if classic.version.startswith("3."):
        pytest.skip("Spark 3.5 does not merge them")
    engine, before, table = SparkEngine(classic), settings_of(classic), pa.table({"key": list("abcdef")})
    grouped = engine.from_table(table).together(["key"])
    kept = engine.split(grouped, lambda batch: [("same", pa.table(batch))], Outputs({"same": table.schema}, {}), None)
    assert kept["same"].frame.rdd.getNumPartitions() == 1
    assert settings_of(classic) == before
    engine.release()


def test_a_file_system_that_only_hadoop_knows(classic, tmp_path, request):
    link = "fs.viewfs.mounttable.lake.link./data"
    classic.conf.set(link, tmp_path.as_uri())
    request.addfinalizer(lambda: classic.conf.unset(link))
    write(tmp_path / "in" / "system=007" / "a.parquet", pair("a"))
    write(tmp_path / "_b.parquet", pair("b"))
    (tmp_path / "c.jsonl").write_text('{"id": "c", "ref": "good day", "hyp": "good"}\n')
    (tmp_path / "terms.txt").write_text("good\n")

    def run(root, out, names, **options):
        paths = [f"{root}/{name}" for name in names]
        fixed = {"keywords": f"{root}/terms.txt", "run_id": "r", "date": DAY, "overwrite": True}
        return asreval.evaluate(paths, out=f"{root}/{out}", **fixed, **options)

    lake, names = "viewfs://lake/data", ["in", "_b.parquet", "*.jsonl"]
    assert list(by_key(run(lake, "out", names[:1], engine="spark"), "summary", "system")) == ["007"]
    results = run(lake, "out", names, engine="spark")
    assert tables_of(results) == stored_tables(tmp_path / "out") == tables_of(run(tmp_path, "local", names))
    assert not staged(tmp_path / "out")
    with pytest.raises(AsrevalError, match=r"cannot write to viewfs://lake/data/terms\.txt"):
        run(lake, "terms.txt", names, engine="spark")
