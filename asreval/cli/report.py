import sys
from argparse import ArgumentParser, Namespace

import pyarrow as pa

from asreval.cli.arguments import add_run_choice
from asreval.support.storage import locate
from asreval.tables.store import Run, list_runs, open_run
from asreval.views.html.report_tables import overall_comparisons
from asreval.views.terminal.summary import summary_text

_MOST_SLICES_READ = 10_000  # the summary lists far fewer, and only counts them beyond that


def add_arguments(parser: ArgumentParser) -> None:
    add_run_choice(parser)
    parser.add_argument("--html", metavar="FILE", help="write a self-contained report there")


def main(arguments: Namespace) -> int:
    out = locate(arguments.dir)
    if arguments.html is None:
        print(summary_text(_summary_tables(open_run(out, arguments.run_id))))
        return 0
    from asreval.views.html.report import report_html

    runs, target = list_runs(out), locate(arguments.html)
    run = runs[-1] if arguments.run_id is None else open_run(out, arguments.run_id)
    target.write_bytes(report_html(run, runs).encode())
    print(f"Wrote the report of {run.run_id} to {target}", file=sys.stderr)
    return 0


def _summary_tables(run: Run) -> dict[str, pa.Table]:
    tables = {name: run.read(name) for name in ("runs", "summary")}
    slices = run.read("slices", ["utterances"])
    if len(slices) > _MOST_SLICES_READ:
        return tables | {"slices": slices, "comparisons": overall_comparisons(run)}
    return tables | {name: run.read(name) for name in ("slices", "comparisons")}
