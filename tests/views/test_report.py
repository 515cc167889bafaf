import json
import shutil
from pathlib import Path

import pytest

from asreval.cli import main

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
DEMO = [EXAMPLES / "demo.jsonl", "--baseline", "baseline", "--by", "accent", "--keywords", EXAMPLES / "keywords.txt"]
QUIET_BROWSER = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def asreval(*arguments):
    assert main(list(map(str, arguments))) == 0


def manifest(folder, rows):
    path = folder / "rows.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        launched = driver.chromium.launch(executable_path=path, args=QUIET_BROWSER)
        yield launched
        launched.close()


@pytest.fixture
def report(browser, tmp_path):
    """Opens a folder's report. The test fails if the page logs anything or asks for another file."""
    page, path, events = browser.new_page(offline=True), tmp_path / "report.html", []
    for kind in ("console", "pageerror"):
        page.on(kind, lambda event: events.append(str(event)))
    page.on("request", lambda request: events.append(request.url))

    def opened(out, *options):
        asreval("report", out, "--html", path, *options)
        page.goto(path.as_uri())
        return page

    yield opened
    page.close()
    assert set(events) == {path.as_uri()}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    out = tmp_path_factory.mktemp("demo")
    for day in (1, 2):
        asreval("run", *DEMO, "--out", out, "--date", f"2026-03-0{day}")
    return out


def test_without_html_it_prints_what_the_run_printed(tmp_path, capsys):
    asreval("run", *DEMO, "--out", tmp_path)
    printed = capsys.readouterr().out
    asreval("report", tmp_path)
    assert capsys.readouterr().out == printed


def test_the_summary_of_very_many_slices_only_counts_them(tmp_path, capsys):
    rows = [{"utt_id": number, "room": f"r{number}", "ref": "a", "hyp": "b"} for number in range(10_001)]
    asreval("run", manifest(tmp_path, rows), "--out", tmp_path / "out", "--by", "room")
    printed = capsys.readouterr().out
    asreval("report", tmp_path / "out")
    assert capsys.readouterr().out == printed


def test_the_demo_has_every_section(report, demo):
    page = report(demo)
    assert page.locator("h2").all_inner_texts() == [
        "Systems", "MER over 2 runs", "Word times", "Slices", "Most frequent confusions", "Keywords",
        "Worst utterances",
    ]  # fmt: skip
    assert page.locator("svg").count() == 3
    assert "better" in page.inner_text("#comparisons")
    assert page.locator(".warning").count() == 0
    assert page.locator("article").first.locator(".timeline .word.I").count() == 10


def test_search_and_paging(report, demo):
    page = report(demo)
    page.click("#more")
    assert page.locator("article").count() == 30
    for query, count in [("S04-07", 1), ("loop", 1), ("去机场", 5), ("next flight", 4), ("zebra", 0)]:
        page.fill("#search", query)
        assert page.locator("article").count() == count, query


def test_markup_stays_text(report, tmp_path):
    markup = "</script><script>window.ran=1</script><img/src=x><!--"
    rows = [
        {"utt_id": markup + name, "system": markup, "room": markup + name, "ref": markup, "hyp": "<b>"}
        | {"keywords": [markup]}
        for name in "ab"
    ]
    options = ["--profile", "none", "--by", "room", "--label", f"note={markup}"]
    for _ in range(2):
        asreval("run", manifest(tmp_path, rows), "--out", tmp_path / "out", *options)
    page = report(tmp_path / "out")
    assert page.evaluate("window.ran") is None
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)
    for place in ("header", "#systems", "#trend", "#slices", "#confusions", "#keywords", "h3", ".aligned"):
        assert "<script>" in "".join(page.locator(place).all_inner_texts()), place


def test_the_trend_breaks_where_scores_are_not_comparable(report, tmp_path):
    for name, ref, profile in [("a", "x y", "standard"), ("b", "x y", "none"), ("c", "x z", "none")]:
        rows = manifest(tmp_path, [{"utt_id": "u", "ref": ref, "hyp": "x"}])
        asreval("run", rows, "--out", tmp_path / "out", "--profile", profile, "--run-id", name)
    page = report(tmp_path / "out")
    first, second = page.locator("#trend li").all_inner_texts()
    assert "b: the signature changed (" in first
    assert second.endswith("c: the references changed.")
    assert page.locator("#trend .dot").count() == 3
    assert not any(line.evaluate("line => line.getTotalLength()") for line in page.locator(".series path").all())
    assert report(tmp_path / "out", "--run-id", "a").locator("#trend").count() == 0


@pytest.mark.parametrize(("text", "rate"), [("", "WER"), ("你好", "CER")])
def test_a_run_without_errors(report, tmp_path, text, rate):
    asreval("run", manifest(tmp_path, [{"utt_id": "u", "ref": text, "hyp": text}]), "--out", tmp_path / "out")
    page = report(tmp_path / "out")
    assert page.locator("#systems th").nth(1).inner_text() == rate
    assert page.inner_text("#found") == "0 utterances"


def test_the_size_is_bounded(tmp_path):
    said, heard = (" ".join([letter * 60] * 100) for letter in "ab")
    rows = [
        {"utt_id": number, "system": f"s{system}", "room": f"{number}" * 500, "ref": said, "hyp": heard}
        for number in range(100)
        for system in range(12)
    ]
    asreval("run", manifest(tmp_path, rows), "--out", tmp_path / "out", "--by", "room", "--baseline", "s0")
    asreval("report", tmp_path / "out", "--html", tmp_path / "report.html")
    html = (tmp_path / "report.html").read_bytes()
    assert len(html) < 3_000_000
    assert b"the 25 of 100 values" in html
    assert b"Of 12 systems" in html
