import pytest
from reading import load, refusal, rows, timed, write

from asreval.inputs import match_sides
from asreval.support.errors import AsrevalError
from asreval.text.alternatives import BEGIN, END, OR, mark

STM = """;; a comment
Rec a ann 0 2 <o,f0> one two
Rec a ann 2 4 IGNORE_TIME_SEGMENT_IN_SCORING
Rec a ann 5 6 three
Rec a ann 6 7
Rec a ann 7 8 four
"""
GRID = 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n3\n<exists>\n2\n' + "\n".join(
    f'"IntervalTier"\n"{name}"\n0\n3\n3\n0\n1\n"sp"\n1\n2\n""\n2\n3\n"{label}"'
    for name, label in (("phones", "h"), ("words", "好"))
)


def matched(folder, ref_name, ref_text, hyp_name, hyp_text, **options):
    ref = load(write(folder, ref_name, ref_text), "ref", **options)
    return match_sides(ref, load(write(folder, hyp_name, hyp_text), "hyp", **options))


def spoken(table):
    return [" ".join(word["word"] for word in words) for words in table["hyp_words"].to_pylist()]


def test_kaldi_text_keeps_odd_transcripts_and_empty_ones(tmp_path):
    table = load(write(tmp_path, "a.txt", '\ufeff007 NA\r\n\r\n008\r\n009\t"{ a / b }\r\n'))
    assert rows(table, "utt_id", "text") == [("007", "NA"), ("008", ""), ("009", '"{ a / b }')]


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


def test_ctm_words_go_to_stm_segments(tmp_path):
    words = {"one": 0, "two": 1, "ignored": 1.75, "early": 4.25, "three": 5, "late": 9}
    ctm = "".join(f"REC A {start} 0.5 {word}\n" for word, start in words.items()) + "other A 0 1 stray\n"
    ref, hyp = matched(tmp_path, "a.stm", STM, "a.ctm", ctm)
    assert ref["text"].to_pylist() == ["one two", "three", "", "four"]
    assert hyp["utt_id"].to_pylist() == [*ref["utt_id"].to_pylist(), "other"]
    assert spoken(hyp) == ["one two", "early three", "", "late", "stray"]


def test_stm_against_stm_with_other_segments(tmp_path):
    ref, hyp = matched(tmp_path, "a.stm", STM, "b.stm", "rec A x 0.2 2.3 one two\nrec A x 3 8 no a b c d\n")
    assert hyp["utt_id"] == ref["utt_id"]
    assert hyp["hyp"].to_pylist() == ["one two", "a b", "c", "d"]


def test_untimed_hypothesis_cannot_be_divided(tmp_path):
    with pytest.raises(AsrevalError, match="no word times"):
        matched(tmp_path, "a.stm", STM, "text", "Rec one two\n")


def test_stm_hypothesis_is_joined_for_a_reference_of_whole_recordings(tmp_path):
    _, hyp = matched(tmp_path, "text", "rec x\n", "a.stm", STM)
    assert rows(hyp, "utt_id", "hyp") == [("rec", "one two three four")]


@pytest.mark.parametrize(
    ("ref", "hyp", "ids"),
    [
        (("a.trn", "x (ab1)\nx (c2)\n"), ("b.trn", "x (AB1)\nx (D3)\n"), ["ab1", "D3"]),
        (("text", "ab1 x\nc2 x\n"), ("b.txt", "AB1 x\nc2 x\n"), ["AB1", "c2"]),
        (("text", "r1 x\nr2-b x\n"), ("a.ctm", "R1 A 0 1 x\nr2 B 0 1 x\n"), ["r1", "r2-b"]),
        (("a.ctm", "r a 0 1 x\nr b 0 1 x\n"), ("b.ctm", "r B 0 1 x\n"), ["r_b"]),
        (("a.csv", "audio_filepath,text\nd/u.1.wav,x\nd/v.wav,x\n"), ("u.1.json", '{"text": "x"}'), ["d/u.1.wav"]),
        (("ref.txt", "hello there"), ("hyp.json", '{"text": "x"}'), ["ref"]),
    ],
)
def test_hypotheses_take_the_ids_of_their_references(tmp_path, ref, hyp, ids):
    assert matched(tmp_path, *ref, *hyp)[1]["utt_id"].to_pylist() == ids


def test_bare_lines_pair_by_number(tmp_path):
    _, hyp = matched(tmp_path, "a.txt", "a b\nc d\n", "b.txt", "\nc", format="lines")
    assert rows(hyp, "utt_id", "text") == [("1", ""), ("2", "c")]
    with pytest.raises(AsrevalError, match=r"2 lines .* has 1"):
        matched(tmp_path, "a.txt", "a b\nc d\n", "b.txt", "c\n", format="lines")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_textgrid_gives_its_words_without_silence(tmp_path, encoding):
    path = write(tmp_path, "a.TextGrid", GRID.encode(encoding))
    assert timed(load(path)["words"][0]) == [("好", 2, 3)]
    assert timed(load(path, tier="Phones")["words"][0]) == [("h", 2, 3)]


def test_textgrid_that_is_cut_short_or_ambiguous_is_refused(tmp_path):
    assert "after 2 of 3 intervals" in refusal(write(tmp_path, "a.TextGrid", GRID[:-4]))
    two_speakers = GRID.replace("phones", "ann").replace("words", "bob")
    assert "'ann', 'bob'. Choose with --tier" in refusal(write(tmp_path, "a.TextGrid", two_speakers))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.srt", "1\n0:00:01,000 --> 0:00:02,000\n<i>Q&A</i>\n<unk>\n\n2\n0:00:03,000 --> 0:00:04,000\n42\n"),
        (
            "a.vtt",
            "WEBVTT\n\n00:01.000 --> 00:02.000 line:0\n<v Ann>Q&amp;A <unk>\n\nNOTE not said\n\n"
            "name\n00:03.000 --> 00:04.000\n42\n",
        ),
    ],
)
def test_subtitles_give_only_what_was_said(tmp_path, name, text):
    assert rows(load(write(tmp_path, name, text)), "utt_id", "text") == [("a", "Q&A <unk> 42")]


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
