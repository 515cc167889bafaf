"""Timestamp accuracy: hits are judged in spans, and every figure is a sum."""

from dataclasses import dataclass

import numpy as np

from asreval.align.alignment import Alignment
from asreval.align.scorer import Counts
from asreval.align.word_times import NO_TIME, TokenTimes, Words
from asreval.support.arrays import Array, in_halves, offsets_of, sums_between

IOU_SCALE = 10**8  # an IoU is summed as a whole number of these parts
EXACT_BELOW_MS = 200  # larger errors go into the histogram with two significant digits
EDGES = ("start", "end")
CLOCK_SUMS = ("checked_rows", "ref_unit_rows", "hyp_unit_rows", "ref_later_rows", "hyp_later_rows")

_LARGEST_ERROR_MS = 2**31
_SLOWEST_TOKEN_MS = 15_000  # no one speaks this slowly, so such times are not seconds
_SHIFT_MS = 3_000  # every edge of a row this far out, the same way, is another clock
_LONE_SHIFT_MS = 30_000  # the same for a row with one span


def timing_sum_names(tolerances: tuple[int, ...]) -> list[str]:
    per_edge = ("edges", "absolute_ms", "signed_ms", "squared_high", "squared_low")
    return [
        *(
            "timed_utterances",
            "timed_ref_tokens",
            "timed_hyp_tokens",
            "timed_hits",
            "bad_times",
            "iou_tokens",
            "iou_sum",
        ),
        *(f"{edge}_{name}" for edge in EDGES for name in per_edge),
        *(f"on_time_{tolerance}" for tolerance in tolerances),
        *CLOCK_SUMS,
    ]


@dataclass
class Edge:
    ref: Array
    hyp: Array
    error: Array  # hypothesis minus reference
    counted: Array  # both sides give it, and the reference's is no guess


@dataclass
class Spans:
    """Runs of hits that are judged together, in order."""

    row: Array
    row_offsets: Array
    first_hyp: Array
    size: Array
    edges: dict[str, Edge]

    @classmethod
    def of(cls, alignment: Alignment, ref: TokenTimes, hyp: TokenTimes, hyp_forms: Array) -> "Spans":
        is_token = np.ones(len(alignment.hyp), bool)
        is_token[alignment.hyp_ends] = False
        kept = is_token[alignment.hyp_hits]
        said, heard = alignment.ref_hits[kept], alignment.hyp_hits[kept]
        one_word = np.diff(ref.word[said]) == 0
        # A reference word with no time cannot be judged, so a span does not widen over it.
        is_timed = (ref.start[said] != NO_TIME) | (ref.end[said] != NO_TIME)
        one_form = (np.diff(hyp_forms[heard]) == 0) & (np.diff(hyp.word[heard]) == 0) & is_timed[1:] & is_timed[:-1]
        continues = (np.diff(said) == 1) & (one_word | one_form)
        first = np.r_[True, ~continues][: len(said)].nonzero()[0]
        last = np.r_[first[1:], len(said)][: len(first)] - 1
        edges = {}
        for name, hit, ref_times, hyp_times, is_given in (
            ("start", first, ref.start, hyp.start, ref.opens_word),
            ("end", last, ref.end, hyp.end, ref.closes_word),
        ):
            ref_time, hyp_time = ref_times[said[hit]], hyp_times[heard[hit]]
            error = np.clip(hyp_time - ref_time, -_LARGEST_ERROR_MS, _LARGEST_ERROR_MS)
            counted = is_given[said[hit]] & (ref_time != NO_TIME) & (hyp_time != NO_TIME)
            edges[name] = Edge(ref_time, hyp_time, error, counted)
        offsets = np.r_[0, said[first].searchsorted(alignment.ref_ends)]
        row = np.arange(alignment.row_count).repeat(np.diff(offsets))
        return cls(row, offsets, heard[first], last - first + 1, edges)

    def per_row(self, values: Array) -> Array:
        return np.diff(offsets_of(values)[self.row_offsets])

    def iou(self) -> Array:
        """NaN where the reference lacks an edge."""
        start, end = self.edges["start"], self.edges["end"]
        overlap = np.maximum(np.minimum(end.ref, end.hyp) - np.maximum(start.ref, start.hyp), 0)
        union = np.maximum(end.ref, end.hyp) - np.minimum(start.ref, start.hyp)
        iou = np.where((start.error == 0) & (end.error == 0), 1.0, overlap / np.maximum(union, 1))
        iou[(start.hyp == NO_TIME) | (end.hyp == NO_TIME)] = 0.0
        iou[(start.ref == NO_TIME) | (end.ref == NO_TIME)] = np.nan
        return iou

    def binned_errors(self) -> tuple[Array, Array]:
        """The row and the histogram bin of every counted edge."""
        rows = np.concatenate([self.row[edge.counted] for edge in self.edges.values()])
        errors = np.concatenate([edge.error[edge.counted] for edge in self.edges.values()])
        large = (np.abs(errors) >= EXACT_BELOW_MS).nonzero()[0]
        step = 10 ** (np.log10(np.abs(errors[large])).astype(np.int64) - 1)
        errors[large] = np.rint(errors[large] / step).astype(np.int64) * step
        return rows, errors


