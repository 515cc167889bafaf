"""The report on a phone, on paper, in the dark and under forced colours."""

import pytest
from views.scored import distinct_words, pair, timed

PREFIX = "acme-streaming-conformer-large-english-telephony-finetuned-on-customer-calls-checkpoint"
SYSTEMS = [f"{PREFIX}-{step}000-int8" for step in range(1, 9)]


@pytest.fixture(scope="module")
def crowded(shared_folder):
    """Eight systems with long names, on two nights, with words that are minutes apart."""
    folder, words = shared_folder(), distinct_words(12)
    said = " ".join(words)

    def row(number, index, night):
        heard = " ".join(["wrong", *words[1:6], "extra", *words[6 : 11 - (index + night * number) % 4]])
        times = {"ref_words": timed(said, step=10), "hyp_words": timed(heard, step=10)}
        return pair(said, heard, f"u{number}", system=SYSTEMS[index], room=f"room{number}", **times)

    for night in (0, 1):
        rows = [row(number, index, night) for number in range(2) for index in range(8)]
        folder.score(rows, "--by", "room", "--baseline", SYSTEMS[0], "--date", f"2026-01-0{night + 1}")
    return folder.report("--against", "previous")


def overflowing(page):
    everything = "main :is(td, th, p, li, svg text, .column, select, input)"
    return [
        text
        for text in page.each(everything, "it.getBoundingClientRect().right > innerWidth && it.textContent")
        if text
    ]


@pytest.mark.parametrize("width", [390, 1200])
def test_nothing_is_off_the_screen(browser, crowded, width):
    page = browser.open(crowded, width)
    page.run("document.querySelectorAll('details').forEach(it => { it.open = true })")
    assert page.run("innerWidth") == width
    assert page.texts(".timeline .word")
    assert overflowing(page) == []
    assert min(page.each("svg text", "it.getBoundingClientRect().height")) >= 11


def test_on_a_phone_the_verdict_is_in_view_and_each_figure_has_its_label(browser, crowded):
    page = browser.open(crowded, 390)
    assert page.each(".verdict .answer", "it.getBoundingClientRect().bottom")[0] < 800
    labels = page.each(
        "#comparisons tr:first-child td", "getComputedStyle(it, '::before').display + it.dataset.heading"
    )
    assert labels[1:3] == ["blockverdict", "blockpoints"]


def test_long_names_are_told_apart(browser, crowded):
    page = browser.open(crowded)
    assert [name.split()[0] for name in page.texts(".overall td:first-child")][:1] == SYSTEMS[:1]
    for selector in (".overall .system", "#slices th .system", "#system option", ".legend span"):
        names = page.run("[...document.querySelectorAll(arguments[0])].map(it => it.textContent)", selector)
        assert all(any(f"{step}000" in name for name in names) for step in range(1, 9)), selector


def test_print_has_every_column_and_folded_table(browser, crowded):
    page = browser.open(crowded)
    last_cells = page.texts(":is(#comparisons, #slices, #timing) td:last-child")
    printed = page.printed()
    assert [cell for cell in last_cells if cell.replace(" ", "") not in printed] == []
    assert printed.count("→wrong") >= len(SYSTEMS)


def test_bars_and_marks_need_no_colour(browser, demo):
    page = browser.open(demo, forced_colours=True)
    assert page.run("matchMedia('(forced-colors: active)').matches")
    background = page.run("getComputedStyle(document.querySelector('section')).backgroundColor")
    bars = page.each(".bar i", "[getComputedStyle(it).borderTopWidth, getComputedStyle(it).borderTopColor]")
    assert all(width == "4px" and colour != background for width, colour in bars)
    outlines = [set(page.each(f".aligned .{op}", "getComputedStyle(it).outlineStyle")) for op in "CSDI"]
    assert outlines == [{"none"}, {"solid"}, {"dashed"}, {"dotted"}]
    assert len(set(page.each(".legend polyline", "getComputedStyle(it).strokeDasharray"))) == 2


@pytest.mark.parametrize("dark", [False, True])
def test_it_follows_dark_mode(browser, demo, dark):
    page = browser.open(demo, dark=dark)
    paper, ink = (
        page.each("section", f"+getComputedStyle(it).{name}.match(/\\d+/)[0]")[0]
        for name in ("backgroundColor", "color")
    )
    assert (ink - paper if dark else paper - ink) > 180
