"""The command line."""

import os
import signal
import sys
from collections.abc import Sequence

from asreval import __version__
from asreval.cli.parser import Parser
from asreval.cli.process import Terminated, import_quickly, terminated_gently
from asreval.support.errors import AsrevalError, UsageError

# Each has a module in `asreval.cli` with `add_arguments` and `main`, imported only when it is used.
COMMANDS = {
    "run": "score manifests and write the tables",
    "show": "print the alignments of the worst utterances, or of one",
    "report": "print a run's summary, or write it as an HTML report",
    "compare": "compare a run with an earlier one, and gate on regressions",
    "accept": "make a run the baseline, though it failed a gate",
    "publish": "load the report tables into PostgreSQL",
    "normalize": "print the tokens that are scored for a text",
    "check": "find where references break the annotation rules",
    "convert": "write any input format as a Parquet manifest",
}
_FAILED, _BAD_USAGE, _KILLED = 1, 2, 128  # the last is added to the signal's number


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    parser = Parser("asreval", description="Score speech recognition: CER, WER, SER and word times.")
    parser.add_argument("--version", action="version", version=f"asreval {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    parsers = {name: commands.add_parser(name, help=text, description=text) for name, text in COMMANDS.items()}
    if not arguments or arguments[0] not in COMMANDS:
        parser.parse_args(arguments[:1])
        parser.error("the command comes first")
    try:
        with terminated_gently():
            return _run(arguments[0], parsers[arguments[0]], arguments[1:])
    except BrokenPipeError:  # as when piped into `head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _FAILED
    except (AsrevalError, OSError) as error:
        from asreval.support.storage import without_credentials
        from asreval.views.terminal.text import printable

        print(f"asreval: {printable(' '.join(without_credentials(str(error)).splitlines()))}", file=sys.stderr)
        return _BAD_USAGE if isinstance(error, UsageError) else _FAILED
    except KeyboardInterrupt as stop:
        cause = signal.SIGTERM if isinstance(stop, Terminated) else signal.SIGINT
        print(f"asreval: stopped by {cause.name} before it had finished", file=sys.stderr)
        return _KILLED + cause


def _run(name: str, parser: Parser, arguments: list[str]) -> int:
    command = import_quickly(f"asreval.cli.{name}")
    command.add_arguments(parser)
    # Inputs may stand between the options, but that way of parsing mishandles `--`.
    parse = parser.parse_args if "--" in arguments else parser.parse_intermixed_args
    status = command.main(parse(arguments))
    sys.stdout.flush()
    return status
