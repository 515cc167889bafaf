"""The examples in the docs are run, and their links followed."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

from asreval import api
from asreval.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, language)]


@pytest.fixture(autouse=True)
def beside_the_examples(tmp_path, monkeypatch):
    for name in ("examples", "conf"):
        (tmp_path / name).symlink_to(ROOT / name)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", pages_with("pycon"))
def test_python_examples(page):
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page.name, None, 0)
    assert doctest.DocTestRunner().run(examples).failed == 0


def test_the_examples_in_public_docstrings():
    outcome = doctest.testmod(api)
    assert outcome.attempted >= 3 and not outcome.failed


@pytest.mark.parametrize("page", pages_with("console"))
def test_command_examples(page, capsys):
    """What is shown is the start of what is printed."""
    for example in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.M)[1:]:
        command, _, shown = example.replace("\\\n", "").partition("\n")
        program, *arguments = shlex.split(command.replace("\\$", "$"), comments=True)
        assert (Path(program).name, main(arguments)) == ("asreval", 3 if command.endswith("# exits with 3") else 0)
        assert capsys.readouterr().out.startswith(shown)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
