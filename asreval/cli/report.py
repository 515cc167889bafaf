import sys
from argparse import ArgumentParser, Namespace

from asreval.cli.arguments import add_run_choice
from asreval.support.errors import UsageError
from asreval.support.storage import locate
from asreval.tables.store import Run, open_run
from asreval.views.against import Against
from asreval.views.recorded import Recorded
from asreval.views.terminal.summary import SUMMARY_TABLES, summary_text
from asreval.views.terminal.text import printable
from asreval.views.verdict import verdict_text

_WORST_LISTED = 10


def add_arguments(parser: ArgumentParser) -> None:
    add_run_choice(parser)
    add = parser.add_argument
    add("--html", metavar="FILE", help="write a self-contained report there")
    add("--against", metavar="RUN", help="an id, or previous: open with the verdict and what changed since that run")
    add("--audio-root", metavar="DIR|URL", help="where relative audio paths start; default: the manifest's folder")


def main(arguments: Namespace) -> int:
    if arguments.audio_root and arguments.html is None:
        raise UsageError("--audio-root needs --html")
    run = open_run(locate(arguments.dir), arguments.run_id)
    against = Against.of(run, arguments.against) if arguments.against else None
    if arguments.html is not None:
        _write_html(run, against, arguments)
        return 0
    if against:
        print(verdict_text(against.verdict(_WORST_LISTED)), end="\n\n")
    elif recorded := Recorded.of(run):
        print(*map(printable, recorded.lines), sep="\n", end="\n\n")
    print(summary_text({name: run.read(name) for name in SUMMARY_TABLES}, in_full=True))
    return 0


def _write_html(run: Run, against: Against | None, arguments: Namespace) -> None:
    from asreval.views.html.audio import AudioFiles
    from asreval.views.html.report import report_html

    page = locate(arguments.html)
    page.write_bytes(report_html(run, AudioFiles(run, page, arguments.audio_root), against).encode())
    print(printable(f"Wrote the report of {run.run_id} to {page}"), file=sys.stderr)
