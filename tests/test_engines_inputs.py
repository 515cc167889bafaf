"""Awkward Parquet and joined inputs, on both engines. A Spark run is slow, so each holds many cases."""

import datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from runs import by_key, not_utf8, pair, values, write

import asreval
from asreval import AsrevalError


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
        pair("bad", hyp=not_utf8(b"good \xff")),
        pa.table(pair("empty")).slice(0, 0),
    ]
    for index, shard in enumerate(shards):
        write(tmp_path / f"{index}.parquet", shard)
    rows = by_key(asreval.evaluate(tmp_path, engine=engine), "utterances", "utt_id")
    assert {key: row["errors"] for key, row in rows.items()} == {
        **dict.fromkeys(["007", "7", str(2**64 - 1), "view", "12", "number", "seconds"], 1),
        **dict.fromkeys(["null", "bad"], 2),
    }
    assert values(rows["12"], "system", "dataset") == ("2", "2026-01-02")
    assert rows["seconds"]["duration"] == 90


def test_column_names_and_slice_types(engine, tmp_path):
    moment = 1_767_225_600
    slices = {
        "mic.type": (["far\0'远"], "far\0'远"),
        "back`tick": ([True], "true"),
        "zoned": (
            pa.array([moment * 1000], pa.timestamp("ms", "Asia/Shanghai")),
            "2026-01-01 00:00:00.000000",
        ),
        "small": (pa.array([200], pa.uint8()), "200"),
    }
    unreadable = {
        "nanos": (pa.array([moment * 10**9 + 1], pa.timestamp("ns")), "2026-01-01 00:00:00.000000"),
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
            tmp_path / f"{name}.parquet",
            {"ref": [f"{name[-1]}{n}" for n in "xyz"], "hyp": [""] * 3},
            row_group_size=2,
        )
    rows = by_key(asreval.evaluate(tmp_path, engine=engine), "utterances", "utt_id")
    assert {key: row["ref"] for key, row in rows.items()} == {
        "1:1": "ax", "1:2": "ay", "1:3": "az", "2:1": "bx", "2:2": "by", "2:3": "bz",
    }  # fmt: skip


@pytest.mark.parametrize(
    "metadata",
    [
        {"id": ["1", "2", "9"], "room": ["hall", "hall", "car"]},
        {"recording": ["r", "z"], "room": ["hall", "car"]},
    ],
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
        key[1:]: values(row, "errors", "missing", "unmatched")
        for key, row in slices.items()
        if key[0] == "room"
    } == {
        ("one", "hall"): (1, 0, 0),
        ("one", "(none)"): (0, 0, 0),
        ("named", "hall"): (3, 1, 0),
        ("named", "(none)"): (1, 1, 1),
    }
    assert results.rejects.values.tolist()[0][1:] == ["named", "4", "no reference has this id"]


def test_nothing_flatters_a_system(engine, tmp_path):
    too_long = "a " * 500_001
    cases = {
        "null hyp": (b"a b", None),
        "bad hyp": (b"a b", b"a \xc3"),
        "empty ref": (b"", b"x y z"),
        "null ref": (None, b"a"),
        "bad ref": (b"\xff", b"a"),
        "long ref": (too_long.encode(), b"a"),
        "long hyp": (b"a b", f"{too_long}b".encode()),
    }
    refs, hyps = (not_utf8(*side) for side in zip(*cases.values(), strict=True))
    inputs = {
        "all": write(tmp_path / "all.parquet", {"id": list(cases), "ref": refs, "hyp": hyps}),
        "few": write(tmp_path / "few.parquet", {"id": ["null hyp"], "ref": ["a b"], "hyp": ["a b"]}),
    }
    results = asreval.evaluate(inputs, engine=engine, max_rejects=0.5, baseline="few", profile="none")
    rows = by_key(results, "utterances", "system", "utt_id")
    counts = ("deletions", "insertions", "errors", "missing")
    assert (
        values(rows["all", "null hyp"], *counts) == values(rows["all", "bad hyp"], *counts) == (2, 0, 2, True)
    )
    assert values(rows["all", "empty ref"], "insertions", "wer") == (3, None)
    assert values(rows["all", "long hyp"], "hits", "errors") == (1, 500_001)
    assert {key: row["reason"] for key, row in by_key(results, "rejects", "utt_id").items()} == {
        "null ref": "reference is null",
        "bad ref": "reference is not valid UTF-8",
        "long ref": "reference has over 500,000 tokens",
    }
    summary = by_key(results, "summary", "system")["all"]
    assert values(summary, "errors", "missing", "rejected", "same_utterances") == (500_008, 2, 3, False)
    assert values(by_key(results, "comparisons", "slice")["all"], "utterances", "delta") == (1, 1.0)
    assert results.runs["rows_read"][0] == len(cases) + 1


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (
            {"id": ["a", "b"], "ref": ["x", None], "hyp": ["x", "x"]},
            r"1 of 2 references.*'b': reference is null",
        ),
        ({"id": ["a", "b", "a"], "ref": ["x"] * 3, "hyp": ["x"] * 3}, r"in\.parquet: duplicate ids: .*'a'"),
        ({"id": ["a", None], "ref": ["x"] * 2, "hyp": ["x"] * 2}, "some rows have no id"),
        (pair(b"\xff"), r"utt_id value b'\\xff' is not valid UTF-8"),
        (pair(1.5), "utt_id must be text or a whole number"),
        (pair(datetime.datetime(2026, 1, 1)), "utt_id must be text or a whole number"),
        ({"ref": ["x"], "guess": ["x"]}, r"in\.parquet: no hyp column; columns found: ref, guess"),
        (pa.table(pair("a")).slice(0, 0), r"in\.parquet: no rows; columns found: utt_id, ref, hyp"),
    ],
)
def test_bad_input_fails_the_run(engine, tmp_path, columns, message):
    with pytest.raises(AsrevalError, match=message):
        asreval.evaluate(write(tmp_path / "in.parquet", columns), engine=engine, out=tmp_path / "out")
    assert not [path for path in (tmp_path / "out").rglob("*") if path.is_file()]


@pytest.mark.parametrize("damaged", [slice(-20, None), slice(4, 60)], ids=["footer", "page"])
def test_damaged_file_is_named(engine, tmp_path, damaged):
    write(tmp_path / "good.parquet", pair("a"))
    content = bytearray(write(tmp_path / "bad.parquet", pair("b")).read_bytes())
    content[damaged] = b"\xff" * len(content[damaged])
    (tmp_path / "bad.parquet").write_bytes(content)
    with pytest.raises(AsrevalError, match=r"bad\.parquet"):
        asreval.evaluate(tmp_path, engine=engine)


def test_no_id_in_common(engine, tmp_path):
    ref, hyp = (write(tmp_path / f"{key}.parquet", {"id": [key], "text": ["x"]}) for key in ("a", "a.wav"))
    with pytest.raises(AsrevalError, match=r"Reference ids: 'a'\. Hypothesis ids: 'a\.wav'"):
        asreval.evaluate(ref=ref, hyp=hyp, engine=engine)
