import sys
from argparse import ArgumentParser, Namespace

from asreval.align.explaining import explain_text, normalize_texts
from asreval.cli.arguments import add_settings, settings_from
from asreval.text.languages.codes import UNKNOWN, language_code
from asreval.text.languages.detection import require_language
from asreval.views.terminal import text as terminal


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", metavar="TEXT", help="or - for each line of standard input")
    parser.add_argument("--explain", action="store_true", help="show what each step did, and the other readings")
    parser.add_argument("--config", metavar="FILE", help="take the profile from this TOML file")
    add_settings(parser, ("profile", "lang"))


def main(arguments: Namespace) -> int:
    settings = settings_from(arguments)
    texts = sys.stdin.read().splitlines() if arguments.text == ["-"] else [" ".join(arguments.text)]
    if language_code(settings.lang) == UNKNOWN:
        require_language(texts, settings.profile)
    if not arguments.explain:
        for tokens in normalize_texts(texts, settings.profile, settings.lang) if texts else ():
            print(terminal.printable(" ".join(tokens)))
        return 0
    for text in texts:
        explanation = explain_text(text, settings.profile, settings.lang)
        print(terminal.table(["step", "tokens"], [[step, " ".join(tokens)] for step, tokens in explanation.steps], 2))
        rows = [
            [written * (index == 0), reading or "(nothing)"]
            for written, readings in explanation.readings
            for index, reading in enumerate(readings)
        ]
        if rows:
            print("\n" + terminal.table(["written", "other readings include"], rows, 2))
    return 0
