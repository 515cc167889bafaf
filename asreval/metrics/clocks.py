"""Word times that are in another unit or on another clock would mislead, so they fail the run."""

import numpy as np

from asreval.metrics import tallies
from asreval.metrics.columns import sums_schema
from asreval.metrics.metric import Gathered, Measured, Metric, Report
from asreval.metrics.scored import Scored
from asreval.metrics.timed_rows import Spans
from asreval.support.arrays import Array
from asreval.support.errors import AsrevalError

_SUMS = ("checked_rows", "ref_unit_rows", "hyp_unit_rows", "ref_later_rows", "hyp_later_rows")
_SLOWEST_TOKEN_MS = 15_000  # no one speaks this slowly, so such times are not seconds
_SHIFT_MS = 3_000  # every edge of a row this far out, the same way, is another clock
_LONE_SHIFT_MS = 30_000  # the same for a row with one span
# The shares of a dataset's timed rows that must look wrong. Fewer are a recognizer's own mistakes.
_WRONG_UNIT_SHARE = 0.05
_WRONG_CLOCK_SHARE = 0.25
_NAMES = {"ref": "reference", "hyp": "hypothesis"}


class Clocks(Metric):
    sum_tables = {"clocks": sums_schema(("system", "dataset"), _SUMS)}

    @property
    def is_on(self) -> bool:
        return self.plan.timed

    def measure(self, scored: Scored) -> Measured:
        assert scored.timed
        return Measured(tables=[("clocks", tallies.by_keys(scored.labels.test_set, _odd_rows(scored.timed.spans)))])

    def report(self, gathered: Gathered) -> Report:
        for row in gathered.tables["clocks"].sort_by("system").to_pylist():
            if row["checked_rows"]:
                _check(row)
        return Report()


def _odd_rows(spans: Spans) -> dict[str, Array]:
    """Marks the rows whose times look to be in another unit or on another clock."""
    per_row = spans.per_row
    start, end = spans.edges["start"], spans.edges["end"]
    edges = per_row(start.counted) + per_row(end.counted)
    whole = start.counted & end.counted
    tokens = per_row(spans.size * whole)
    shift = np.where(np.diff(spans.row_offsets) > 1, _SHIFT_MS, _LONE_SHIFT_MS)[spans.row]
    times = {"ref": (start.ref, end.ref), "hyp": (start.hyp, end.hyp)}
    totals = {side: per_row(a * start.counted + b * end.counted) for side, (a, b) in times.items()}
    sums = {"checked_rows": edges > 0}
    for side, other, sign in (("ref", "hyp", -1), ("hyp", "ref", 1)):
        too_slow = per_row((times[side][1] - times[side][0]) * whole) > _SLOWEST_TOKEN_MS * tokens
        # Starts alone have no length to go by.
        thousandfold = (tokens == 0) & (np.abs(totals[side] / 1000 - totals[other]) < totals[other] / 2)
        sums[f"{side}_unit_rows"] = too_slow | thousandfold
        shifted = sum(per_row(edge.counted & (sign * edge.error > shift)) for edge in (start, end))
        sums[f"{side}_later_rows"] = (edges > 0) & (shifted == edges)
    return sums


def _check(row: dict) -> None:
    checked = row["checked_rows"]
    where = f"system {row['system']!r}" + (f", dataset {row['dataset']!r}" if row["dataset"] else "")
    wrong = [side for side in _NAMES if row[f"{side}_unit_rows"] >= _WRONG_UNIT_SHARE * checked]
    if wrong:
        raise AsrevalError(
            f"{where}: the {' and '.join(_NAMES[side] for side in wrong)} word times look like milliseconds, "
            f"not seconds, in {row[f'{wrong[0]}_unit_rows']} of {checked} rows. Give the unit with "
            f"{' '.join(f'--{side}-time-unit ms' for side in wrong)}, or use --ignore-times"
        )
    for later, earlier in (("ref", "hyp"), ("hyp", "ref")):
        if row[f"{later}_later_rows"] >= _WRONG_CLOCK_SHARE * checked:
            raise AsrevalError(
                f"{where}: the word times are on different clocks in {row[f'{later}_later_rows']} of {checked} "
                f"rows. The {_NAMES[later]} seems to count from the recording's start and the {_NAMES[earlier]} "
                f"from the utterance's. Name the column with each utterance's start in --{earlier}-offset COLUMN, "
                "or use --ignore-times"
            )
