import random
import re

import pytest
from views.scored import distinct_words, pair

from asreval.cli import main
from asreval.support import parquet
from asreval.support.storage import locate
from asreval.tables.store import open_run
from asreval.views.terminal.text import width


@pytest.fixture
def score(folder):
    def run(rows, *options):
        folder.score(rows, *options)
        return folder.out

    return run


@pytest.fixture
def show(folder):
    return folder.show


def ids(lines):
    return [line.split()[0] for line in lines if "lang=" in line]


@pytest.mark.parametrize(
    ("ref", "hyp", "lines"),
    [
        ("一二七三四五", "一六二三八五", ["ref:一__二七三_四_五", "res:一六二__三_八_五"]),
        (
            "one two nine three four five",
            "one six two three eight five",
            ["ref:one __ two nine three _four_ five", "res:one six two __ three _eight_ five"],
        ),
        ("打开 new app 吧", "打开 app 吧", ["ref:打开 new app 吧", "res:打开 __ app 吧"]),
        ("", "hello", ["ref:__", "res:hello"]),
        ("hello", None, ["ref:hello", "res:__"]),
        ("", "", ["ref:", "res:"]),
    ],
)
def test_plain_form(score, show, ref, hyp, lines):
    score([pair(ref, hyp), pair("other", "other", "v")])
    assert show("u", "--plain") == lines


def test_systems_stack_under_one_reference_with_columns_lined_up(score, show):
    score(
        [
            pair("今天 sunny 很好", "今年 sun 很好", system="a"),
            pair("今天 sunny 很好", "今天 sunny day 很好", system="b"),
        ]
    )
    lines = show("u")[3:]
    assert [line.split(":")[0] for line in lines] == ["ref", "a", "b"]
    assert len({width(line[: line.index("很")]) for line in lines}) == 1


def test_systems_with_different_references_are_not_stacked(score, show):
    score([pair("red", "red", system="a"), pair("blue sky", "blue", system="b")])
    assert [line for line in show("u", "--plain") if line.startswith("ref:")] == ["ref:red", "ref:blue sky"]


def test_filters_order_and_limit(score, show):
    rows = [
        pair("the cat sat on the mat", "a dog sat on mat", "three", accent="north"),
        pair("catalog", "dialog", "one", accent="south"),
        pair("去机场", "去鸡厂", "two", accent=None),
        pair("", "thanks", "silent", accent="south"),
    ]
    score(
        [row | {"system": "a"} for row in rows] + [rows[0] | {"system": "b", "hyp": rows[0]["ref"]}], "--by", "accent"
    )
    assert ids(show()) == ["three", "two", "one", "silent"]
    assert ids(show("--sort", "wer", "-n", "2")) == ["one", "two"]
    assert ids(show("--system", "b")) == ["three"]
    assert ids(show("--slice", "accent=south")) == ["one", "silent"]
    assert ids(show("--slice", "accent=(none)", "--slice", "lang=zh")) == ["two"]
    assert ids(show("--token", "Cat")) == ids(show("--token", "a dog")) == ["three"]
    assert ids(show("--token", "機場")) == ["two"]
    assert ids(show("--flag", "hallucination")) == ["silent"]
    assert show("--token", "zebra") == []


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["absent"], 1, "no utterance 'absent'"),
        (["--system", "x"], 1, "no system 'x'"),
        (["--slice", "age=3"], 1, "no slice column 'age'; it has lang"),
        (["--slice", "age"], 2, "COLUMN=VALUE"),
        (["--limit", "0"], 2, "at least 1"),
        (["--sort", "wer", "--against", "previous"], 2, "each set the order"),
        (["--sort", "cp_errors"], 1, "score it with --speakers"),
        (["--entity", "ORG"], 1, "score it with --measure entities"),
        (["--check-references"], 1, "two or more systems"),
        (["--against", "previous"], 1, "no run before"),
    ],
)
def test_mistakes_are_named(score, capsys, arguments, status, message):
    assert main(["show", str(score([pair("a", "b")])), *arguments]) == status
    assert message in capsys.readouterr().err


def test_long_rows_break_at_the_sentence_ends_of_either_side(score, show):
    score([pair("Dr. Lee paid twenty twenty. Then we left", "Dr. Lee paid 2020 then. We left")])
    assert show("u", "--plain", "--width", "20")[-1] == "res:then we left"
    assert show("u", "--plain", "--width", "20", "--break-at", "hyp")[-1] == "res:we left"
    assert len(show("u", "--plain", "--width", "200")) == 2
    assert max(map(len, show("u", "--width", "20")[2:])) <= 20


def test_a_list_shows_the_worst_stretch_of_a_long_row(score, show):
    words = ["red", "green", "blue", "pink"] * 200
    score([pair(" ".join(words), " ".join([*words[:600], "wrong", *words[601:]]))])
    heading, _, ref, res = show("--plain")
    assert heading.endswith("of 800")
    assert (len(ref.split()), "_red_" in ref, "_wrong_" in res) == (120, True, True)
    assert len(show("u", "--plain")[0].split()) == 800


