"""The command line."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType

from asreval import __version__
from asreval.cli.parser import Parser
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
        with _terminated_gently():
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
        cause = signal.SIGTERM if isinstance(stop, _Terminated) else signal.SIGINT
        print(f"asreval: stopped by {cause.name} before it had finished", file=sys.stderr)
        return _KILLED + cause


def _run(name: str, parser: Parser, arguments: list[str]) -> int:
    command = _import_quickly(f"asreval.cli.{name}")
    command.add_arguments(parser)
    # Inputs may stand between the options, but that way of parsing mishandles `--`.
    parse = parser.parse_args if "--" in arguments else parser.parse_intermixed_args
    status = command.main(parse(arguments))
    sys.stdout.flush()
    return status


class _Terminated(KeyboardInterrupt):
    """A scheduler's SIGTERM unwinds a run as Ctrl-C does, so that its workers and staged files go."""


@contextmanager
def _terminated_gently() -> Iterator[None]:
    def terminate(number: int, frame: object) -> None:
        raise _Terminated

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, terminate)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before or signal.SIG_DFL)


def _import_quickly(name: str) -> ModuleType:
    if "numpy" in sys.modules:  # this process is someone else's
        return import_module(name)
    # BLAS threads take time to start, and the collector to walk new modules. Neither has work here.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Arrow's own allocator keeps handing memory back, and the system is slow to hand it out again.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    os.environ.setdefault("PYPINYIN_NO_PHRASES", "1")  # only single characters are looked up
    gc.disable()
    _keep_pandas_out()
    module = import_module(name)
    gc.freeze()
    gc.set_threshold(100_000)
    gc.enable()
    return module


def _keep_pandas_out() -> None:
    """Arrow imports pandas to see whether a value is a Series, which takes longer than scoring a test set.

    No command passes it one, so it is shown once that there is no pandas. Spark can still import it later.
    """
    import pyarrow

    sys.meta_path.insert(0, _NoPandas)
    try:
        pyarrow.scalar(0)
    finally:
        sys.meta_path.remove(_NoPandas)


class _NoPandas:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if name == "pandas":
            raise ImportError(name)