def rows_with_times(words: Words) -> Array:
    """An empty list counts too, so that words heard in silence lower the precision."""
    timed = sums_between((words.start != NO_TIME) | (words.end != NO_TIME), words.offsets[:-1], words.offsets[1:])
    return words.given & ((timed > 0) | (np.diff(words.offsets) == 0))


def timing_sums(
    alignment: Alignment, spans: Spans, ref: TokenTimes, timed_rows: Array, tolerances: tuple[int, ...]
) -> Counts:
    per_row = spans.per_row
    start, end = spans.edges["start"], spans.edges["end"]
    judged = (start.ref != NO_TIME) | (end.ref != NO_TIME)
    timed = judged.copy()
    worst = np.zeros(len(judged), np.int64)
    sums: Counts = {}
    for name, edge in spans.edges.items():
        timed &= (edge.ref == NO_TIME) | (edge.hyp != NO_TIME)
        worst = np.maximum(worst, np.abs(edge.error) * (edge.ref != NO_TIME))
        error = edge.error * edge.counted
        sums |= {f"{name}_edges": per_row(edge.counted), f"{name}_absolute_ms": per_row(np.abs(error))}
        sums[f"{name}_signed_ms"] = per_row(error)
        sums |= {key: per_row(half) for key, half in in_halves(f"{name}_squared", error.astype(float) ** 2).items()}
    iou = spans.iou()
    has_iou = ~np.isnan(iou)
    timed_tokens = spans.size * timed

    # A reference word with any time counts whole, except for hits that have no edge to be judged by.
    has_time = np.bincount(ref.word, (ref.start != NO_TIME) | (ref.end != NO_TIME)).astype(bool)[ref.word]
    unjudged = spans.size * ~judged
    in_timed_word = has_time[alignment.match[spans.first_hyp]]
    ref_tokens = sums_between(has_time, alignment.ref_starts, alignment.ref_ends) - per_row(unjudged * in_timed_word)
    return sums | {
        "timed_utterances": timed_rows.astype(np.int64),
        "timed_ref_tokens": ref_tokens,
        "timed_hyp_tokens": (alignment.hyp_ends - alignment.hyp_starts - per_row(unjudged)) * timed_rows,
        "timed_hits": per_row(timed_tokens),
        "iou_tokens": per_row(spans.size * has_iou),
        "iou_sum": per_row(np.rint(np.nan_to_num(iou) * IOU_SCALE).astype(np.int64) * spans.size),
        **{f"on_time_{limit}": per_row(timed_tokens * (worst <= limit)) for limit in tolerances},
        **_clock_sums(spans),
    }


def _clock_sums(spans: Spans) -> Counts:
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
    return {name: rows.astype(np.int64) for name, rows in sums.items()}
