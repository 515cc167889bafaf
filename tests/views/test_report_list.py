"""The report's list of utterances: links, filters, search and listening."""

import json
import re
import wave

import pytest
from views.scored import distinct_words, pair, timed

PLAYER = "document.getElementById('player')"


def ids(page):
    return page.texts("article h3 > span")


@pytest.fixture(scope="module")
def mixed(shared_folder):
    """The weak system's faults dwarf all others, and the rows that matter are far from the worst."""
    said = " ".join(distinct_words(12))
    texts = {f"noise{n}": (said, said, "") for n in range(250)} | {
        "slip": ("the cat sat down", "the hat sat down", "the cat sat down"),
        "shop": ("see the catalog now", "see a catalog now", "see the catalog now"),
        "name": ("call Zanzibar for $5", "call Zanzibar for $5", "call sandy bar for $5"),
        "typo": ("good mourning", "good morning", "good morning"),
        "han": ("我要去机场", "我要去鸡厂", "我要去机场"),
    }
    folder = shared_folder()
    (folder.path / "terms.txt").write_text("Zanzibar\n")
    rows = [
        pair(ref, hyp, utt_id, system=system)
        for utt_id, (ref, *heard) in texts.items()
        for system, hyp in zip(("strong", "weak"), heard, strict=True)
    ]
    folder.score(rows, "--keywords", folder.path / "terms.txt")
    return folder.report()


@pytest.mark.parametrize(
    ("link", "utt_id", "pointed"),
    [("cat → hat", "slip", ["cat"]), ("Zanzibar", "name", ["zanzibar"]), ("1 reference", "typo", [])],
)
def test_a_link_leads_to_its_examples(browser, mixed, link, utt_id, pointed):
    page = browser.open(mixed)
    page.click("main a", link)
    assert (ids(page), page.texts(".pointed > :first-child")) == ([utt_id], pointed)
    assert 0 < page.each("article", "it.getBoundingClientRect().top")[0] < 800
    assert page.text("#command code").startswith("asreval show DIR")


def test_the_systems_take_turns_and_each_has_its_own_list(browser, mixed):
    page = browser.open(mixed)
    assert ids(page)[:2] == ["han", "noise0"]
    page.choose("#system", "strong")
    assert sorted(ids(page)) == ["han", "shop", "slip", "typo"]
    assert set(page.texts("article .system")) == {"strong"}


def test_search_finds_whole_words_and_shows_them(browser, mixed):
    page = browser.open(mixed)
    for query, found, marked in [
        ("CAT", ["slip"], "cat cat"),
        ("hat sat", ["slip"], "hat sat"),
        ("去鸡", ["han"], "去 鸡"),
        ("$5", ["name"], "$5 $5 $5"),
        ("cata", [], ""),
        ("(", [], ""),
    ]:
        page.search(query)
        assert (ids(page), page.text("mark")) == (found, marked), query


def test_back_brings_the_box_and_the_list_back_together(browser, mixed):
    page = browser.open(mixed)
    page.search("cat")
    page.click("#keywords a", "Zanzibar")
    page.back()
    assert (page.each("#search", "it.value"), ids(page)) == (["cat"], ["slip"])
    page.back()
    assert (page.each("#search", "it.value"), len(ids(page))) == ([""], 10)


def test_show_more_keeps_open_panels_and_the_reader_s_place(browser, mixed):
    page = browser.open(mixed)
    page.click("article summary", "As written")
    page.click("#more")
    assert page.each("article details", "it.open") == [True] + [False] * 19
    assert page.each("article", "it === document.activeElement").index(True) == 10


def test_an_hour_long_row_shows_its_loop_and_the_passage_as_written(browser, folder):
    words = [word.capitalize() + "," for word in distinct_words(7000)]
    heard = ["wrong", "words"] + words[90:5000] + ["thank", "you"] * 5 + words[5000:]
    folder.score([pair(" ".join(words), " ".join(heard))])
    page = browser.open(folder.report())
    page.click("#kinds td:not(.label) a")
    assert page.texts(".pointed .I") == ["thank", "you"] * 5
    page.click("article summary", "As written")
    said, written = page.texts(".aligned .column > :first-child"), page.texts("details .facts > :nth-child(2)")[0]
    assert " ".join(f"{token.capitalize()}," for token in said if token != "__") in written
    assert len(written) < 500


@pytest.fixture(scope="module")
def audible(shared_folder):
    folder = shared_folder()
    (folder.path / "clips").mkdir()
    with wave.open(str(folder.path / "clips" / "a #1?.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(2 * 8000 * 30))
    words = {"ref_words": timed("one two three", step=4), "hyp_words": timed("one too three", step=4)}
    paths = {"here": "clips/a #1?.wav", "gone": "gone.wav", "script": "javascript://%0Awindow.ran=1"}
    folder.score(
        pair("one two three", "one too three", name, audio=path, audio_offset=10, duration=9, **words)
        for name, path in paths.items()
    )
    return folder.report()


def test_audio_loads_only_when_asked_and_plays_from_its_place(browser, audible):
    page = browser.open(audible)
    page.search("here")
    assert page.run(f"[{PLAYER}.networkState, {PLAYER}.currentSrc]") == [0, ""]
    for selector, start in ((".play", 10), ("button.S", 14)):
        page.click(selector)
        assert page.wait_for(f"{PLAYER}.played.length && {PLAYER}.played.start(0)") == pytest.approx(start, abs=0.1)
    assert page.run(f"{PLAYER}.src").endswith("#t=14.000,19.000")


def test_audio_that_cannot_be_played_says_so(browser, audible):
    page = browser.open(audible)
    page.search("script")
    assert (page.texts("article button"), page.text("article code")) == ([], "javascript://%0Awindow.ran=1")
    page.search("gone")
    page.click(".play")
    assert page.wait_for("document.querySelector('article .worse').textContent").startswith("Cannot play gone.wav")


def clip_of(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page.read_text())[1])["excerpts"][0]["audio"]


@pytest.mark.parametrize(
    ("path", "options", "url"),
    [
        ("a b/c.wav", [], "a%20b/c.wav"),
        ("/data/c.wav", [], "file:///data/c.wav"),
        ("file:///data/c%20d.wav", [], "file:///data/c%20d.wav"),
        ("c.wav", ["--audio-root", "/data"], "file:///data/c.wav"),
        ("c d.wav", ["--audio-root", "https://example.org/a/"], "https://example.org/a/c%20d.wav"),
        ("https://example.org/c.wav#x", ["--audio-root", "/data"], "https://example.org/c.wav"),
        ("javascript:alert(1)", [], "javascript%3Aalert%281%29"),
        ("s3://bucket/c.wav", [], None),
    ],
)
def test_where_audio_paths_lead(folder, path, options, url):
    folder.score([pair("a", "b", audio=path)])
    assert clip_of(folder.report(*options))["url"] == url


@pytest.mark.parametrize(("offset", "first_word", "origin"), [(60, 0.5, 60), (60, 60.5, 0), (0.2, 0.5, 0.2)])
def test_word_times_count_from_the_utterance_or_the_recording(folder, offset, first_word, origin):
    words = {"ref_words": timed("a b", first_word), "hyp_words": timed("a c", first_word)}
    folder.score([pair("a b", "a c", audio="c.wav", audio_offset=offset, duration=2, **words)])
    assert clip_of(folder.report())["origin"] == origin
