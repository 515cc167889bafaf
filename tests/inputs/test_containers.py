"""The same transcripts give the same tables, whatever holds them."""

import json
import random

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from inputs.meetings import cut_every, meeting, misheard
from reading import write
from runs import DAY, tables_of

import asreval
from asreval.cli import main


def by_recording(segments):
    found = {}
    for said in segments:
        found.setdefault(said["session_id"], []).append(said)
    return found.items()


def stm(folder, segments):
    lines = ["{session_id} 1 {speaker} {start_time} {end_time} {words}\n".format(**said) for said in segments]
    return write(folder, "all.stm", "".join(lines) + "m0 1 nobody 900 901 ignore_time_segment_in_scoring\n")


def ctm(folder, segments):
    lines = ["{session_id} 1 {start_time} 0.3 {words}\n".format(**said) for said in cut_every(1, segments)]
    return write(folder, "all.ctm", "".join(lines).upper() + "M0 1 900.1 0.3 unscored\n")


def seglst(folder, segments):
    return write(folder, "all.json", json.dumps(segments))


def untimed_seglst(folder, segments):
    return seglst(folder, [{key: said[key] for key in ("session_id", "speaker", "words")} for said in segments])


def timed_words(folder, segments):
    rows = [
        {
            "id": f"audio/{name}.wav",
            "words": [{"text": w["words"], "start": w["start_time"], "duration": 0.3} for w in cut_every(1, said)],
        }
        for name, said in by_recording(segments)
    ]
    return write(folder, "all.jsonl", "".join(json.dumps(row) + "\n" for row in rows))


def text_files(folder, segments):
    for name, said in by_recording(segments):
        write(folder, f"{name}.txt", " ".join(part["words"] for part in said))
    return folder


FORMATS = [stm, ctm, seglst, untimed_seglst, timed_words, text_files]
PAIRS = [(ref, hyp) for ref in FORMATS for hyp in FORMATS]


def containers(folder, ref_format, hyp_format, seed):
    said = meeting(seed, 8, "m0") + meeting(seed + 1, 1, "m1")
    files = ref_format(folder / "ref", said), hyp_format(folder / "hyp", cut_every(5, misheard(seed, said)))
    converted = [folder / "ref.parquet", folder / "hyp.parquet"]
    for source, target in zip(files, converted, strict=True):
        assert main(["convert", str(source), str(target)]) == 0
    return files, converted, [pd.read_parquet(path) for path in converted]


def tables(ref, hyp, **options):
    return tables_of(asreval.evaluate(ref=ref, hyp={"system": hyp}, date=DAY, **options))


@pytest.mark.parametrize(("ref_format", "hyp_format"), PAIRS)
def test_files_converted_files_and_data_frames_give_the_same_tables(tmp_path, ref_format, hyp_format):
    draw = random.Random(f"{ref_format.__name__} {hyp_format.__name__}")
    profile = draw.choice(["none", "standard"])
    files, *others = (
        tables(*sides, profile=profile) for sides in containers(tmp_path, ref_format, hyp_format, draw.randrange(99))
    )
    assert others == [files, files]
    assert files["summary"][0]["wer"] < 0.75 and not files["rejects"]


@pytest.mark.parametrize(
    ("ref_format", "hyp_format", "held_in"),
    [
        (seglst, seglst, 1),
        *(pytest.param(*case, marks=pytest.mark.slow) for case in [(stm, ctm, 0), (untimed_seglst, stm, 2)]),
    ],
)
def test_spark_gives_the_same_tables(spark, tmp_path, ref_format, hyp_format, held_in):
    sides = containers(tmp_path, ref_format, hyp_format, 0)
    speakers = hyp_format is not ctm
    assert tables(*sides[held_in], engine="spark", speakers=speakers) == tables(*sides[0], speakers=speakers)


def test_rows_in_memory_score_as_their_file_does(tmp_path):
    import datasets

    ref = meeting(0, 8)
    hyp = cut_every(3, misheard(0, ref))
    expected = tables(seglst(tmp_path / "ref", ref), seglst(tmp_path / "hyp", hyp))
    for hold in (list, pd.DataFrame, pa.Table.from_pylist, datasets.Dataset.from_list):
        assert tables(hold(ref), hold(hyp)) == expected


def test_a_dataset_is_read_as_it_is_filtered():
    import datasets

    rows = datasets.Dataset.from_list([{"ref": "a b", "hyp": "a c"}, {"ref": "a", "hyp": "a"}])
    assert asreval.evaluate(rows.select([1, 1])).summary["ref_tokens"][0] == 2


@pytest.mark.parametrize(
    "word",
    [
        {"word": "go", "start": 1.02, "duration": 1.02},
        {"Text": "go", "start_ms": 1020, "end_ms": 2040},
        {"word": "go", "startTime": "1.020s", "endTime": "00:00:02,040"},
        {"text": "go", "timestamp": [1.02, 2.04]},
    ],
)
def test_words_are_parsed_alike_from_json_and_from_arrow(tmp_path, word):
    rows = [{"id": id, "ref_words": [{"word": "go", "start": 1, "end": 2}], "hyp_words": [word]} for id in "ab"]
    for data in (rows, write(tmp_path, "m.jsonl", "\n".join(map(json.dumps, rows)))):
        assert asreval.evaluate(data).summary["mae_ms"][0] == 30


def test_an_stm_converted_by_an_earlier_version_keeps_its_ignored_stretches(tmp_path):
    notes = {"format": "stm", "ids_are_times": True, "ignored": [["r", "A", 2, 4]]}
    row = {"utt_id": "r_A_0000.000_0002.000", "recording": "r", "channel": "A", "start": 0.0, "end": 2.0, "text": "yes"}
    pq.write_table(pa.Table.from_pylist([row], metadata={"asreval.source": json.dumps(notes)}), tmp_path / "r.parquet")
    hyp = write(tmp_path, "h.ctm", "r A 0 1 yes\nr A 3 0.5 noise\n")
    assert asreval.evaluate(ref=tmp_path / "r.parquet", hyp=hyp).summary[["utterances", "errors"]].values.tolist() == [
        [1, 0]
    ]
