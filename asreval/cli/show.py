import os
import shutil
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence

from asreval.align.explaining import normalize_texts
from asreval.cli.arguments import add_run_choice
from asreval.support.errors import AsrevalError, UsageError
from asreval.support.storage import locate
from asreval.tables.store import Run, open_run
from asreval.text.profiles import Profile, load_profile
from asreval.views.alignment import stacks
from asreval.views.finding import ALIGNMENT_COLUMNS, Finder
from asreval.views.selection import FLAG_COLUMNS, RowFilter
from asreval.views.terminal.alignment import Display

_EXCERPT_TOKENS = 120  # of a long row in a list; one that is asked for by id is shown whole
_NAMES_SHOWN = 20


def add_arguments(parser: ArgumentParser) -> None:
    add_run_choice(parser)
    add = parser.add_argument
    add("utt_id", nargs="?", metavar="UTT_ID", help="default: the worst utterances")
    add("--system", action="append", default=[], metavar="NAME", help="only this system; repeatable")
    add("--slice", action="append", default=[], metavar="COLUMN=VALUE", help="only this slice; repeatable")
    add("--token", action="append", default=[], metavar="TEXT", help="only rows with this on either side")
    add("--flag", action="append", default=[], choices=FLAG_COLUMNS, help="only rows with this flag")
    add("--sort", default="errors", choices=("errors", "wer", "mae_ms"), help="worst by; default errors")
    add("-n", "--limit", type=int, default=10, metavar="N", help="how many utterances; default 10")
    add("--plain", action="store_true", help="the ref:/res: form, with no colour and no padding")
    add("--break-at", default="ref", choices=("ref", "hyp"), help="whose sentence ends break long rows")
    add("--width", type=int, metavar="N", help="of a line; default: the terminal's")


def main(arguments: Namespace) -> int:
    for name in ("limit", "width"):
        if (value := getattr(arguments, name)) is not None and value < 1:
            raise UsageError(f"--{name} must be at least 1")
    run = open_run(locate(arguments.dir), arguments.run_id)
    profile = load_profile(run.settings["profile"])
    systems = run.read("summary", ["system"])["system"].to_pylist()
    for system in arguments.system:
        _require("system", system, systems, run)
    selection = RowFilter(
        tuple(dict.fromkeys(arguments.system)),
        tuple(_slice(text, run) for text in arguments.slice),
        tuple(arguments.flag),
        tuple(_phrase(text, profile) for text in arguments.token),
    )
    finder, by_id = Finder(run, selection.systems or systems), arguments.utt_id is not None
    if by_id:
        places = list(finder.places([arguments.utt_id], selection).values())
        if not places:
            among = " that passes the filters" if selection.columns else ""
            raise AsrevalError(f"the run {run.run_id!r} scored no utterance {arguments.utt_id!r}{among}")
    else:
        places = finder.locate(finder.worst(selection, arguments.sort, arguments.limit))
        if not places:
            print("No utterance matches.", file=sys.stderr)
    display = Display(
        profile,
        arguments.width or shutil.get_terminal_size((100, 0)).columns,
        arguments.plain,
        sys.stdout.isatty() and not arguments.plain and not os.environ.get("NO_COLOR"),
        arguments.break_at,
    )
    # One row that was asked for by name needs no introduction.
    is_bare = arguments.plain and by_id and sum(map(len, places)) == 1
    utterances = finder.read(places, [*ALIGNMENT_COLUMNS, arguments.break_at])
    shown = (stack for rows in utterances for stack in stacks(rows, None if by_id else _EXCERPT_TOKENS))
    for number, stack in enumerate(shown):
        heading = [] if is_bare else display.heading(stack)
        print(*[""] * bool(number), *heading, *display.alignment(stack), sep="\n")
    return 0


def _require(kind: str, name: str, known: Iterable[str], run: Run) -> None:
    names: Sequence[str] = list(dict.fromkeys(known))
    if name not in names:
        listed = ", ".join(names[:_NAMES_SHOWN]) + ", ..." * (len(names) > _NAMES_SHOWN)
        raise AsrevalError(f"the run {run.run_id!r} has no {kind} {name!r}; it has {listed}")


def _slice(text: str, run: Run) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise UsageError(f"--slice takes COLUMN=VALUE, not {text!r}")
    settings, cluster = run.settings, run.record["cluster_by"]
    sliced = ["lang", "dataset", *(name for crossed in settings["by"] for name in crossed), *settings["bins"]]
    _require("slice column", name, sliced + [cluster] * (cluster != "utt_id"), run)
    return name if name in sliced else "cluster", value


def _phrase(text: str, profile: Profile) -> str:
    """A filler has no tokens by itself, though a loop of them is kept."""
    if not text.strip():
        raise UsageError("--token needs some text")
    return " ".join(normalize_texts([text], profile, None)[0] or text.lower().split())
