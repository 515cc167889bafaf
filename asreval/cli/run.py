import sys
from argparse import ArgumentParser, Namespace

from asreval.cli.arguments import GATE_FAILED, add_settings, settings_from
from asreval.run.pipeline import run
from asreval.run.settings import OPTIONS
from asreval.support.storage import without_credentials
from asreval.views.terminal.summary import gate_text


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--config", metavar="FILE", help="TOML with the same settings; flags win")
    add_settings(parser, OPTIONS)


def main(arguments: Namespace) -> int:
    settings = settings_from(arguments)
    results = run(settings)
    print(repr(results))
    if settings.out:
        print(f"Wrote {results.run_id} to {without_credentials(settings.out)}", file=sys.stderr)
    if results.regressions:
        print(f"\n{gate_text(results.regressions)}")
    return GATE_FAILED if results.regressions else 0
