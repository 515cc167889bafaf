"""Which earlier runs a run is held against, by the verdicts that they got."""

from typing import Any

from asreval.gate.rules import Gate
from asreval.gate.verdict import verdict_record
from asreval.support.errors import AsrevalError
from asreval.tables.store import Run, list_runs, open_run

PREVIOUS = "previous"


def stored_verdicts(run: Run) -> list[dict[str, Any]]:
    """Its rows of `verdicts`, the oldest first."""
    return run.read("verdicts").sort_by("time").to_pylist()


def accept(run: Run) -> None:
    run.append("verdicts", verdict_record(Gate(), [], accepted=True))


def baseline_run(run: Run, wanted: str) -> Run:
    """The run with the id `wanted`, or the latest earlier one that failed no gate or was accepted since."""
    if wanted != PREVIOUS:
        return open_run(run.out, wanted)
    earlier = _earlier(run)
    if not earlier:
        raise AsrevalError(f"{run.out} has no run before {run.run_id!r} to compare it with")
    for other in earlier:
        if _stands(stored_verdicts(other)):
            return other
    raise AsrevalError(
        f"every run before {run.run_id!r} failed a gate; make one the baseline with: "
        f"asreval accept {run.out} --run-id {earlier[0].run_id}"
    )


def passing_since_accept(run: Run) -> list[Run]:
    """The earlier runs that could be its baseline, from the latest back to the last one that was accepted."""
    passing = []
    for other in _earlier(run):
        verdicts = stored_verdicts(other)
        if _stands(verdicts):
            passing.append(other)
            if any(verdict["accepted"] for verdict in verdicts):
                break
    return passing


def _earlier(run: Run) -> list[Run]:
    """The latest first. They go by the day that they stand for, so a backfill is compared with the day before it."""

    def order(other: Run) -> tuple:
        return other.record["date"], other.record["time"]

    return sorted((other for other in list_runs(run.out) if order(other) < order(run)), key=order, reverse=True)


def _stands(verdicts: list[dict[str, Any]]) -> bool:
    """A job that is retried after an accept finds the same failures again, and those stay accepted."""
    failed: set[str] = set()
    accepted: set[str] = set()
    for verdict in verdicts:
        if verdict["accepted"]:
            accepted |= failed
        elif not verdict["passed"]:
            failed.add(verdict["failures"])
    return failed <= accepted
