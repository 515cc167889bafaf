"""Each feature through each way in, at one size and at ten times that."""

import json
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.corpora import CLUSTER_ROWS, Corpora
from benchmarks.measure import OUT, Attempt, Bench, asreval, process, program

_ROWS = 100_000
_JOB = Path(__file__).parents[1] / "jobs" / "evaluate.py"
_IN_PYTHON = (
    "import asreval, json, sys; getattr(asreval, sys.argv[1])(*json.loads(sys.argv[2]), **json.loads(sys.argv[3]))"
)
_ON_LOOPBACK = ("spark.ui.enabled=false", "spark.driver.bindAddress=127.0.0.1", "spark.driver.host=127.0.0.1")


class Job(NamedTuple):
    """What is asked for, whichever way it goes in."""

    command: str
    inputs: list[Path]
    options: dict[str, Any]

    def arguments(self) -> list[object]:
        flags = [
            f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
            for name, value in self.options.items()
        ]
        return [*self.inputs, *flags]


def _run(*inputs: Path, **options: object) -> Job:
    return Job("run", list(inputs), {**options, "out": OUT})


@cache
def nights(corpora: Corpora, rows: int, first_profile: str = "standard") -> Path:
    """A folder with two runs. Where their profiles differ, `compare` scores the first again."""
    out = corpora.scratch / f"nights-{rows}-{first_profile}"
    asreval("run", corpora.english(rows), "--engine=local", f"--out={out}", f"--profile={first_profile}")()
    asreval("run", corpora.changed(rows), "--engine=local", f"--out={out}")()
    return out


def _features(corpora: Corpora) -> dict[str, Callable[[int], Job]]:
    def meetings(rows: int) -> Job:
        ref, hyp = corpora.meetings(rows)
        return _run(ref=ref, hyp=hyp, speakers=True)

    return {
        "plain": lambda rows: _run(corpora.english(rows)),
        "JSONL": lambda rows: _run(corpora.jsonl(rows)),
        "joined": lambda rows: _run(ref=corpora.english(rows), hyp=corpora.changed(rows)),
        "word times": lambda rows: _run(corpora.timed(rows)),
        "Chinese": lambda rows: _run(corpora.chinese(rows)),
        "ten languages": lambda rows: _run(corpora.languages(rows)),
        "entities": lambda rows: _run(corpora.english(rows), measure="entities"),
        "formatting": lambda rows: _run(corpora.english(rows), measure="formatting"),
        "speakers": meetings,
        "compare": lambda rows: Job("compare", [nights(corpora, rows)], {}),
        "compare, scoring again": lambda rows: Job("compare", [nights(corpora, rows, "verbatim")], {}),
    }


def _each_feature(bench: Bench, corpora: Corpora, way: str, attempt: Callable[[Job], Attempt]) -> None:
    rows = corpora.scaled(_ROWS)
    for name, job in _features(corpora).items():
        if bench.wants(work := f"{way}: {name}, {rows:,} rows"):
            bench.report(work, attempt(job(rows)), "a tenth", attempt(job(rows // 10)), "at most 12x the time")


def cli(bench: Bench, corpora: Corpora) -> None:
    """each feature through the command line"""
    _each_feature(bench, corpora, "command", lambda job: asreval(job.command, *job.arguments(), "--engine=local"))


def python(bench: Bench, corpora: Corpora) -> None:
    """each feature through a Python program"""

    def attempt(job: Job) -> Attempt:
        given = (json.dumps(part, default=str) for part in (job.inputs, job.options | {"engine": "local"}))
        return process(sys.executable, "-c", _IN_PYTHON, "evaluate" if job.command == "run" else job.command, *given)

    _each_feature(bench, corpora, "Python", attempt)


def _submitted(*arguments: object, settings: tuple[str, ...] = ()) -> Attempt:
    """With spark-submit's default heap of 1 GB, to show that memory need not grow."""
    flags = [part for setting in _ON_LOOPBACK + settings for part in ("--conf", setting)]
    return process(program("spark-submit"), "--master", "local[*]", *flags, _JOB, *arguments, watch_memory=True)


def submit(bench: Bench, corpora: Corpora) -> None:
    """each feature through spark-submit"""
    _each_feature(
        bench,
        corpora,
        "spark-submit",
        lambda job: _submitted(*["compare"] * (job.command == "compare"), *job.arguments()),
    )


def jvm(bench: Bench, corpora: Corpora) -> None:
    """Spark through the JVM's reader and writer, as on an object store, against the workers' own"""
    path = corpora.english(rows := corpora.scaled(CLUSTER_ROWS))
    # Hadoop shows the local disk under another scheme, which Arrow cannot open.
    store, mount = "viewfs://store/disk", f"spark.hadoop.fs.viewfs.mounttable.store.link./disk=file://{os.sep}"
    through_jvm = _submitted(f"{store}{path}", f"--out={store}{OUT}", settings=(mount,))
    bench.report(f"{rows:,} sentences through the JVM", through_jvm, "as local files", _submitted(path, f"--out={OUT}"))
