"""Aligned rows together with their times. Hits are judged in spans."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from asreval.align.alignment import Alignment
from asreval.align.scorer import Compared
from asreval.align.ties import closest_in_time
from asreval.align.word_times import NO_TIME, TimedSide, TokenTimes, Words, words_under_respelled
from asreval.support.arrays import Array, null_unless, offsets_of, sums_between

_LARGEST_ERROR_MS = 2**31


class TimedRows:
    def __init__(self, compared: Compared, ref: TimedSide, hyp: TimedSide) -> None:
        first, last, forms = words_under_respelled(compared, hyp)
        self.ref, self.hyp = TokenTimes.of(ref.words, *ref.under_tokens), TokenTimes.of(hyp.words, first, last)
        self.has_times = _rows_with_times(ref.words)
        self.bad_times = ref.words.bad_times + hyp.words.bad_times
        alignment = closest_in_time(compared.alignment, self.ref, self.hyp, self.has_times)
        self.compared = replace(compared, aligned=alignment)
        self.spans = Spans.of(alignment, self.ref, self.hyp, forms)

    @cached_property
    def texts(self) -> dict[str, pa.Array]:
        alignment = self.compared.alignment
        return {
            "ref_times": null_unless(self.has_times, self.ref.as_text(alignment.ref_ends)),
            "hyp_times": null_unless(self.has_times, self.hyp.as_text(alignment.hyp_ends)),
        }


def _rows_with_times(words: Words) -> Array:
    """An empty list counts too, so that words heard in silence lower the precision."""
    timed = sums_between((words.start != NO_TIME) | (words.end != NO_TIME), words.offsets[:-1], words.offsets[1:])
    return words.given & ((timed > 0) | (np.diff(words.offsets) == 0))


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
