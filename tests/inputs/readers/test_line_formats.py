import pytest
from reading import load, refusal, rows, timed, write

from asreval.text.alternatives import BEGIN, END, OR, mark


def test_kaldi_text_keeps_odd_transcripts_and_empty_ones(tmp_path):
    table = load(write(tmp_path, "a.txt", '\ufeff007 NA\r\n\r\n008\r\n009\t"{ a / b }\r\n'))
    assert rows(table, "utt_id", "text") == [("007", "NA"), ("008", ""), ("009", '"{ a / b }')]


def test_a_blank_line_of_bare_sentences_is_an_empty_one(tmp_path):
    assert rows(load(write(tmp_path, "a.txt", "\nc"), format="lines"), "utt_id", "text") == [("1", ""), ("2", "c")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a { b / c d / @ } e", f"a {mark(['b', 'c d', ''])} e"),
        ("(uh) and/or {a/b}", f"{mark(['uh', ''])} and/or {mark(['a', 'b'])}"),
        ("{ a (b) / { c / d } }", mark(["a b", "a", "c", "d"])),
        (r"a;tag b\;c;;tag {李山}", "a b;c {李山}"),
    ],
)
def test_nist_conventions(tmp_path, text, expected):
    assert load(write(tmp_path, "a.trn", f"{text} (u1)\n"))["text"].to_pylist() == [expected]


def test_ctm_is_sorted_by_time_with_alternatives_kept_together(tmp_path):
    lines = ["3 1 (c)", "* * <ALT_BEGIN>", "2 1 a;x 0.9", "* * <ALT>", "1 1 @", "* * <ALT_END>", "0.1 0.2 z"]
    table = load(write(tmp_path, "a.ctm", "".join(f"r 1 {line}\n" for line in lines)))
    begin, choice, end = ((marker, None, None) for marker in (BEGIN, OR, END))
    assert table["utt_id"].to_pylist() == ["r"]
    assert timed(table["words"][0]) == [
        *[("z", 0.1, 0.3), begin, ("a", 2, 3), choice, end],
        *[begin, ("c", 3, 4), choice, end],
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("b.trn", "a (u1)\n\nno id\n"),
        ("b.trn", "a (u1)\n\n{ a / b (u2)\n"),
        pytest.param("b.trn", "a (u1)\n\n{ " + "(a) " * 40 + "} (u2)\n", id="a trillion alternatives"),
        pytest.param("b.trn", "a (u1)\n\n" + "{ " * 2000 + "} " * 2000 + "(u2)\n", id="deep braces"),
        ("b.ctm", ";; note\nr A 0 1 a\nr A 1 b\n"),
        ("b.ctm", ";; note\nr A 0 1 a\nr A 1,5 1 b\n"),
        ("b.ctm", ";; note\nr A 0 1 a\nr A 1 1 new york\n"),
        ("b.ctm", "r A 0 1 a\n\nr A * * <ALT_BEGIN>\nr A 1 1 b\n"),
        ("b.stm", "r A s 0 1 a\n\nr A 1 2 hello there\n"),
        ("b.srt", "\n1\n00:00:01 --> 00:00:02\nhello\n"),
    ],
)
def test_malformed_line_is_placed_among_several_files(tmp_path, name, text):
    write(tmp_path, "a" + name[1:], "\n\n")
    write(tmp_path, name, text)
    assert f"{name}, line 3:" in refusal(tmp_path)


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("fireredasr2", 2),
        ("lhotse_kaldi/cuts.json", 2),
        ("lhotse_kaldi/supervisions.jsonl.gz", 38),
        ("lhotse_kaldi/text", 38),
        ("meeteval/ref.seglst.json", 6),
        ("nemo", 300),
        ("nist/csrnab.ref", 51),
        ("nist/lvc_ref.stm", 61),
        ("nist/tima_ref.ctm", 2),
        ("textgrid_praatio", 6),
        ("whisper_pipeline/hyp", 20),
    ],
)
def test_public_samples(corpora, name, count):
    assert len(load(corpora / "formats" / name)) == count
