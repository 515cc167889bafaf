"""The metrics, what the scoring function is asked to do, and the shapes of what it gives back."""

from dataclasses import dataclass, field
from functools import cached_property

import pyarrow as pa

from asreval.metrics.audio import Audio
from asreval.metrics.clocks import Clocks
from asreval.metrics.columns import GROUPING, KEY, RECORDING_KEY, SLICE_KEY, TEXT, columns, sums_schema
from asreval.metrics.confusions import Confusions
from asreval.metrics.entities import Entities
from asreval.metrics.errors import Errors
from asreval.metrics.flags import Flags
from asreval.metrics.formatting import Formatting
from asreval.metrics.keywords import Keywords
from asreval.metrics.metric import Largest, Metric
from asreval.metrics.moments import MOMENTS
from asreval.metrics.references import References
from asreval.metrics.scripts import Scripts
from asreval.metrics.speakers import Speakers
from asreval.metrics.timing import Timing
from asreval.metrics.unlabelled import Unlabelled
from asreval.metrics.word_pairs import WordPairs
from asreval.text.profiles import Profile

METRICS: tuple[type[Metric], ...] = (
    Errors,
    Unlabelled,
    Flags,
    Scripts,
    Clocks,
    Timing,
    Confusions,
    Keywords,
    References,
    WordPairs,
    Audio,
    Speakers,
    Entities,
    Formatting,
)

UTTERANCES = pa.schema([*GROUPING, *(column for metric in METRICS for column in metric.utterance_columns)])
REJECTS = pa.schema(columns(TEXT, *KEY, "reason"))
MOMENT_SUMS = sums_schema((*SLICE_KEY, "figure", "label"), MOMENTS)
# A cluster's row holds just x and y, whose products must wait for all of it. Other rows have no cluster.
UNIT_SUMS = sums_schema((*SLICE_KEY, "figure", "label", "cluster"), MOMENTS)


@dataclass(frozen=True)
class ScoringPlan:
    profile: Profile
    by: tuple[tuple[str, ...], ...] = (("lang",),)
    slice_columns: tuple[str, ...] = ()  # the user's own
    ranges: dict[str, tuple[float, ...]] = field(default_factory=dict)
    keywords: tuple[str, ...] = ()
    max_confusions: int = 0  # for each system and op; 0 keeps all
    timed: bool = False
    tolerances: tuple[int, ...] = (100,)
    word_table: bool = False
    joined: bool = False  # the sides came from different inputs
    measures: tuple[str, ...] = ()
    speakers: bool = False
    collar: float = 5.0  # seconds

    @property
    def headline_tolerance(self) -> int:
        """The one that tables with a row for each utterance, system or slice show."""
        return min(self.tolerances, key=lambda tolerance: (abs(tolerance - 100), tolerance))

    @cached_property
    def metrics(self) -> list[Metric]:
        return [metric for kind in METRICS if (metric := kind(self)).is_on]

    @property
    def together(self) -> tuple[str, ...]:
        """Rows that agree in these columns must reach the scoring function in one batch, one after another."""
        return RECORDING_KEY * any(metric.needs_whole_recordings for metric in self.metrics)

    def row_tables(self) -> dict[str, pa.Schema]:
        own = {name: schema for metric in self.metrics for name, schema in metric.row_tables.items()}
        return {"utterances": UTTERANCES, "rejects": REJECTS} | own

    def sum_tables(self) -> dict[str, pa.Schema]:
        counts = ("unmatched", "rejected", *(name for metric in self.metrics for name in metric.counts))
        own = {name: schema for metric in self.metrics for name, schema in metric.sum_tables.items()}
        return {"totals": sums_schema(SLICE_KEY, counts), "units": UNIT_SUMS} | own

    def largest(self) -> dict[str, Largest]:
        return {name: wanted for metric in self.metrics for name, wanted in metric.largest.items()}
