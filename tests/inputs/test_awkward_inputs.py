"""Awkward Parquet and joined inputs, on both engines. A Spark run is slow, so each holds many cases."""

import datetime
from decimal import Decimal
from uuid import UUID

import pyarrow as pa
import pytest
from runs import by_key, not_utf8, pair, values, write

import asreval


def test_column_types(engine, tmp_path):
    text = pa.array(["good morning"])
    shards = [
        pair("007", unused=pa.array([1], pa.timestamp("ns"))),
        pair(7, ref=text.cast(pa.large_string()), hyp=pa.array(["good evening"]).dictionary_encode()),
        pair(0) | {"utt_id": pa.array([2**64 - 1], pa.uint64()), "ref": text.cast(pa.binary())},
        pair(0) | {"utt_id": pa.array(["view"], pa.string_view()), "ref": text.cast(pa.string_view())},
        pair(Decimal(12), system=[2.0], dataset=[datetime.date(2026, 1, 2)], lang=pa.nulls(1)),
        pair("null", hyp=pa.nulls(1), system=pa.nulls(1)),
        pair("number", ref=["12"], hyp=[13]),
        pair("seconds", duration=pa.array([90], pa.duration("s"))),
        pair(0) | {"utt_id": pa.array([UUID(int=5).bytes], pa.uuid())},
        pair("bad", hyp=not_utf8(b"good \xff")),
        pa.table(pair("empty")).slice(0, 0),
    ]
    for index, shard in enumerate(shards):
        write(tmp_path / f"{index}.parquet", shard)
    rows = by_key(asreval.evaluate(tmp_path, engine=engine), "utterances", "utt_id")
    assert {key: row["errors"] for key, row in rows.items()} == {
        **dict.fromkeys(["007", "7", str(2**64 - 1), "view", "12", "number", "seconds"], 1),
        **dict.fromkeys(["null", "bad"], 2),
        "00000000-0000-0000-0000-000000000005": 1,
    }
    assert values(rows["12"], "system", "dataset") == ("2", "2026-01-02")
    assert rows["seconds"]["duration"] == 90


def test_word_lists_of_differing_types(engine, tmp_path):
    def words(start, end, time, text=None, as_list=pa.list_):
        kind = pa.struct([("word", text or pa.string()), ("start", time), ("end", time)])
        return pa.array([[{"word": "yes", "start": start, "end": end}]], as_list(kind))

    timed = [
        words(0, 1, pa.float32(), pa.string_view()),
        words(0, 1, pa.uint64(), pa.large_string(), pa.large_list),
        words(0, 1000, pa.duration("ms")),
        words("0", "1", pa.string()),
    ]
    for index, hyp in enumerate([*timed, pa.nulls(1), pa.array([[]])]):
        ref = words(0.1, 1.1, pa.float64())
        write(tmp_path / f"{index}.parquet", {"id": [index], "hyp": ["yes"], "ref_words": ref, "hyp_words": hyp})
    rows = by_key(asreval.evaluate(tmp_path, engine=engine), "utterances", "utt_id")
    assert [rows[key]["mae_ms"] for key in sorted(rows)] == [100] * len(timed) + [None, None]


def test_column_names_and_slice_types(engine, tmp_path):
    moment = 1_767_225_600
    slices = {
        "mic.type": (["far\0'远"], "far\0'远"),
        "back`tick": ([True], "true"),
        "zoned": (pa.array([moment * 1000], pa.timestamp("ms", "Asia/Shanghai")), "2026-01-01 00:00:00.000000"),
        "small": (pa.array([200], pa.uint8()), "200"),
    }
    unreadable = {
        "nanos": (pa.array([moment * 10**9 + 1], pa.timestamp("ns")), "2026-01-01 00:00:00.000000"),
        "wait": (pa.array([1500], pa.duration("ms")), "1.5"),
        "_row": (["own"], "own"),
        "clock": ([datetime.time(1, 2)], "01:02:00.000000"),
    }
    shared = {"the truth": ["a b"], "result": [{"best.text": "a c", "score": 0.5}]}
    cases = {"plain": slices, "arrow": slices | unreadable}
    for name, columns in cases.items():
        cells = {key: column for key, (column, _) in columns.items()}
        write(tmp_path / f"{name}.parquet", {"id": [name]} | shared | cells)
    write(tmp_path / "cases.parquet", {"id": ["cases"], "small": [1], "SMALL": [2]} | shared)
    roles = {"ref": "the truth", "hyp": "result.best.text"}
    results = asreval.evaluate(tmp_path, engine=engine, column=roles, by=[*slices, *unreadable])
    rows = by_key(results, "utterances", "utt_id")
    assert [row["errors"] for row in rows.values()] == [1, 1, 1]
    assert dict(rows["cases"]["slices"])["small"] == "1"
    for name, columns in cases.items():
        found = {key: value for key, value in rows[name]["slices"] if value}
        assert found == {key: label for key, (_, label) in columns.items()}


