import argparse
import os
import sys
from pathlib import Path

from benchmarks import features, targets
from benchmarks.measure import peer, report, run

QUICK = (targets.english, targets.chinese, targets.raw, targets.calls, targets.cold, targets.timed, targets.single)
SLOW = (targets.spark, targets.sizes, features.options, features.readers, features.shapes, features.commands)


def main() -> None:
    every = {benchmark.__name__: benchmark for benchmark in QUICK + SLOW}
    parser = argparse.ArgumentParser("python -m benchmarks")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(every))
    parser.add_argument("--all", action="store_true", help="also Spark, readers, commands and awkward shapes")
    parser.add_argument("--manifest", type=Path, help="time this Parquet file, with ref and hyp, instead")
    parser.add_argument("--peer", choices=("usual_stack", "chinese_stack"), default="usual_stack")
    parser.add_argument("--folder", type=Path, default=Path("build/corpora"), help="where corpora are kept")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(every):
        parser.error(f"no benchmark {min(unknown)!r}")
    # An installed package has its bytecode, and Spark's workers need this interpreter.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    if manifest := arguments.manifest:
        report(manifest.name, run(manifest), arguments.peer, peer(arguments.peer, manifest))
        return
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for benchmark in [every[name] for name in arguments.names] or QUICK + SLOW * arguments.all:
        benchmark(arguments.folder.resolve())


main()
