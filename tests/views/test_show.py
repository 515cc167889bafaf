import json
import random
import re
import sys

import pytest

from asreval.cli import main
from asreval.support import parquet
from asreval.support.storage import locate
from asreval.tables.store import open_run
from asreval.views.terminal.text import width


@pytest.fixture
def score(tmp_path, capsys):
    def run(rows, *options):
        manifest = tmp_path / "rows.jsonl"
        manifest.write_text("".join(json.dumps(row) + "\n" for row in rows))
        assert main(["run", str(manifest), "--out", str(tmp_path / "out"), *options]) == 0
        capsys.readouterr()
        return tmp_path / "out"

    return run


@pytest.fixture
def show(tmp_path, capsys):
    def lines(*arguments):
        assert main(["show", str(tmp_path / "out"), *arguments]) == 0
        return capsys.readouterr().out.splitlines()

    return lines


def pair(ref, hyp, utt_id="u", **others):
    return {"utt_id": utt_id, "ref": ref, "hyp": hyp, **others}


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


def test_colour_only_on_a_terminal(score, show, monkeypatch):
    score([pair("a b", "a c")])
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b" not in "".join(show())
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "\x1b[33m_c_" in "".join(show())
    assert "\x1b" not in "".join(show("--plain"))
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in "".join(show())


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
