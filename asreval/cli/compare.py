from argparse import ArgumentParser, Namespace

from asreval.cli.arguments import GATE_FAILED, add_run_choice, add_settings
from asreval.gate.history import PREVIOUS
from asreval.run.comparing import SHARED, compare


def add_arguments(parser: ArgumentParser) -> None:
    add_run_choice(parser)
    parser.add_argument("--config", metavar="FILE", help="TOML with these settings in a [compare] table; flags win")
    parser.add_argument(
        "--baseline-run",
        metavar=f"ID|{PREVIOUS}",
        help=f"default: {PREVIOUS}, the latest earlier run that failed no gate or was accepted",
    )
    parser.add_argument("--baseline", metavar="SYSTEM", help="the baseline run's system; default: the same name")
    parser.add_argument("--system", action="append", help="compare only this one; repeatable")
    parser.add_argument("--worst", metavar="N", help="utterances to list; default 10")
    parser.add_argument(
        "--max-drift", metavar="DELTA", help="exit 3 if wer is this far above the best run since the last accept"
    )
    add_settings(parser, SHARED)


def main(arguments: Namespace) -> int:
    options = dict(vars(arguments))
    result = compare(options.pop("dir"), **options)
    print(repr(result))
    return 0 if result.passed else GATE_FAILED
