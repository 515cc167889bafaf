import sys
from argparse import ArgumentParser, Namespace

from asreval.cli.arguments import GATE_FAILED, add_settings, settings_from
from asreval.run.pipeline import run
from asreval.support.storage import without_credentials

GROUPS = {
    "what to score": "manifests ref hyp metadata dataset",
    "reading it": "column format encoding tier max_rejects",
    "what counts as an error": "profile lang",
    "what else to measure": "by bins cluster_by keywords measure speakers collar",
    "word times": "tolerance_ms ref_time_unit hyp_time_unit ref_offset hyp_offset ignore_times",
    "comparing systems": "baseline max_regression max_timing_regression gate_by json markdown junit",
    "what to write": "out run_id overwrite date label word_table max_confusions",
    "where to work": "engine master",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s MANIFEST... [options]\n       %(prog)s --ref PATH --hyp [NAME=]PATH... [options]"
    parser.add_argument("--config", metavar="FILE", help="TOML with the same settings; flags win")
    for title, names in GROUPS.items():
        add_settings(parser.add_argument_group(title), names.split())


def main(arguments: Namespace) -> int:
    settings = settings_from(arguments)
    results = run(settings)
    if results.verdict:
        from asreval.views.verdict import verdict_ending

        if ending := verdict_ending(results.verdict):
            print(ending, end="\n\n")
    print(repr(results))
    if settings.out:
        print(f"Wrote {results.run_id} to {without_credentials(settings.out)}", file=sys.stderr)
    return GATE_FAILED if results.regressions else 0
