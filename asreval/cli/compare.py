from argparse import ArgumentParser, Namespace

from asreval.cli.arguments import GATE_FAILED, add_run_choice, add_settings
from asreval.gate.comparisons import BASE, Gate
from asreval.gate.nights import PREVIOUS, baseline_run, compare_runs
from asreval.run.settings import load_settings
from asreval.support.storage import locate
from asreval.tables.store import open_run
from asreval.views.terminal import text as terminal
from asreval.views.terminal.summary import comparison_section, gate_text

_LIMITS = ("max_regression", "max_timing_regression")


def add_arguments(parser: ArgumentParser) -> None:
    add_run_choice(parser)
    parser.add_argument("--baseline-run", metavar=f"ID|{PREVIOUS}", default=PREVIOUS, help=f"default: {PREVIOUS}")
    parser.add_argument("--baseline", metavar="SYSTEM", help="the baseline run's system; default: the same name")
    parser.add_argument("--system", action="append", default=[], help="compare only this one; repeatable")
    parser.add_argument("--worst", metavar="N", type=int, default=10, help="utterances to list; default 10")
    add_settings(parser, _LIMITS)


def main(arguments: Namespace) -> int:
    limits = load_settings({name: getattr(arguments, name) for name in _LIMITS})
    gate = Gate(limits.max_regression, limits.max_timing_regression)
    run = open_run(locate(arguments.dir), arguments.run_id)
    baseline = baseline_run(run, arguments.baseline_run)
    result = compare_runs(run, baseline, gate, arguments.system, arguments.baseline, max(arguments.worst, 0))
    print(f"{run.run_id} against {baseline.run_id}\n\n{comparison_section(result.comparisons).text()}")
    if len(result.worst):
        rows = [
            [
                row["system"],
                "/".join(filter(None, (row["dataset"], row["utt_id"]))),
                str(row["ref_tokens"]),
                f"{row[BASE + 'errors']} to {row['errors']}",
            ]
            for row in result.worst.to_pylist()
        ]
        print("\nGot worst (`asreval show DIR UTT_ID` prints the alignment):")
        print(terminal.table(["system", "utterance", "tokens", "errors"], rows, 2))
    if result.notes:
        print("\n" + "\n".join(map(terminal.printable, result.notes)))
    if gate.is_set:
        print("\n" + gate_text(result.failures))
    return GATE_FAILED if result.failures else 0
