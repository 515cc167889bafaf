"""Both engines give the same tables, and the right ones."""

import gc

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from runs import DAY, DEMO, ROOT, by_key, demo_table, staged, stored_tables, tables_of, values, write

import asreval
from asreval.metrics import batch
from asreval.tables.schemas import SCHEMAS

EVERYTHING = {
    "baseline": "baseline",
    "by": ["accent", "accent,lang", "duration", "ref_tokens"],
    "keywords": ROOT / "examples" / "keywords.txt",
    "word_table": True,
    "max_confusions": 5,
    "date": DAY,
    "run_id": "r",
}


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    out = tmp_path_factory.mktemp("expected")
    asreval.evaluate(DEMO, engine="local", out=out, **EVERYTHING)
    assert [name for name, rows in stored_tables(out).items() if not rows] == ["rejects"]
    return out


def shuffled_shards(folder):
    table = demo_table()
    table = table.take(np.random.default_rng(0).permutation(len(table)))
    for start, size in ((0, 1), (1, 100), (101, len(table))):
        write(folder / f"{start}.parquet", table.slice(start, size), row_group_size=17)
    return folder


def test_tables_do_not_depend_on_engine_order_or_batches(engine, expected, tmp_path, monkeypatch, request):
    monkeypatch.setattr(batch, "BATCH_BYTES", 5000)
    monkeypatch.setattr("asreval.engines.local.parts._SMALLEST_TASK_BYTES", 1000)
    if engine == "spark":
        conf, key = request.getfixturevalue("spark").conf, "spark.sql.execution.arrow.maxRecordsPerBatch"
        conf.set(key, "23")
        request.addfinalizer(lambda: conf.unset(key))
    out = tmp_path / "out [1] 5%20"
    results = asreval.evaluate(shuffled_shards(tmp_path / "in"), engine=engine, out=out, **EVERYTHING)
    assert stored_tables(out) == tables_of(results) == stored_tables(expected)
    assert results.runs["engine"][0] == engine
    assert not staged(out)

    out = out.rename(tmp_path / "plain")  # DuckDB takes brackets for a glob
    for name in results.keys():  # noqa: SIM118
        queries = [f"from '{folder}/{name}/*/*.parquet'" for folder in (out, expected)]
        ours, theirs = (duckdb.sql(f"describe {query}").fetchall() for query in queries)
        assert ours == theirs
        assert all(pq.read_schema(file).types == SCHEMAS[name].types for file in (out / name).rglob("*.parquet"))
        assert pd.read_parquet(out / name).dtypes.equals(pd.read_parquet(expected / name).dtypes)
        if name != "runs":
            assert not duckdb.sql(" except all ".join(f"({query})" for query in queries)).fetchall()


@pytest.mark.filterwarnings("error:.*pandas.*")
def test_sums_too_large_for_the_driver(spark, expected, monkeypatch):
    monkeypatch.setattr("asreval.engines.spark.engine._DRIVER_BYTES", -1)
    results = asreval.evaluate(demo_table(), engine="spark", **EVERYTHING)
    assert tables_of(results) == stored_tables(expected)


def test_rows_too_many_to_hold(expected, tmp_path, request):
    hyps = demo_table().select(["utt_id", "dataset", "system", "hyp"])
    refs = demo_table().filter(pc.field("system") == "baseline").select(["utt_id", "dataset", "ref"])
    joined = {"ref": write(tmp_path / "ref.parquet", refs[5:]), "hyp": hyps[:-5], "date": DAY}
    held = tables_of(asreval.evaluate(**joined))
    temporary = request.getfixturevalue("spilling")
    results = asreval.evaluate(shuffled_shards(tmp_path / "in"), **EVERYTHING)
    assert tables_of(results) == stored_tables(expected)
    assert list(temporary.iterdir())
    assert tables_of(asreval.evaluate(**joined, out=tmp_path / "out")) == held
    del results
    gc.collect()
    assert not list(temporary.iterdir())


def test_pandas_and_arrow_input(engine):
    frame = pd.DataFrame(
        {"ref": ["a b", "12", None], "hyp": ["a c", 12, "x"], "room": pd.Categorical(["x", None, "y"])},
        index=pd.Index([7, 8, 9], name="id"),
    )
    frame["unused"] = [2**70, 1, 1]
    table = pa.table({"id": ["7"], "ref": pa.array(["a b"], pa.string_view()), "hyp": pa.nulls(1)})
    results = asreval.evaluate({"pandas": frame, "arrow": table}, engine=engine, by="room", max_rejects=0.5)
    rows = by_key(results, "utterances", "system", "utt_id")
    assert {key: values(row, "errors", "slices") for key, row in rows.items()} == {
        ("pandas", "7"): (1, [("room", "x")]),
        ("pandas", "8"): (0, [("room", None)]),
        ("arrow", "7"): (2, [("room", None)]),
    }
    assert list(results.rejects["utt_id"]) == ["9"]


def test_every_scoring_case(engine):
    lines = (ROOT / "tests" / "text" / "data" / "scoring.txt").read_text("utf-8").splitlines()
    cases = [
        [cell.strip().replace("\\n", "\n") for cell in line.split("|")]
        for line in lines
        if line.strip() and not line.startswith("#")
    ]
    for profile in sorted({case[1] for case in cases}):
        chosen = [case for case in cases if case[1] == profile]
        table = pa.table({"ref": [case[2] for case in chosen], "hyp": [case[3] for case in chosen]})
        rows = by_key(asreval.evaluate(table, engine=engine, profile=profile), "utterances", "utt_id")
        for number, (*case, errors, ref_tokens) in enumerate(([*case, ""][:6] for case in chosen), 1):
            row = rows[f"1:{number}"]
            assert row["errors"] > 0 if errors == "+" else row["errors"] == int(errors), case
            assert ref_tokens in ("", str(row["ref_tokens"])), case


def test_published_counts(engine, corpora):
    names = ("librispeech_clean", "aishell1", "earnings21_calls")
    results = asreval.evaluate([corpora / f"{name}.parquet" for name in names], engine=engine, profile="none")
    summary = by_key(results, "summary", "system")
    published = {
        "rnnt": (52_576, 1501, 225, 195),
        "rnnt_lm": (52_576, 1084, 187, 196),
        "biased": (52_576, 1263, 197, 173),
        "attention_rescoring": (104_765, 4614, 118, 101),
        "ctc_greedy_search": (104_765, 4889, 131, 120),
    }
    counts = ("ref_tokens", "substitutions", "deletions", "insertions")
    assert {system: values(summary[system], *counts) for system in published} == published
    assert values(summary["amazon"], "ref_tokens", "errors") == (178_411, 44_430)
    assert values(summary["kaldi_librispeech"], "ref_tokens", "errors") == (178_411, 103_963)