def test_colour_only_on_a_terminal(score, monkeypatch, capsys):
    def is_coloured(*options):
        assert main(["show", out, *options]) == 0
        return "\x1b[33m_c_" in capsys.readouterr().out

    out = str(score([pair("a b", "a c")]))
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert not is_coloured()
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert is_coloured() and not is_coloured("--plain")
    monkeypatch.setenv("NO_COLOR", "1")
    assert not is_coloured()


def test_escape_codes_are_spelled_out(score, show):
    code = "\x1b[2J\x9b\u202e"
    score([pair(f"a{code}", f"b{code}", code, system=code, room=code)], "--profile", "none", "--by", "room")
    text = "".join(show() + show("--plain"))
    assert "\\x1b[2J" in text
    assert not re.search("[\x1b\x9b\u202e]", text)


def test_the_worst_are_found_across_row_groups(score, show, monkeypatch):
    monkeypatch.setattr(parquet, "_ROW_GROUP_ROWS", 7)
    draw = random.Random(0)
    rows = [
        pair("cat " * draw.randrange(30), "cat", f"u{number}", system=system) for system in "ab" for number in range(60)
    ]
    run = open_run(locate(str(score(rows))))
    ranked = sorted(run.read("utterances").to_pylist(), key=lambda row: -row["errors"])
    assert list(dict.fromkeys(ids(show("-n", "9")))) == list(dict.fromkeys(row["utt_id"] for row in ranked))[:9]


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        (["--flag", "loop"], "thank you " * 5),
        (["u", "--flag", "loop"], "thank you " * 5),
        (["--flag", "long_deletion"], "__ " * 12),
        (["--token", "zebra"], "_zebra_"),
    ],
)
def test_a_filter_points_at_its_place_in_an_hour_long_row(score, show, options, shown):
    words = distinct_words(7000)
    garbled = [word + "x" for word in words[:200]]
    heard = [
        *garbled,
        *words[200:3000],
        *words[3012:5000],
        *["thank", "you"] * 5,
        *words[5000:6900],
        "zebra",
        *words[6901:],
    ]
    score([pair(" ".join(words), " ".join(heard))])
    _, counts, ref, res = show("--plain", *options)
    assert shown in res and len(ref.split()) <= 130
    assert counts.endswith("loop of 10 tokens at token 5,001  long deletion of 12 tokens at token 3,001")


def test_a_list_cuts_an_endless_loop_short(score, show):
    score([pair("good night", "good night" + " thank you" * 1000)])
    assert show("--plain")[-1] == f"res:good night{' thank you' * 8} [1,968 more]{' thank you' * 8}"
    assert len(show("u", "--plain")[-1].split()) == 2002


def test_references_to_check_are_those_that_all_systems_contradict_alike(score, show):
    heard = {"all": "xxx", "two": "xxa", "unlike": "xxy", "right": "aaa", "missing": [None] * 3}
    rows = [pair("a", hyp, utt_id, system=f"s{n}") for utt_id, hyps in heard.items() for n, hyp in enumerate(hyps)]
    score([*rows, pair("a", "x", "alone", system="s0")])
    assert ids(show("--check-references")) == ["all"]
    assert ids(show("--check-references", "--system", "s0", "--system", "s1")) == ["all", "two", "unlike"]


def test_against_stacks_both_runs_where_they_differ(score, show):
    words = distinct_words(2000)
    said, before = " ".join(words), " ".join(words[50:])
    steady = pair("a b c", "x y z", "steady")
    score([steady, pair(said, before), pair("a good day", "a good day", "short")], "--date", "2026-01-01")
    worse = [pair(said, before.replace(words[1500], "corner")), pair("a fine day", "the fine way", "short")]
    score([steady, *worse], "--date", "2026-01-02")
    lines = show("--against", "previous", "--plain")
    assert sorted(ids(lines)) == ["short", "u"]
    assert any(line.startswith("res:") and "_corner_" in line for line in lines)
    assert ids(show("--against", "previous", "--token", "corner")) == ["u"]
    # The earlier line is scored again, against the reference as it is now.
    assert show("short", "--against", "previous", "--plain")[-2:] == ["was:a _good_ day", "res:_the_ fine _way_"]


def test_a_recording_has_its_pairing_and_the_words_that_went_astray(folder):
    folder.score_meeting()
    lines = [" ".join(line.split()) for line in folder.show("standup")]
    assert lines[0] == "Recording standup"
    assert {"hyp Ann v1 5 8 3 60.0%", "hyp Bob v2 8 5 3 37.5%"} <= set(lines)
    turn = "given to v1 (paired with Ann) at 0:20.0: shall we begin"
    assert turn in lines
    assert turn in "".join(folder.show("--sort", "speaker_errors", "-n", "1"))
    assert folder.show("--recordings")[0] == "Recording standup"


def test_an_entity_s_label_chooses_the_rows(folder):
    folder.score_measures()
    assert ids(folder.show("-n", "1")) == ["other"]
    assert ids(folder.show("--entity", "PERSON", "--slice", "room=b", "-n", "2")) == ["u1", "u3"]
