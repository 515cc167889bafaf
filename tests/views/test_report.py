"""What the report's tables and charts say."""

import datetime

import pytest
from views.scored import asreval, pair, timed

MARKUP = "</script><script>window.ran=1</script><img/src=x><!--"


def test_the_demo_has_every_section(browser, demo):
    page = browser.open(demo)
    assert page.texts("h2") == [
        "Systems", "MER over 2 runs", "Word times", "Slices", "Most frequent confusions", "Keywords", "Utterances",
    ]  # fmt: skip
    assert page.text(".answer").startswith("candidate is better than baseline")
    assert page.texts(".overall td:first-child") == ["baseline", "candidate (best)"]
    assert page.texts(".warning") == []
    assert page.run("performance.getEntriesByType('resource').length") == 0


def test_markup_stays_text(browser, folder):
    rows = [
        pair(MARKUP, "<b>", MARKUP + name, system=MARKUP, room=MARKUP + name, keywords=[MARKUP], audio=MARKUP)
        for name in "ab"
    ]
    for hyp in ("<i>", "<b>"):
        folder.score(
            [row | {"hyp": hyp} for row in rows], "--profile", "none", "--by", "room", "--label", f"a={MARKUP}"
        )
    page = browser.open(folder.report("--against", "previous"))
    assert page.run("[window.ran, document.scripts.length, document.images.length]") == [None, 2, 0]
    for place in (
        "header",
        "#change",
        "#systems",
        "#trend",
        "#slices",
        "#confusions",
        "#keywords",
        "article h3",
        "article code",
    ):
        assert "<script>" in page.text(place), place


@pytest.fixture(scope="module")
def nights(shared_folder):
    """Two close systems and a poor one. After a gap of 47 days the profile changes, and then a reference."""
    folder = shared_folder()
    for night, (day, profile) in enumerate(
        [(0, "standard"), (1, "standard"), (48, "standard"), (49, "none"), (50, "none")]
    ):
        said = ["cat"] * 199 + ["dog" if night < 4 else "fox"]
        rows = [
            pair(
                " ".join(said),
                " ".join(said[missed + night :]),
                system=system,
                ref_words=timed(" ".join(said)),
                hyp_words=[],
            )
            for system, missed in {"a": 20, "b": 21, "poor": 150}.items()
        ]
        date = datetime.date(2026, 1, 1) + datetime.timedelta(day)
        folder.score(rows, "--date", date, "--profile", profile, "--run-id", f"n{night}")
    return folder.report()


def test_the_trend_has_values_true_dates_and_a_scale_for_each_system(browser, nights):
    page = browser.open(nights)
    assert page.texts("#trend tbody tr")[-1] == "2026-01-01 n0 10.00% 10.50% 75.00%"
    dots = page.each("#trend figure:first-child circle", "it.getBoundingClientRect().toJSON()")
    across = [(dot["x"] - dots[0]["x"]) / (dots[-1]["x"] - dots[0]["x"]) for dot in dots]
    assert across == pytest.approx([0, 1 / 50, 48 / 50, 49 / 50, 1], abs=0.005)
    assert dots[0]["y"] - dots[1]["y"] > 20
    assert page.texts("#trend li") == [
        "2026-02-19, n3: the profile changed from standard to none.",
        "2026-02-20, n4: the references changed.",
    ]
    assert page.each("#trend figure:first-child polyline", "it.points.length") == [3]


def test_a_system_without_times_gets_words_in_the_place_of_zeros(browser, nights):
    assert browser.open(nights).texts("#timing tbody tr")[0] == "a no word of the hypothesis has a time"


def test_slices_put_the_worst_regressions_first_and_sort(browser, folder):
    def rows(speaker, words, old, new):
        said = ["cat"] * words
        return [
            pair(" ".join(said), " ".join(said[n:]), speaker, speaker=speaker, system=s)
            for s, n in (("old", old), ("new", new))
        ]

    large = [row for n in range(70) for row in rows(f"large{n}", 100, 10 + n, 11 + n)]
    folder.score([*large, *rows("small", 4, 0, 1)], "--by", "speaker", "--baseline", "old")
    page = browser.open(folder.report())
    assert page.texts("#slices tbody tr")[0] == "small 4 0.00% 25.00% (+25.00)"
    assert "the 50 of 71" in page.text("#slices h3")
    page.click("#slices th button", "old")
    assert page.texts("#slices td:first-child")[:2] == ["large69", "large68"]
    page.click("#slices .show-all")
    assert page.texts("#slices td:first-child")[49] == "small"
    page.click("#slices a", "small")
    assert page.texts("article h3 span") == ["small"]


