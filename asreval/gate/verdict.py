"""The outcome of a comparison: what changed, and whether the gate passed."""

import datetime
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import pyarrow as pa

from asreval.gate.comparisons import Comparison
from asreval.gate.measures import MAE
from asreval.gate.rules import Check, Gate, Rise, rises
from asreval.metrics.slicing import ALL, is_overall
from asreval.support.arrays import to_arrow
from asreval.tables.schemas import SCHEMAS

_MOST_SLICES = 5  # for each system
_SLICES = pa.schema(
    [
        *(SCHEMAS["comparisons"].field(name) for name in ("system", "slice", "value", "errors", "baseline_errors")),
        pa.field("share", pa.float64()),
    ]
)


@dataclass
class Verdict(Comparison):
    TABLES: ClassVar = ("comparisons", "measure_comparisons", "changes", "slices", "worst")

    baseline_run: str | None  # none within one run
    baseline_system: str | None  # where it was named
    baseline_of: Mapping[str, str]
    measure_comparisons: pa.Table
    gate: Gate
    checks: list[Check]  # none unless the gate is set
    notes: list[str]

    @property
    def failures(self) -> list[str]:
        return [check.failure for check in self.checks if check.failure]

    @property
    def passed(self) -> bool:
        return not self.failures

    @property
    def much_worse(self) -> list[Rise]:
        return self.gate.much_worse(self.charges)

    @property
    def slices(self) -> pa.Table:
        """The slices with the largest shares of each system's change in errors."""
        by_system: dict[str, list[dict[str, Any]]] = {}
        for row in self.comparisons.select([*_SLICES.names[:-1], "utterances"]).to_pylist():
            by_system.setdefault(row["system"], []).append(row)
        return pa.Table.from_pylist([row for rows in by_system.values() for row in _largest_shares(rows)], _SLICES)

    def record(self) -> pa.Table:
        """Its row of `verdicts`."""
        return verdict_record(
            self.gate, self.failures, baseline_run=self.baseline_run, baseline_system=self.baseline_system
        )


def verdict_record(gate: Gate, failures: Sequence[str], accepted: bool = False, **baseline: str | None) -> pa.Table:
    row = {"time": datetime.datetime.now(datetime.UTC), "passed": not failures, "accepted": accepted}
    lists = {"gate_by": gate.gate_by, "failures": failures}
    texts = {name: json.dumps(items, ensure_ascii=False) for name, items in lists.items()}
    return pa.Table.from_pylist([row | baseline | asdict(gate) | texts], SCHEMAS["verdicts"])


def _largest_shares(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    overall = next(row for row in rows if row["slice"] == ALL)
    if not (change := overall["errors"] - overall["baseline_errors"]):
        return []
    parts = [row for row in rows if row["utterances"] < overall["utterances"]]
    shares = [row | {"share": (row["errors"] - row["baseline_errors"]) / change} for row in parts]
    # A slice that holds most of the rows holds most of any change, and so explains nothing.
    telling = [row for row in shares if row["share"] > row["utterances"] / overall["utterances"]]
    return sorted(telling, key=lambda row: -row["share"])[:_MOST_SLICES]


def _overall_totals(totals: pa.Table) -> dict[str, dict[str, Any]]:
    return {row["system"]: row for row in totals.filter(to_arrow(is_overall(totals))).to_pylist()}


def judge(comparison: Comparison, gate: Gate, summary: pa.Table, systems: Iterable[str]) -> Iterator[Check]:
    """`systems` are those that were to be compared."""
    if not gate.is_set:
        return
    totals = _overall_totals(comparison.totals)
    tokens = dict(zip(summary["system"].to_pylist(), summary["ref_tokens"].to_pylist(), strict=True))
    timed = {rise.system for rise in rises(comparison.charges, MAE)}
    for system in systems:
        total = totals.get(system, {})
        is_enough = total.get("utterances") and 2 * total["ref_tokens"] >= tokens[system]
        too_little = f"{system}: under half of its reference tokens can be compared with the baseline's"
        yield Check(system, "enough to judge", None if is_enough else too_little)
        if gate.max_timing_regression is None:
            continue
        if untimeable := total.get("untimeable"):
            yield Check(system, "word times", f"{system}: the word times of {untimeable:,} rows cannot be compared")
        elif system not in timed:
            yield Check(system, "word times", f"{system}, overall: no word times to compare")
    yield from gate.checks(comparison.charges)


def row_notes(comparison: Comparison, summary: pa.Table, edited: str) -> Iterator[str]:
    """What became of the rows that could not be compared as they were. `edited` says so of differing references."""
    totals = _overall_totals(comparison.totals)
    for row in summary.select(["system", "utterances"]).to_pylist():
        if not (total := totals.get(row["system"])):
            continue
        system, paired = row["system"], total["paired"]
        if total["edited"]:
            yield f"{system}: the references changed in {total['edited']:,} of {paired:,} rows; {edited}."
        if total["absent"]:
            yield f"{system} lacks {total['absent']:,} of the baseline's rows; a gate counts them as all deletions."
        if new := row["utterances"] - (paired - total["absent"]):
            yield f"{system} has {new:,} rows that the baseline lacks or has for other speech; they are not compared."
        if total["untimeable"]:
            yield (
                f"{system}: the word times of {total['untimeable']:,} rows cannot be judged again, "
                "since the baseline had other reference times there, or none."
            )
