"""What the scoring function is asked to do, and the shapes of what it gives back."""

from dataclasses import dataclass, field

import pyarrow as pa

from asreval.metrics.diagnosis import FLAGS, HAN_COUNTS
from asreval.metrics.keywords import KEYWORD_COUNTS
from asreval.metrics.moments import MOMENTS
from asreval.metrics.timing import CLOCK_SUMS, timing_sum_names
from asreval.text.profiles import Profile

KEY = ("dataset", "system", "utt_id")
SLICE_KEY = ("system", "slice", "value")
COUNTS = (
    "ref_tokens", "hyp_tokens", "hits", "substitutions", "deletions", "insertions", "errors", "ref_chars",
    "char_errors",
)  # fmt: skip
ROW_COUNTS = ("utterances", "wrong_utterances", "missing", "unmatched", "rejected", "duration_ms", "with_duration")
TIMING_COUNTS = ("timed_ref_tokens", "timed_hyp_tokens", "timed_hits", "on_time", "bad_times")
EDGE_SUMS = tuple(f"{edge}_{name}" for edge in ("start", "end") for name in ("edges", "absolute_ms", "signed_ms"))


def columns(kind: pa.DataType, *names: str) -> list[pa.Field]:
    return [pa.field(name, kind) for name in names]


def sums_schema(keys: tuple[str, ...], sums: tuple[str, ...]) -> pa.Schema:
    return pa.schema([*columns(pa.string(), *keys), *columns(pa.int64(), *sums)])


UTTERANCES = pa.schema(
    [
        *columns(pa.string(), *KEY, "lang", "cluster"),
        pa.field("slices", pa.map_(pa.string(), pa.string())),
        pa.field("duration", pa.float64()),
        *columns(pa.string(), "ref", "hyp", "ref_norm", "hyp_norm", "ops"),
        *columns(pa.int64(), *COUNTS),
        *columns(pa.float64(), "wer", "cer"),
        *columns(pa.bool_(), "missing", "hallucination", "loop", "long_deletion"),
        *columns(pa.int64(), *TIMING_COUNTS, *EDGE_SUMS),
        *columns(pa.float64(), "on_time_f1", "mean_iou", "mae_ms", "rmse_ms"),
        *columns(pa.string(), "ref_times", "hyp_times"),
    ]
)
REJECTS = pa.schema(columns(pa.string(), *KEY, "reason"))
WORDS = pa.schema(
    [
        *columns(pa.string(), *KEY),
        pa.field("position", pa.int64()),
        *columns(pa.string(), "op", "ref_token", "hyp_token"),
        *columns(pa.int64(), "ref_start_ms", "ref_end_ms", "hyp_start_ms", "hyp_end_ms"),
        *columns(pa.int64(), "start_error_ms", "end_error_ms"),
        pa.field("iou", pa.float64()),
    ]
)
MOMENT_SUMS = sums_schema(SLICE_KEY, MOMENTS)
# A cluster's row holds just x and y, whose products must wait for all of it. Other rows have no cluster.
UNIT_SUMS = sums_schema((*SLICE_KEY, "cluster"), MOMENTS)


@dataclass(frozen=True)
class ScoringPlan:
    profile: Profile
    by: tuple[tuple[str, ...], ...] = (("lang",),)
    slice_columns: tuple[str, ...] = ()  # the user's own; the manifest calls them by0, by1...
    ranges: dict[str, tuple[float, ...]] = field(default_factory=dict)
    keywords: tuple[str, ...] = ()
    timed: bool = False
    tolerances: tuple[int, ...] = (100,)
    ms_per_unit: tuple[float, float] = (1000.0, 1000.0)  # of the reference and the hypothesis
    word_table: bool = False
    joined: bool = False  # the sides came from different inputs

    @property
    def headline_tolerance(self) -> int:
        """The one that tables with a row for each utterance, system or slice show."""
        return min(self.tolerances, key=lambda tolerance: (abs(tolerance - 100), tolerance))

    def row_tables(self) -> dict[str, pa.Schema]:
        return {"utterances": UTTERANCES, "rejects": REJECTS} | ({"words": WORDS} if self.word_table else {})

    def sum_tables(self) -> dict[str, pa.Schema]:
        """In these, the string columns are keys and the others add."""
        totals = (*ROW_COUNTS, *COUNTS, *HAN_COUNTS, *FLAGS, *timing_sum_names(self.tolerances) * self.timed)
        return {
            "totals": sums_schema(SLICE_KEY, totals),
            "units": UNIT_SUMS,
            "histogram": sums_schema((*SLICE_KEY, "error_ms"), ("count",)),
            "confusions": sums_schema(("system", "op", "ref_token", "hyp_token"), ("count",)),
            "keywords": sums_schema(("system", "keyword"), KEYWORD_COUNTS),
            "references": sums_schema(("system", "dataset"), ("rows", "digest", *CLOCK_SUMS)),
        }