def test_paths_and_partitions(engine, tmp_path):
    files = {
        "hive [x] 5%20/system=007/room=a b/0.parquet": pair("a"),
        "hive [x] 5%20/system=1.50/room=__HIVE_DEFAULT_PARTITION__/0.parquet": pair("a"),
        "escaped/system=%E4%B8%AD%2F/0.parquet": pair("b"),
        "deep/system=deep/more/0.parquet": pair("c"),
        "both/system=folder/0.parquet": pair("d", system=["file"]),
        "glob/{1}.parquet": pair("e"),
        "glob/skipped.pq": pair("skipped"),
        "_hidden.parquet": pair("f"),
        "12:30.parquet": pair("g"),
    }
    for name, columns in files.items():
        write(tmp_path / name, columns)
    inputs = ["hive [x] 5%20", "escaped", "deep", "both", "gl*/*.parquet", "_hidden.parquet", "12:30.parquet"]
    results = asreval.evaluate([tmp_path / name for name in inputs], engine=engine, by="room")
    rows = by_key(results, "utterances", "system", "utt_id")
    assert {key: dict(row["slices"])["room"] for key, row in rows.items()} == {
        ("007", "a"): "a b",
        **dict.fromkeys([("1.50", "a"), ("中/", "b"), ("deep", "c"), ("file", "d")]),
        **dict.fromkeys([("default", "e"), ("default", "f"), ("default", "g")]),
    }


def test_rows_without_ids_are_numbered_by_file_and_row(engine, tmp_path):
    for name in ("room=x/a", "room=y/b"):
        write(
            tmp_path / f"{name}.parquet", {"ref": [f"{name[-1]}{n}" for n in "xyz"], "hyp": [""] * 3}, row_group_size=2
        )
    rows = by_key(asreval.evaluate(tmp_path, engine=engine), "utterances", "utt_id")
    assert {key: row["ref"] for key, row in rows.items()} == {
        "1:1": "ax", "1:2": "ay", "1:3": "az", "2:1": "bx", "2:2": "by", "2:3": "bz",
    }  # fmt: skip


@pytest.mark.parametrize(
    "metadata",
    [{"id": ["1", "2", "9"], "room": ["hall", "hall", "car"]}, {"recording": ["r", "z"], "room": ["hall", "car"]}],
    ids=["by utterance", "by recording"],
)
def test_references_with_several_systems_and_metadata(engine, tmp_path, metadata):
    texts = pa.array(["a b", "c d", "e"], pa.string_view())
    results = asreval.evaluate(
        ref=write(tmp_path / "ref.parquet", {"id": [1, 2, 3], "text": texts, "recording": ["r", "r", "s"]}),
        hyp=[
            write(tmp_path / "one.parquet", {"id": ["3", "2", "1"], "text": ["e", "c x", "a b"]}),
            f"named={write(tmp_path / 'two.parquet', {'id': [1, 4], 'text': ['a', 'z']})}",
        ],
        metadata=write(tmp_path / "metadata.parquet", metadata),
        by="room",
        engine=engine,
        out=tmp_path / "out",
    )
    slices = by_key(results, "slices", "slice", "system", "value")
    assert {
        key[1:]: values(row, "errors", "missing", "unmatched") for key, row in slices.items() if key[0] == "room"
    } == {
        ("one", "hall"): (1, 0, 0),
        ("one", "(none)"): (0, 0, 0),
        ("named", "hall"): (3, 1, 0),
        ("named", "(none)"): (1, 1, 1),
    }
    assert results.rejects.values.tolist()[0][1:] == ["named", "4", "no reference has this id"]
