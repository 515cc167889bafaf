import argparse
import os
import sys
import tempfile
from pathlib import Path

from benchmarks import features, inputs, targets, ways
from benchmarks.corpora import Corpora
from benchmarks.measure import Bench, peer, run

QUICK = (
    targets.english, targets.calls, targets.cold, targets.chinese, targets.raw, targets.timed, targets.text_files,
    targets.single, features.speakers, features.measures, features.languages,
)  # fmt: skip
SLOW = (
    targets.spark, targets.memory, targets.udf, features.options, features.commands, ways.cli, ways.python,
    ways.submit, ways.jvm, inputs.readers, inputs.shapes,
)  # fmt: skip
EVERY = {benchmark.__name__: benchmark for benchmark in QUICK + SLOW}


def parse() -> argparse.Namespace:
    listing = "\n".join(f"  {name:<11} {benchmark.__doc__}" for name, benchmark in EVERY.items())
    parser = argparse.ArgumentParser(
        "python -m benchmarks", epilog=f"benchmarks:\n{listing}", formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=f"default: those up to {QUICK[-1].__name__}")
    add("--all", action="store_true", help="also the slow ones")
    add("--only", metavar="REGEX", default="", help="just the lines whose titles match")
    add("--size", metavar="FACTOR", type=float, default=1, help="multiplies the size of every corpus")
    add("--repeats", metavar="N", type=int, default=5, help="of what takes under 8 s; 0 only makes the corpora")
    add("--data", type=Path, default=Path("../shared/data"), help="the real corpora; without them, text is generated")
    add("--folder", type=Path, default=Path("build/corpora"), help="where the corpora are kept once made")
    add("--manifest", type=Path, help="time this Parquet file, with ref and hyp, instead")
    add("--peer", choices=("usual_stack", "chinese_stack"), default="usual_stack", help="for --manifest")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(EVERY):
        parser.error(f"no benchmark {min(unknown)!r}")
    return arguments


def main() -> None:
    arguments = parse()
    # An installed package has its bytecode, and Spark's workers need this interpreter.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    bench = Bench(arguments.repeats, arguments.only)
    if manifest := arguments.manifest:
        bench.report(manifest.name, run(manifest), arguments.peer, peer(arguments.peer, manifest))
        return
    real = arguments.data.resolve() if arguments.data.is_dir() else None
    print(f"Text is {f'spliced from {real}' if real else 'generated'}.", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        corpora = Corpora(arguments.folder.resolve(), real, arguments.size, Path(scratch))
        for benchmark in [EVERY[name] for name in arguments.names] or QUICK + SLOW * arguments.all:
            benchmark(bench, corpora)


main()
