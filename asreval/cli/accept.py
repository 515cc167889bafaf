import sys
from argparse import ArgumentParser, Namespace

from asreval.cli.arguments import add_run_choice
from asreval.gate.history import accept
from asreval.support.storage import locate
from asreval.tables.store import open_run


def add_arguments(parser: ArgumentParser) -> None:
    add_run_choice(parser)


def main(arguments: Namespace) -> int:
    run = open_run(locate(arguments.dir), arguments.run_id)
    accept(run)
    print(f"Accepted {run.run_id}: later runs are compared with it, and drift counts from it", file=sys.stderr)
    return 0
