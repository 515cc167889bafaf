"""Ids, and the columns that a run carries."""

import json

import pyarrow as pa
import pytest
import runs
from inputs.meetings import errors, rows_of
from reading import write

import asreval
from asreval import AsrevalError
from asreval.cli import main


def scored(rows, column, **options):
    rows = [{"ref": "go on", "hyp": "go on"} | row for row in rows]
    return asreval.evaluate(rows, **options).table("utterances").sort_by("utt_id")[column].to_pylist()


@pytest.mark.parametrize(
    ("ref", "hyp", "found"),
    [
        (("a.trn", "x (ab1)\nx (c2)\n"), ("b.trn", "x (AB1)\nx (D3)\n"), ["ab1"]),
        (("text", "ab1 x\nc2 x\n"), ("b.trn", "x (ab1)\ny (AB1)\n"), ["ab1"]),
        (("text", "r1 x\nr2-b x\n"), ("a.ctm", "R1 A 0 1 x\nr2 B 0 1 x\n"), ["r1", "r2-b"]),
        (("a.ctm", "r a 0 1 x\nr b 0 1 x\n"), ("b.ctm", "r B 0 1 x\n"), ["r_b"]),
        (("a.csv", "audio_filepath,text\nd/u.1.wav,x\nd/v.wav,x\n"), ("u.1.json", '{"text": "x"}'), ["d/u.1.wav"]),
        (("a.tsv", "client_id\tpath\tsentence\nc\tu1.mp3\tx\nc\tu2.mp3\tx\n"), ("text", "u2 x\n"), ["u2.mp3"]),
        (("ref.txt", "x"), ("hyp.json", '{"text": "x"}'), ["ref"]),
    ],
)
def test_hypotheses_find_references_whose_ids_are_spelled_otherwise(tmp_path, ref, hyp, found):
    rows = rows_of(write(tmp_path, *ref), write(tmp_path, *hyp))
    assert [row["utt_id"] for row in rows if row["hyp"] == "x"] == found


def test_bare_lines_pair_by_number(tmp_path):
    ref = write(tmp_path, "a.txt", "a b\nc d\n")
    assert errors(ref, write(tmp_path, "b.txt", "\nc"), format="lines") == 3
    with pytest.raises(AsrevalError, match=r"2 lines .* has 1"):
        errors(ref, write(tmp_path, "b.txt", "c\n"), format="lines")


def test_rows_of_one_audio_file_are_told_apart_by_their_offsets():
    chunks = [{"audio_filepath": "a.wav", "offset": offset, "duration": 2} for offset in (0, 2.5)]
    assert scored(chunks, "utt_id") == ["a.wav@0", "a.wav@2.5"]
    assert scored(chunks[1:], "utt_id") == ["a.wav"]
    ref = [chunk | {"text": text} for chunk, text in zip(chunks, ("yes", "no"), strict=True)]
    assert errors(ref, ref[1:]) == errors(ref, [{"id": "a", "text": "no"}]) == 1


@pytest.mark.parametrize(
    ("row", "audio", "offset"),
    [
        ({"audio_filepath": "a.wav", "offset": "1.5"}, "a.wav", 1.5),
        ({"audio": {"bytes": b"RIFF", "path": "a.flac"}}, "a.flac", None),
        ({"wav": "calls/r.wav", "recording": "r", "start": 7}, "calls/r.wav", 7),
        ({"path": "clips/r_3.wav", "recording": "r", "start": 7}, "clips/r_3.wav", None),
        ({"audio": "https://me:secret@example.com/a.wav?X-Amz-Signature=secret"}, "https://example.com/a.wav", None),
        ({"path": "a.wav", "speaker": "Ann", "recording": {"id": "a"}}, "a.wav", None),
        ({"audio": b"RIFF"}, None, None),
        ({"audio": "data:audio/wav;base64,UklGRg=="}, None, None),
    ],
)
def test_audio_is_a_path_without_bytes_or_credentials(row, audio, offset):
    assert (scored([row], "audio"), scored([row], "audio_offset")) == ([audio], [offset])


