"""Subtitles, TextGrids and Rev's .nlp."""

import struct

import pytest
from reading import load, refusal, rows, spoken, timed, write


def vtt(*cues):
    return "WEBVTT\nKind: captions\n\n" + "".join(f"00:{a:06.3f} --> 00:{b:06.3f}\n{text}\n\n" for a, b, text in cues)


def said(tmp_path, text, name="a.vtt"):
    return load(write(tmp_path, name, text))["text"][0].as_py()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.srt", "1\n0:00:01,000 --> 0:00:02,000\n<i>Q&A</i>\n<unk>\n\n2\n0:00:03,000 --> 0:00:04,000\n42\n"),
        ("a.srt", "1\n0:00:01,000 --> 0:00:02,000\n{\\an8}Q&A <unk>\n \n \n2\n0:00:03,000 --> 0:00:04,000\n42\n \n"),
        (
            "a.vtt",
            "WEBVTT - title\n\nSTYLE\n::cue { color: red }\n\nREGION\nid:top\n\n00:01.000 --> 00:02.000 line:0\n"
            "<c.loud.red>Q&amp;A</c> <unk>\n\nNOTE not\nsaid\n\nNOTE 2\n00:03.000 --> 00:04.000\n<lang en>42\n",
        ),
        ("a.vtt", "WEBVTT\n00:01.000-->00:02.000\nQ&#38;A&nbsp;<unk>\n00:03.000\t-->\t00:04.000\n42"),
        (
            "a.vtt",
            "WEBVTT\n\n00:03.000 --> 00:04.000\n42\n\n00:02.000 --> 00:03.000\n\n00:01.000 --> 00:02.000\nQ&A <unk>",
        ),
    ],
)
def test_subtitles_give_only_what_was_said(tmp_path, name, text):
    table = load(write(tmp_path, name, text))
    assert rows(table, "utt_id", "text") == [("a", "Q&A <unk> 42")]
    assert timed(table["cues"][0]) == [("Q&A <unk>", 1, 2), ("42", 3, 4)]


def test_cues_keep_their_voices(tmp_path):
    text = vtt((0, 2, "<v.loud Ann Lee>Hi\nthere</v>\n<v Bob>Yes?"), (2, 3, "[SPEAKER_01]: No."), (3, 4, "<v >Oh."))
    assert spoken(load(write(tmp_path, "a.vtt", text))["cues"][0]) == [
        ("Hi there", 0, 2, "Ann Lee"),
        ("Yes?", 0, 2, "Bob"),
        ("No.", 2, 3, "SPEAKER_01"),
        ("Oh.", 3, 4, None),
    ]


@pytest.mark.parametrize(
    "marked", ["<ruby>你<rt>nǐ</rt>好<rt>hǎo</ruby>", "<ruby>你好<rp>(</rp><rt.a>nǐ\nhǎo</rt></ruby>"]
)
def test_ruby_text_is_not_speech(tmp_path, marked):
    assert said(tmp_path, vtt((0, 1, f"{marked}世界"))) == "你好世界"


ROLLING = [
    (0, 1, " \nno<00:00.500><c> wa</c><00:00.700><c>y</c>"),
    (1, 1.01, "no way\n "),
    (1.01, 2, "no way\nno<00:01.500><c> way</c>"),
    (2, 2.01, "no way\n "),
    (2.01, 3, "no way\nyes"),
    (3, 5, "yes\n "),
    (5, 6, " \nyes"),
]


def test_rolling_captions_say_each_line_once(tmp_path):
    assert timed(load(write(tmp_path, "a.vtt", vtt(*ROLLING)))["cues"][0]) == [
        *[("no", 0, 0.5), ("way", 0.5, 1), ("no", 1.01, 1.5), ("way", 1.5, 2)],
        *[("yes", 2.01, 3), ("yes", 5, 6)],
    ]


@pytest.mark.parametrize(
    ("cues", "text"),
    [
        ([(0, 1, "a"), (1, 1.01, "a"), (1.01, 2, "a\nb")], "a b"),
        ([(0, 1, "a<00:00.500>"), (1, 1.04, "a b"), (1.04, 2, "a b\nc")], "a b c"),
        ([(0, 1, "a"), (1, 2, "a\nb"), (2, 3, "a\nb\nc"), (3, 4, "b\nc\nd")], "a b c d"),
        ([(0, 1, "a"), (1, 2, "a"), (2, 3, "a\nb"), (3, 4, "c")], "a a a b c"),
        ([(0, 1, "thanks"), (1, 1, "thanks"), (1, 1, "thanks")], "thanks thanks thanks"),
    ],
)
def test_a_repeated_line_counts_unless_the_file_rolls(tmp_path, cues, text):
    assert said(tmp_path, vtt(*cues)) == text


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\na\n\nlost words\n", 6),
        ("a.srt", "1\n0:00:01,000 --> 0:00:02,000\na\n2\n0:00:03,000 --> 0:00:04,000\nb\n", 5),
        ("a.nlp", "token|speaker|ts|endTs\na|1|0|1\nb|1|soon|2\n", 3),
        ("a.nlp", "token|speaker\na|1\nb|1|2\n", 3),
        ("a.nlp", "a|1\n", 1),
    ],
)
def test_a_malformed_line_is_placed(tmp_path, name, text, line):
    assert f"{name}, line {line}:" in refusal(write(tmp_path, name, text))


