import os
import shutil
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator, Sequence

from asreval.cli.arguments import add_run_choice
from asreval.support.errors import AsrevalError, UsageError
from asreval.support.storage import locate
from asreval.tables.store import Run, open_run
from asreval.text.profiles import Profile, load_profile
from asreval.views.against import Against
from asreval.views.facts import FLAG_COLUMNS
from asreval.views.finding import Finder
from asreval.views.query import Query
from asreval.views.selection import phrase_of
from asreval.views.terminal.alignment import Display
from asreval.views.terminal.listing import MOST_RANKED, Listing, Paragraph
from asreval.views.terminal.text import printable

_NAMES_SHOWN = 20
_SPEAKER_SORTS = ("cp_errors", "tcp_errors", "speaker_errors")


def add_arguments(parser: ArgumentParser) -> None:
    add_run_choice(parser)
    parser.add_argument(
        "id", nargs="?", metavar="ID", help="an utterance or a recording; default: the worst utterances"
    )
    add = parser.add_argument_group("which rows").add_argument
    add("--system", action="append", default=[], metavar="NAME", help="only this system; repeatable")
    add("--slice", action="append", default=[], metavar="COLUMN=VALUE", help="only this slice; repeatable")
    add("--token", action="append", default=[], metavar="TEXT", help="only rows with this on either side")
    add("--flag", action="append", default=[], choices=FLAG_COLUMNS, help="only rows with this flag")
    add("-n", "--limit", type=int, default=10, metavar="N", help="how many; default 10")
    add = parser.add_argument_group("in what order").add_argument
    add("--sort", choices=("errors", "wer", "mae_ms", *_SPEAKER_SORTS), help="worst by; default errors")
    add("--against", metavar="RUN", help="an id, or previous: the rows that got worse, with that run's lines")
    add("--entity", metavar="LABEL", help="the rows with the most errors in such entities")
    add("--check-references", action="store_true", help="the rows on which all systems agree against the reference")
    add("--recordings", action="store_true", help="the recordings with the most cp_errors, and their speakers")
    add = parser.add_argument_group("how they look").add_argument
    add("--plain", action="store_true", help="the ref:/res: form, with no colour and no padding")
    add("--break-at", default="ref", choices=("ref", "hyp"), help="whose sentence ends break long rows")
    add("--width", type=int, metavar="N", help="of a line; default: the terminal's")


def main(arguments: Namespace) -> int:
    run = open_run(locate(arguments.dir), arguments.run_id)
    _check(arguments, run)
    profile = load_profile(run.settings["profile"])
    query = _query(arguments, run, profile)
    display = Display(
        profile,
        arguments.width or shutil.get_terminal_size((100, 0)).columns,
        arguments.plain,
        sys.stdout.isatty() and not arguments.plain and not os.environ.get("NO_COLOR"),
        arguments.break_at,
    )
    is_empty = True
    for paragraph in _paragraphs(arguments, Listing(query, display)):
        print(*[""] * (not is_empty), *paragraph, sep="\n")
        is_empty = False
    if is_empty:
        print("No utterance matches.", file=sys.stderr)
    return 0


def _paragraphs(arguments: Namespace, listing: Listing) -> Iterator[Paragraph]:
    if arguments.against:
        run = listing.query.finder.run
        listing.against = Against.of(run, arguments.against, arguments.system)
        print(printable(f"{run.run_id} against {listing.against.baseline.run_id}"), file=sys.stderr)
    if arguments.id is not None:
        return listing.named(arguments.id)
    if listing.against:
        return listing.changes(listing.against.verdict(MOST_RANKED).worst.to_pylist())
    if arguments.entity:
        return listing.entities(arguments.entity)
    if arguments.check_references:
        return listing.references_to_check()
    return listing.recordings() if arguments.recordings else listing.worst()


def _check(arguments: Namespace, run: Run) -> None:
    for name in ("limit", "width"):
        if (value := getattr(arguments, name)) is not None and value < 1:
            raise UsageError(f"--{name} must be at least 1")
    orders = [
        name for name in ("sort", "against", "entity", "check_references", "recordings") if getattr(arguments, name)
    ]
    if len(orders) > 1:
        first, second = (name.replace("_", "-") for name in orders[:2])
        raise UsageError(f"--{first} and --{second} each set the order; choose one")
    if (arguments.recordings or arguments.sort in _SPEAKER_SORTS) and not run.settings.get("speakers"):
        raise AsrevalError(f"the run {run.run_id!r} did not judge speakers; score it with --speakers")
    if arguments.entity:
        if "entities" not in run.settings.get("measure", ()):
            raise AsrevalError(f"the run {run.run_id!r} has no entities; score it with --measure entities")
        _require("entity label", arguments.entity, run.read("entities", ["label"])["label"].to_pylist(), run)


def _query(arguments: Namespace, run: Run, profile: Profile) -> Query:
    for system in arguments.system:
        _require("system", system, run.systems, run)
    if not all(text.strip() for text in arguments.token):
        raise UsageError("--token needs some text")
    return Query(
        Finder(run, list(dict.fromkeys(arguments.system)) or run.systems),
        arguments.limit,
        arguments.sort or "errors",
        [_slice(text, run) for text in arguments.slice],
        arguments.flag,
        [phrase_of(text, profile) for text in arguments.token],
    )


def _require(kind: str, name: str, known: Iterable[str], run: Run) -> None:
    names: Sequence[str] = list(dict.fromkeys(known))
    if name not in names:
        listed = ", ".join(names[:_NAMES_SHOWN]) + ", ..." * (len(names) > _NAMES_SHOWN)
        raise AsrevalError(f"the run {run.run_id!r} has no {kind} {name!r}; it has {listed or 'none'}")


def _slice(text: str, run: Run) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise UsageError(f"--slice takes COLUMN=VALUE, not {text!r}")
    settings, cluster = run.settings, run.record["cluster_by"]
    sliced = ["lang", "dataset", *(name for crossed in settings["by"] for name in crossed), *settings["bins"]]
    _require("slice column", name, sliced + [cluster] * (cluster != "utt_id"), run)
    return name if name in sliced else "cluster", value
