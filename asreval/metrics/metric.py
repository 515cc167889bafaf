"""What a metric is. It measures rows as whole numbers that add, and derives its figures from their sums."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import pyarrow as pa

from asreval.metrics.columns import Columns, Sums
from asreval.metrics.scored import Scored
from asreval.support.arrays import Array

if TYPE_CHECKING:
    from asreval.metrics.plan import ScoringPlan


@dataclass
class Measured:
    """What a metric found in some rows."""

    counts: dict[str, Array] = field(default_factory=dict)  # for each row; added up by slice
    columns: Columns = field(default_factory=dict)  # for each row; only kept in `utterances`
    tables: list[tuple[str, Columns]] = field(default_factory=list)  # rows of the metric's own tables


class Ratio(NamedTuple):
    """A rate that gets an interval, as NAME_low and NAME_high."""

    name: str
    numerator: Array
    denominator: Array
    is_share: bool = False  # it cannot exceed 1


@dataclass(frozen=True)
class Gathered:
    """The sums of a whole run."""

    totals: pa.Table  # every metric's counts, for each system and slice
    tables: Mapping[str, pa.Table]  # the metrics' own tables of sums
    interval: Callable[[Ratio, pa.Table], tuple[Array, Array]]  # for each of a table's slices and labels


@dataclass
class Report:
    """What a metric adds to a run's results, beyond its rates."""

    columns: Columns = field(default_factory=dict)  # for each row of the totals
    tables: dict[str, pa.Table] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # sentences that stand beside the figures


class Largest(NamedTuple):
    """Of a table of sums, only so many rows of each group are wanted: those largest in one column."""

    keys: tuple[str, ...]
    by: str
    limit: int


class Metric:
    """A metric declares what it writes, and overrides only the steps that it needs."""

    # Filled from its counts, rates and columns of these names. They are null in runs where the metric is off.
    utterance_columns: ClassVar[Sequence[pa.Field]] = ()
    summary_columns: ClassVar[Sequence[pa.Field]] = ()
    # Tables of its own, written only where it is on. Row tables grow with the corpus, and come from `measure`.
    row_tables: ClassVar[Mapping[str, pa.Schema]] = {}
    report_tables: ClassVar[Mapping[str, pa.Schema]] = {}

    needs_whole_recordings: ClassVar[bool] = False
    needs_written_text: ClassVar[bool] = False  # it calls `Scored.written`

    def __init__(self, plan: "ScoringPlan") -> None:
        self.plan = plan

    @property
    def is_on(self) -> bool:
        return True

    @property
    def counts(self) -> tuple[str, ...]:
        """The names of `Measured.counts`."""
        return ()

    @property
    def sum_tables(self) -> Mapping[str, pa.Schema]:
        """Its own tables of sums, which `measure` adds to and `report` is given."""
        return {}

    @property
    def largest(self) -> Mapping[str, Largest]:
        return {}

    def measure(self, scored: Scored) -> Measured:
        raise NotImplementedError

    def measure_together(self, parts: Sequence[Scored]) -> list[Measured]:
        """The parts are one batch's languages. With `needs_whole_recordings`, they hold all of each recording."""
        return list(map(self.measure, parts))

    def rates(self, sums: Sums) -> dict[str, Array]:
        """From the counts of one row or of many. A rate is NaN where it has nothing to divide by."""
        return {}

    def ratios(self, counts: Sums) -> list[Ratio]:
        return []

    def report(self, gathered: Gathered) -> Report:
        return Report()