def test_nlp_tokens_have_their_punctuation_times_and_speakers(tmp_path):
    text = "token|speaker|ts|endTs|punctuation|case|tags\nGood|0|1.0|1.5|,|UC|[]\n\"5|1|||.|CA|['0:CARDINAL']\n"
    table = load(write(tmp_path, "call.nlp", text))
    assert rows(table, "utt_id", "text") == [("call", 'Good, "5.')]
    assert spoken(table["words"][0]) == [("Good,", 1, 1.5, "0"), ('"5.', None, None, "1")]


INTERVALS = [(-0.5, 6.25e-05, "sp"), (6.25e-05, 2, 'say "好" ! 1'), (2, 3, "")]
HEAD = 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n'


def quoted(label):
    return '"' + label.replace('"', '""') + '"'


def short(*names):
    intervals = "".join(f"{a}\n{b}\n{quoted(label)}\n" for a, b, label in INTERVALS)
    tiers = "".join(f'"IntervalTier"\n"{name}"\n-0.5\n3\n3\n{intervals}' for name in names)
    return f'{HEAD}-0.5\n3\n<exists>\n{len(names) + 1}\n"TextTier"\n"bell"\n-0.5\n3\n1\n1\n"ding"\n{tiers}'


def binary():
    def text(label):
        return struct.pack(">HH", 0xFFFF, len(label)) + label.encode("utf-16-be")

    intervals = b"".join(struct.pack(">dd", a, b) + text(label) for a, b, label in INTERVALS)
    head = b"ooBinaryFile\x08TextGrid" + struct.pack(">ddBi", -0.5, 3, 1, 1)
    return head + b"\x0cIntervalTier\0\x01w" + struct.pack(">ddi", -0.5, 3, 3) + intervals


GRIDS = {
    "short": short("phones", "words"),
    "utf-16": short("words").encode("utf-16"),
    "big-endian": ("\ufeff" + short("words")).encode("utf-16-be"),
    "old short": short("words").replace(HEAD, 'File type = "ooTextFile short"\n"TextGrid"\n'),
    "long": HEAD
    + 'xmin = -0.5\nxmax = 3\ntiers? <exists>\nsize = 1\nitem []:\nitem [1]:\nclass = "IntervalTier"\nname = "w"\n'
    + "xmin = -0.5\nxmax = 3\nintervals: size = 3\n"
    + "".join(f"intervals [ 1 ]:\nxmin={a}\nxmax = {b}\ntext = {quoted(label)}\n" for a, b, label in INTERVALS),
    "comments": HEAD
    + '-0.5 3 ! the "grid" has 1 tier\n<exists> 1 tier\n"IntervalTier" "w" from -0.5 to 3, with 3 intervals\n'
    + "".join(f"{a} {b} {quoted(label)} ! 7\n" for a, b, label in INTERVALS),
    "chronological": '"Praat chronological TextGrid text file"\n-0.5 3 ! Time domain.\n2\n'
    + '"TextTier" "bell" -0.5 3\n"IntervalTier" "w" -0.5 3\n1 0 "ding"\n'
    + "".join(f"\n! w:\n2 {a} {b}\n{quoted(label)}\n" for a, b, label in INTERVALS),
    "binary": binary(),
}


@pytest.mark.parametrize("form", GRIDS)
def test_a_textgrid_in_any_form_gives_its_words_without_silence(tmp_path, form):
    table = load(write(tmp_path, "a", GRIDS[form]))
    assert timed(table["words"][0]) == [('say "好" ! 1', 6.25e-05, 2)]
    assert table["duration"].to_pylist() == [3.5]


def test_a_tier_is_chosen_by_name_or_one_is_read_for_each_speaker(tmp_path):
    path = write(tmp_path, "a.TextGrid", short("ann", "bob"))
    assert "'ann', 'bob'. Choose with --tier" in refusal(path)
    assert len(load(path, tier="Bob")["words"][0]) == 1
    path = write(tmp_path, "a.TextGrid", short("ann - words", "ann - phones", "bob - words"))
    assert [word[3] for word in spoken(load(path)["words"][0])] == ["ann", "bob"]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (short("w")[:-4], "after 2 of 3 intervals, the file breaks off"),
        (binary()[:-4], "after 2 of 3 intervals, the file breaks off"),
        (short("w") + '3\n4\n"late"\n', "more intervals or tiers than it declares"),
        (short("w").replace('"sp"', "sp"), "line 23 has 6.25e-05 where a text in quotes belongs"),
    ],
    ids=["text", "binary", "surplus", "unquoted"],
)
def test_a_damaged_textgrid_is_refused(tmp_path, content, problem):
    assert problem in refusal(write(tmp_path, "a.TextGrid", content))
