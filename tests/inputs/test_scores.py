"""The readers, seen through the scores."""

import json
import shutil
import subprocess

import openpyxl
import pandas as pd
import pytest
from reading import write

import asreval

REFS = {"utt_01": "the cat sat", "utt_02": "NA 007 null", "utt_03": "good morning"}
HYPS = {"utt_01": "the bat sat down", "utt_02": "NA 7 null", "utt_03": "morning"}
GRID = 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n9\n<exists>\n1\n"IntervalTier"\n"w"\n0\n9\n1\n'
LINES = {
    "csv": ("id,text\n", "{id},{text}\n"),
    "tsv": ("id\ttext\n", "{id}\t{text}\n"),
    "jsonl": ("", '{{"id": "{id}", "text": "{text}"}}\n'),
    "kaldi": ("", "{id} {text}\n"),
    "trn": ("", "{text} ({id})\n"),
    "stm": ("", "{id} A ann 0 9 {text}\n"),
}
FILES = {
    "txt": "{text}\n",
    "json": '{{"text": "{text}"}}',
    "srt": "1\n00:00:00,000 --> 00:00:09,000\n{text}\n",
    "vtt": "WEBVTT\n\n00:00.000 --> 00:09.000\n{text}\n",
    "TextGrid": GRID + '0\n9\n"{text}"\n',
}
COUNTS = ["ref_tokens", "hyp_tokens", "hits", "substitutions", "deletions", "insertions", "char_errors"]


def save(folder, format, texts):
    folder.mkdir()
    if format in LINES:
        header, line = LINES[format]
        write(folder, f"all.{format}", header + "".join(line.format(id=id, text=texts[id]) for id in texts))
    elif format in FILES:
        for id, text in texts.items():
            write(folder, f"{id}.{format}", FILES[format].format(text=text))
    elif format == "ctm":
        lines = (f"{id} A {at} 1 {word}\n" for id in texts for at, word in enumerate(texts[id].split()))
        write(folder, "all.ctm", "".join(lines))
    else:
        book = openpyxl.Workbook()
        for row in [("id", "text"), *texts.items()]:
            book.active.append(row)
        book.save(folder / "all.xlsx")
    return folder


def evaluate(ref, hyp):
    return asreval.evaluate(ref=str(ref), hyp=str(hyp), profile="none")


@pytest.mark.parametrize("format", [*LINES, *FILES, "ctm", "xlsx"])
def test_every_format_gives_the_same_scores_on_either_side(tmp_path, format):
    plain = save(tmp_path / "ref", "csv", REFS), save(tmp_path / "hyp", "csv", HYPS)
    other = save(tmp_path / "ref2", format, REFS), save(tmp_path / "hyp2", format, HYPS)
    columns = ["utt_id", "ref", "hyp", "ops", *COUNTS]
    expected = evaluate(*plain).utterances[columns]
    assert expected[["substitutions", "deletions", "insertions"]].sum().tolist() == [2, 1, 1]
    for sides in ((plain[0], other[1]), (other[0], plain[1]), other):
        pd.testing.assert_frame_equal(evaluate(*sides).utterances[columns], expected)


@pytest.mark.parametrize(
    ("ref", "hyp", "sclite_errors"), [("csrnab.ref", "csrnab.hyp", 169), ("lvc_ref.stm", "lvc_hyp.ctm", 937)]
)
def test_errors_agree_with_sclite(corpora, ref, hyp, sclite_errors):
    summary = evaluate(corpora / "formats/nist" / ref, corpora / "formats/nist" / hyp).summary
    assert summary["errors"].item() == pytest.approx(sclite_errors, rel=0.01)


def test_whisper_chunks_score_as_its_text_does(corpora, tmp_path):
    folder = corpora / "formats/whisper_pipeline"
    for path in (folder / "hyp").iterdir():
        for key, value in json.loads(path.read_text()).items():
            write(tmp_path / key, path.name, json.dumps({key: value}))
    chunks, text = (evaluate(folder / "ref.txt", tmp_path / key).summary for key in ("chunks", "text"))
    assert chunks["wer"].item() == text["wer"].item() > 0


@pytest.mark.skipif(not shutil.which("sctk"), reason="sctk is not installed")
def test_words_centred_on_a_boundary_go_where_sclite_puts_them(tmp_path):
    edges = [index * 1.37 for index in range(100)]
    stm = write(tmp_path, "a.stm", "".join(f"r A s {edge:.2f} {edge + 1.37:.2f} x\n" for edge in edges))
    ctm = write(tmp_path, "a.ctm", "".join(f"r A {edge + 1.27:.2f} 0.20 w\n" for edge in edges))
    command = ["sctk", "sclite", "-r", stm, "stm", "-h", ctm, "ctm", "-o", "sgml", "stdout"]
    expected = [path.count('"w"') for path in subprocess.check_output(command, text=True).split("<PATH")[1:]]
    assert evaluate(stm, ctm).utterances.sort_values("utt_id")["hyp_tokens"].tolist() == expected
