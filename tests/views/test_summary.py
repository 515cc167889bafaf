import pytest
from views.scored import DEMO, asreval, pair

from asreval.views.names import short_names
from asreval.views.terminal.text import width


def fits_one_screen(text):
    lines = text.splitlines()
    return len(lines) <= 24 and max(map(width, lines)) <= 100


def words_of(text, start):
    return next(line.split() for line in text.splitlines() if line.startswith(start))


def test_it_fits_one_screen_and_report_prints_the_rest(tmp_path):
    brief = asreval("run", *DEMO, "--out", tmp_path)
    full = asreval("report", tmp_path)
    assert fits_one_screen(brief)
    assert brief.splitlines()[:5] == full.splitlines()[:5]
    assert ("by accent" in brief, "by lang" in brief, "by lang" in full) == (True, False, True)


def test_seven_real_systems_fit_one_screen(corpora):
    assert fits_one_screen(asreval("run", corpora / "earnings21_calls.parquet"))


@pytest.mark.parametrize(
    ("heard", "options", "answer"),
    [
        ({"a": "x b c d"}, [], "WER 25.00%: 1 error in 4 tokens."),
        ({"a": "x x c d", "b": "x b c d"}, [], "b is best: WER 25.00%. Next is a, at 50.00%."),
        ({"a": "x b c d", "b": "a b c x"}, [], "The systems tie at WER 25.00%."),
        (
            {"a": "x x c d", "b": "x b c d"},
            ["--baseline", "a"],
            "b is ahead of a, which may be chance: WER 25.00% against 50.00%, -25.00 points.",
        ),
    ],
)
def test_the_answer_comes_first(folder, heard, options, answer):
    printed = folder.score([pair("a b c d", hyp, system=system) for system, hyp in heard.items()], *options)
    assert printed.splitlines()[0] == answer


def test_systems_with_different_rows_are_not_ranked(folder):
    printed = folder.score([pair("a", "a", "easy", system="a"), pair("a", "b", "hard", system="b")])
    assert "do not rank" in printed and "best" not in printed


def test_of_very_many_values_it_shows_those_with_the_most_errors(folder):
    rows = [pair("a b", "a" if number != 777 else "", number, room=f"r{number}") for number in range(2000)]
    printed = folder.score(rows, "--by", "room")
    assert fits_one_screen(printed)
    assert "the 6 of 2,000" in printed and words_of(printed, "r777")[1] == "100.00%"


def test_a_table_that_is_too_wide_goes_on_below(folder):
    systems = [f"a-rather-long-name-{number}" for number in range(8)]
    printed = folder.score(
        [pair("a", "b", room, room=room, system=system) for room in "xy" for system in systems], "--by", "room"
    )
    assert max(map(width, printed.splitlines())) <= 100
    assert all(system in printed.partition("by room")[2] for system in systems)


def test_speakers(folder):
    printed = folder.score_meeting()
    assert "cpWER" in printed and "46.15%" in printed and "23.08%" in printed


def test_measures_and_notes(folder):
    brief = folder.score_measures()
    assert words_of(brief, "PERSON")[2:] == ["0.00%", "100.00%", "(+100.00)"]
    assert words_of(brief, "comma")[2:] == ["100.00%", "no", "punctuation"]
    full = asreval("report", folder.out)
    assert "Entity WER by room" in full and "Formatting F1 by room" in full


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        (["old", "new"], ["old", "new"]),
        (["whisper-large-v2-tuned", "whisper-large-v3-tuned"], ["…v2-tuned", "…v3-tuned"]),
        (["a-very-long-first-name", "b"], ["a-very-lo…", "b"]),
    ],
)
def test_short_names_keep_what_differs(names, labels):
    assert list(short_names(names, 9).values()) == labels


def test_a_report_opens_with_the_verdict_that_was_recorded(folder):
    for day, hyp in enumerate(("a b", "a c"), 1):
        folder.score([pair("a b", hyp)], "--run-id", f"night{day}", "--date", f"2026-01-0{day}")
    asreval("compare", folder.out, "--max-regression", "0.01", status=3)
    assert asreval("report", folder.out).startswith("This run failed its last gate, against night1.\n")
    asreval("accept", folder.out)
    assert "against night1. It was accepted since." in folder.report().read_text()
    assert "It was accepted since." in asreval("report", folder.out, "--against", "previous")
