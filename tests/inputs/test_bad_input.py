"""Nothing may flatter a system: a row is scored or rejected, or the run fails."""

import datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from runs import by_key, not_utf8, pair, values, write

import asreval
from asreval import AsrevalError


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
    assert values(rows["all", "null hyp"], *counts) == values(rows["all", "bad hyp"], *counts) == (2, 0, 2, True)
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
        ({"id": ["a", "b"], "ref": ["x", None], "hyp": ["x", "x"]}, r"1 of 2 references.*'b': reference is null"),
        ({"id": ["a", "b", "a"], "ref": ["x"] * 3, "hyp": ["x"] * 3}, r"in\.parquet: duplicate ids: .*'a'"),
        ({"id": ["a", None], "ref": ["x"] * 2, "hyp": ["x"] * 2}, "some rows have no id"),
        (pair(b"\xff"), r"utt_id value b'\\xff' is not valid UTF-8"),
        (pair(Decimal("1.5")), "utt_id must be text or a whole number"),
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