def test_systems_that_cover_different_rows_get_figures_that_agree(browser, folder):
    rows = [pair("a b c d", "a b c d", "easy", system="old"), pair("a b c d", "", "hard", system="old")]
    folder.score([*rows, pair("a b c d", "a b c x", "easy", system="new")], "--baseline", "old")
    page = browser.open(folder.report())
    cells = dict(zip(page.texts("#comparisons th"), page.texts("#comparisons td"), strict=True))
    before, after = (float(rate.rstrip("%")) for rate in cells["WER"].split(" to "))
    assert after - before == float(cells["points"]) > 0
    assert "best" not in page.text("#systems")
    assert "different utterances" in page.text(".warning")


def test_start_and_end_bias_stand_apart(browser, folder):
    folder.score([pair("a b", "a b", ref_words=timed("a b", 1, 1), hyp_words=timed("a b", 1, 1, early=0.15))])
    page = browser.open(folder.report())
    cells = dict(zip(page.texts("#timing th"), page.texts("#timing td"), strict=True))
    assert (cells["start bias"], cells["end bias"]) == ("−150.0", "+150.0")
    assert "positive is late" in page.text("#timing .note")


def test_against_opens_with_the_verdict_and_what_moved(browser, folder):
    rows = [pair("a good quarter", "a good quarter", f"u{n}", dataset="calls" if n < 30 else "news") for n in range(90)]
    folder.score(rows, "--run-id", "monday", "--date", "2026-01-05")
    folder.score([row | {"hyp": "a good corner"} for row in rows[:30]] + rows[30:], "--date", "2026-01-06")
    asreval("compare", folder.out, "--max-regression", "0.01", status=3)
    page = browser.open(folder.report("--against", "previous"))
    assert page.texts("h2")[0] == "Since monday"
    assert page.text(".failed .answer").startswith("The gate failed. WER rose for")
    assert "limit 0.01" in page.text(".failed li")
    assert "dataset=calls" in page.text("#change")
    page.click("#change a", "quarter → corner")
    assert page.texts("article:first-child .pointed .token") == ["quarter", "quarter", "corner"]
    assert page.texts("article:first-child .facts .system")[0].endswith(", before")


def test_a_recording_shows_its_pairing_and_where_it_went_wrong(browser, folder):
    folder.score_meeting()
    page = browser.open(folder.report())
    assert "46.15%" in page.text("#speakers table")
    assert sorted(page.texts("#speakers .paged :is(td:nth-child(2), td:nth-child(3))")) == ["Ann", "Bob", "v1", "v2"]
    page.click("#speakers a", "Where it went wrong")
    assert page.texts(".turn") == ["given to v1 (paired with Ann) at 0:20.0: shall we begin"]


def test_measures_have_sections_and_lead_to_examples(browser, folder):
    folder.score_measures()
    page = browser.open(folder.report())
    assert page.texts("#entities tbody tr")[1] == "PERSON 12 0.00% 100.00% (+100.00)"
    assert "no punctuation" in page.text("#formatting")
    assert page.texts("#entities summary")[1].startswith("Entity WER by room")
    page.click("#entities a", "PERSON")
    assert set(page.texts("article .S")) == {"hannah"}


@pytest.mark.parametrize(("text", "rate"), [("", "WER"), ("你好", "CER")])
def test_a_run_without_errors(browser, folder, text, rate):
    folder.score([pair(text, text)])
    page = browser.open(folder.report())
    assert (page.texts("#systems th")[1], page.text("#found")) == (rate, "0 excerpts")


def test_the_size_is_bounded(folder):
    said, heard = (" ".join([letter * 60] * 60) for letter in "<&")
    slices = {f"by{index}": "<" * 500 for index in range(13)}
    rows = [
        pair(said, heard, number, system=f"{'<' * 300}{system}")
        | {name: f"{number}{value}" for name, value in slices.items()}
        for number in range(60)
        for system in range(9)
    ]
    folder.score(rows, *(f"--by={name}" for name in slices), "--profile", "none", "--baseline", rows[0]["system"])
    html = folder.report().read_bytes()
    assert 3_000_000 < len(html) < 5_000_000
    assert b"Of 9 systems" in html


def test_a_failed_report_keeps_the_old_file(folder):
    folder.score([pair("a", "b")])
    page = folder.report()
    old = page.read_bytes()
    next((folder.out / "confusions").rglob("*.parquet")).write_bytes(b"damaged")
    asreval("report", folder.out, "--html", page, status=1)
    assert page.read_bytes() == old