@pytest.mark.parametrize(
    ("name", "text"),
    [("h.trn", "the { hat / cat } (dog) sat (u1)\n"), ("h.ctm", "".join(f"u1 1 {line}\n" for line in (
        "0 1 the", "* * <ALT_BEGIN>", "1 1 hat", "* * <ALT>", "1 1 cat", "* * <ALT_END>", "2 1 (dog)", "3 1 sat")))],
)  # fmt: skip
def test_a_hypothesis_may_hedge_only_as_sclite_lets_it(tmp_path, name, text):
    hyp = write(tmp_path, name, text)
    assert main(["convert", str(hyp), str(tmp_path / "h.parquet")]) == 0
    whole = write(tmp_path, "r.trn", "the cat sat (u1)\n")
    for ref in (whole, write(tmp_path, "r.stm", "u1 1 s 0 1 the\nu1 1 s 1 4 cat sat\n")):
        assert errors(ref, hyp) == errors(ref, tmp_path / "h.parquet") == 2
        assert errors(ref, hyp, profile="none") == 0


@pytest.mark.parametrize(
    ("speakers", "clusters"),
    [
        (["A", "B"] * 3, 6),
        (["SPEAKER_00", "SPEAKER_01", "SPEAKER_00", "Ann", "SPEAKER_00", "Ann"], 5),
        (["r0", "r1"] * 3, 6),
        (["Ann", "Bo"] * 3, 2),
        (["Al", "Sam"] * 3, 2),
        (["61", "61", "61", "61", "8", "8"], 2),
    ],
)
def test_labels_that_recur_in_every_recording_are_not_one_speaker(speakers, clusters):
    rows = [{"id": row, "speaker": speaker, "recording": f"r{row // 2}"} for row, speaker in enumerate(speakers)]
    assert len(set(scored(rows, "cluster"))) == clusters


def test_a_gated_column_is_sliced_by():
    assert scored([{"room": "car"}], "slices", gate_by="room") == [[("room", "car")]]


def test_no_slice_can_be_called_all():
    with pytest.raises(AsrevalError, match="'all'"):
        scored([{"all": "all"}], "slices", by="all")


def test_an_offset_can_come_from_the_other_side():
    ref = [{"id": "a", "at": 10, "words": [{"word": "go", "start": 11, "end": 12}]}]
    hyp = [{"id": "a", "words": [{"word": "go", "start": 1000, "end": 2000}]}]
    assert rows_of(ref, hyp, hyp_offset="at", hyp_time_unit="ms")[0]["mae_ms"] == 0


def test_entities_are_read_from_json_text(tmp_path):
    spans = [[{"start": 0, "end": 3, "label": "PERSON"}], [[0, 3, "PERSON"]]]
    rows = [{"id": id, "ref": "Ann left", "hyp": "an left", "entities": found} for id, found in enumerate(spans)]
    results = asreval.evaluate(write(tmp_path, "m.jsonl", "\n".join(map(json.dumps, rows))), measure="entities")
    assert results.entities[["label", "entities", "errors"]].values.tolist() == [["PERSON", 2, 2]]


@pytest.mark.parametrize("empty", ["new.parquet", "system=new/part-0.parquet"])
def test_a_parquet_file_without_rows_is_an_error_unless_it_is_a_numbered_part(tmp_path, empty):
    rows = pa.table(runs.pair("a"))
    runs.write(tmp_path / "part-0.parquet", rows)
    runs.write(tmp_path / "part-1.parquet", rows[:0])
    assert asreval.evaluate(tmp_path).summary["utterances"][0] == 1
    runs.write(tmp_path / empty, rows[:0])
    with pytest.raises(AsrevalError, match=r"new.*no rows"):
        asreval.evaluate(tmp_path)
