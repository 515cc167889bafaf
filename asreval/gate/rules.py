"""The gate's rules. None rests on a p-value, since damage in one place widens the spread and so would hide itself."""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.gate.measures import ERROR_RATES, MAE, UNTIMED, WER, Measure, Ratios
from asreval.metrics.columns import SLICE_KEY, sums_schema
from asreval.metrics.slicing import ALL
from asreval.support.arrays import Array

CHARGES = sums_schema((*SLICE_KEY, "measure"), (*Ratios._fields, "moved", "gained"))
MOST_UNTIMED = 0.001  # of the words may lose their times, whatever the timing limit
MUCH_WORSE = 0.02  # a rise of wer that is named even in a slice that is not gated
_CHANCE = 4  # with 3, equal systems fail too many nights over eight slices


class Check(NamedTuple):
    """One thing that a gate looked at."""

    system: str
    name: str
    failure: str | None = None


@dataclass(frozen=True)
class Gate:
    max_regression: float | None = None
    max_timing_regression: float | None = None
    max_drift: float | None = None
    gate_by: tuple[str, ...] = ()

    @classmethod
    def of_record(cls, row: Mapping[str, Any]) -> "Gate":
        """From a row of `verdicts`."""
        gate_by = tuple(json.loads(row["gate_by"]))
        return cls(row["max_regression"], row["max_timing_regression"], row["max_drift"], gate_by)

    @property
    def is_set(self) -> bool:
        return any(limit is not None for limit in (self.max_regression, self.max_timing_regression, self.max_drift))

    @property
    def slices(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(("dataset", "lang", *self.gate_by)))

    def checks(self, charges: pa.Table) -> Iterator[Check]:
        """The limits against the baseline."""
        if self.max_regression is not None:
            yield from self._checks(charges, dict.fromkeys(ERROR_RATES, self.max_regression), "the baseline's")
        if self.max_timing_regression is not None:
            yield from self._checks(charges, {MAE: self.max_timing_regression, UNTIMED: MOST_UNTIMED}, "the baseline's")

    def drift_checks(self, charges: pa.Table, best: str) -> Iterator[Check]:
        """The limit against the run called `best`."""
        assert self.max_drift is not None
        for check in self._checks(charges, dict.fromkeys(ERROR_RATES, self.max_drift), f"its best, in {best}"):
            yield check._replace(name=f"{check.name} drift from {best}")

    def _checks(self, charges: pa.Table, limits: Mapping[Measure, float], against: str) -> Iterator[Check]:
        for measure, limit in limits.items():
            for rise in rises(charges, measure):
                if rise.slice == ALL or rise.slice in self.slices:
                    failure = f"{rise.system}, {rise.place}: {rise.described(limit, against)}"
                    yield Check(rise.system, f"{rise.place}: {measure.name}", failure if rise.fails(limit) else None)

    def much_worse(self, charges: pa.Table) -> list["Rise"]:
        """The slices that are not gated and would have failed by far, the worst first."""
        limit = max(MUCH_WORSE, self.max_regression or 0)
        ungated = (rise for rise in rises(charges, WER) if rise.slice not in (ALL, *self.slices))
        return sorted((rise for rise in ungated if rise.fails(limit)), key=lambda rise: -rise.size)


def charges(measure: Measure, ratios: Ratios) -> dict[str, Array]:
    """Each row's share of `CHARGES`."""
    change = ratios.x - ratios.base_x + measure.loss * (ratios.base_y - ratios.y)
    gain = np.maximum(-change, 0)
    return ratios._asdict() | {"moved": np.abs(change), "gained": gain * np.minimum(gain, measure.leap)}


@dataclass(frozen=True)
class Rise:
    """How much worse a system is in one measure and slice."""

    system: str
    slice: str
    value: str
    measure: Measure
    x: int
    y: int
    base_x: int
    base_y: int
    moved: int  # what the rows that got worse added, plus what those that got better took off
    gained: int  # the sum of the squares of what each of the latter took off, one factor being at most a leap

    @property
    def place(self) -> str:
        return "overall" if self.slice == ALL else f"{self.slice} {self.value}"

    @property
    def lost(self) -> int:
        return max(self.base_y - self.y, 0)

    @property
    def plain(self) -> float:
        """Where the references are empty, each error counts whole."""
        y, base_y = max(self.y, 1), max(self.base_y, 1)
        return (self.x * base_y - self.base_x * y) / (y * base_y)

    @property
    def size(self) -> float:
        """With what the system lost counted as worse than the baseline's mean by `measure.loss`."""
        if not self.lost:
            return self.plain
        return max(self.plain, (self.plain * self.y + self.measure.loss * self.lost) / self.base_y)

    def fails(self, limit: float) -> bool:
        """A row that gets worse adds more to the rise than to what chance allows, and nothing to `gained`."""
        # Between equal systems, rows get worse as they get better, so the gains alone tell half of the variance.
        chance = _CHANCE * math.sqrt(max(self.measure.step * self.moved, 2 * self.gained))
        added = round(self.size * max(self.y, self.base_y, 1))
        return self.size > limit and (self.slice == ALL or added > chance)

    def described(self, limit: float, against: str) -> str:
        if self.measure == UNTIMED:
            return f"{self.size:.1%} more of the words lack times than in the baseline"
        name, digits = self.measure.name, 1 if self.measure == MAE else 4
        if self.plain > limit:
            return f"{name} is {self.plain:.{digits}f} above {against} (limit {limit:g})"
        return (
            f"{self.lost:,} fewer word edges are timed, which counts as {name} {self.size:.1f} higher (limit {limit:g})"
        )


def rises(charges: pa.Table, measure: Measure) -> Iterator[Rise]:
    """Less the slices that hold all of a system's rows, and so repeat its overall figure."""
    rows = charges.filter(pc.equal(charges["measure"], measure.name)).to_pylist()
    overall = {row["system"]: [row[name] for name in Ratios._fields] for row in rows if row["slice"] == ALL}
    for row in sorted(rows, key=lambda row: (row["system"], row["slice"] != ALL)):
        sums = [row[name] for name in Ratios._fields]
        has_baseline = row["base_y"] or not measure.loss
        if has_baseline and (row["slice"] == ALL or sums != overall[row["system"]]):
            yield Rise(**row | {"measure": measure})
