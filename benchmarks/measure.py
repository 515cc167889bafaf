"""Timing a process or a call, and printing one line of results."""

import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

OUT = "{out}"  # in a command, stands for a fresh folder
_LONG_SECONDS = 8  # anything slower is run once
_SAMPLE_SECONDS = 1.0


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    megabytes: float = 0  # the peak over the process and its children, with shared pages counted once


Attempt = Callable[[], Cost]


def _memory(pid: int) -> float:
    total = 0
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        for member in (process, *process.children(recursive=True)):
            total += member.memory_full_info().pss
    return total / 1e6


def _once(command: list[str], watch_memory: bool) -> Cost:
    with tempfile.TemporaryDirectory() as folder, open(Path(folder, "log"), "w+") as log:
        started, peak = time.perf_counter(), 0.0
        process = subprocess.Popen([part.replace(OUT, f"{folder}/out") for part in command], stdout=log, stderr=log)
        while watch_memory and process.poll() is None:
            peak = max(peak, _memory(process.pid))
            with suppress(subprocess.TimeoutExpired):  # looking costs time too, so it slows as the run goes on
                process.wait(min(0.02 + (time.perf_counter() - started) / 10, _SAMPLE_SECONDS))
        status = process.wait()
        seconds = time.perf_counter() - started
        log.seek(0)
        if status and not (status == 1 and "check" in command):
            raise SystemExit(f"{' '.join(command)} failed:\n{log.read()[-2000:]}")
    return Cost(seconds, peak)


def process(*command: object, watch_memory: bool = False) -> Attempt:
    return lambda: _once(list(map(str, command)), watch_memory)


def program(name: str) -> str:
    return shutil.which(name, path=Path(sys.executable).parent) or name


def asreval(*arguments: object, watch_memory: bool = False) -> Attempt:
    return process(program("asreval"), *arguments, watch_memory=watch_memory)


def run(*arguments: object, engine: str = "local", watch_memory: bool = False) -> Attempt:
    """A whole process, tables written."""
    return asreval("run", *arguments, "--engine", engine, "--out", OUT, watch_memory=watch_memory)


def peer(name: str, *inputs: Path) -> Attempt:
    return process(sys.executable, "-m", "benchmarks.peers", name, *inputs, OUT)


def call(function: Callable[[], object]) -> Attempt:
    def attempt() -> Cost:
        started = time.perf_counter()
        function()
        return Cost(time.perf_counter() - started)

    return attempt


@dataclass(frozen=True)
class Bench:
    repeats: int
    only: str = ""  # a regular expression for the lines to run

    def wants(self, work: str) -> bool:
        return re.search(self.only, work) is not None

    def report(
        self, work: str, ours: Attempt, against: str = "", theirs: Attempt | None = None, target: str = ""
    ) -> None:
        if not (self.repeats and self.wants(work)):
            return
        own, *others = self._medians([ours, theirs] if theirs else [ours])
        line = f"{work:<50} {own.seconds:8.2f} s" + (f" {own.megabytes:6.0f} MB" if own.megabytes else "")
        for other in others:
            ratio = other.seconds / own.seconds
            verdict = f"{ratio:.1f}x faster" if ratio >= 1 else f"{1 / ratio:.2f}x the time"
            line += f" | {against:<28} {other.seconds:8.2f} s | {verdict}"
        print(line + (f" (target: {target})" if target else ""), flush=True)

    def _medians(self, attempts: list[Attempt]) -> list[Cost]:
        """They take turns, so that a slow spell of the machine falls on all of them."""
        costs = [[attempt()] for attempt in attempts]
        for _ in range(self.repeats - 1):
            for attempt, own in zip(attempts, costs, strict=True):
                if own[0].seconds <= _LONG_SECONDS:
                    own.append(attempt())
        return [sorted(own)[len(own) // 2] for own in costs]
