"""Minimum edit distance with the most hits, for all the rows of a batch."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from asreval.support.arrays import Array, code_points, offsets_of, ranges
from asreval.text.tokens import ROW_END

MAX_TOKENS = 500_000
HIT, SUBSTITUTION, DELETION, INSERTION = b"CSDI"

# The weighted search takes quadratic memory. Above this many cells it runs only between anchors.
_EXACT_CELLS = 1_100_000
_ANCHOR_HITS = 4
# One error outweighs all the substitutions that fit in those cells, so they only break ties.
WEIGHTS = (2048, 2048, 2049)
_LAST_CODE_POINT = 0x10FFFF


class EditCounts(NamedTuple):
    """For each row."""

    ref_tokens: Array
    substitutions: Array
    deletions: Array
    insertions: Array


@dataclass
class Gaps:
    """The stretches between hits. In each, substitutions come first, then deletions or insertions."""

    next_hit: Array
    row: Array
    ref_start: Array
    hyp_start: Array
    substitutions: Array
    deletions: Array
    insertions: Array


@dataclass
class Alignment:
    """Two token arrays, as `tokenize` gives them. The ends of rows count as hits here, so no gap spans two rows."""

    ref: Array
    hyp: Array
    match: Array  # for each hypothesis token, the reference token that it hits, or -1
    ref_ends: Array
    hyp_ends: Array

    @property
    def row_count(self) -> int:
        return len(self.ref_ends)

    @cached_property
    def ref_starts(self) -> Array:
        return _starts(self.ref_ends)

    @cached_property
    def hyp_starts(self) -> Array:
        return _starts(self.hyp_ends)

    @cached_property
    def hyp_hits(self) -> Array:
        return (self.match >= 0).nonzero()[0]

    @cached_property
    def ref_hits(self) -> Array:
        return self.match.take(self.hyp_hits)

    @cached_property
    def gaps(self) -> Gaps:
        ref_sizes, hyp_sizes = self.ref_hits - _starts(self.ref_hits), self.hyp_hits - _starts(self.hyp_hits)
        after = ((ref_sizes | hyp_sizes) > 0).nonzero()[0]
        ref_sizes, hyp_sizes = ref_sizes[after], hyp_sizes[after]
        ref_start, hyp_start = self.ref_hits[after] - ref_sizes, self.hyp_hits[after] - hyp_sizes
        paired = np.minimum(ref_sizes, hyp_sizes)
        row = self.ref_ends.searchsorted(ref_start)
        return Gaps(after, row, ref_start, hyp_start, paired, ref_sizes - paired, hyp_sizes - paired)

    @cached_property
    def substituted(self) -> tuple[Array, Array]:
        gaps = self.gaps
        return ranges(gaps.ref_start, gaps.substitutions), ranges(gaps.hyp_start, gaps.substitutions)

    @cached_property
    def deleted(self) -> Array:
        return ranges(self.gaps.ref_start + self.gaps.substitutions, self.gaps.deletions)

    @cached_property
    def inserted(self) -> Array:
        return ranges(self.gaps.hyp_start + self.gaps.substitutions, self.gaps.insertions)

    @cached_property
    def ops(self) -> Array:
        """One letter for each column of the alignment; 0 where a row ends."""
        gaps = self.gaps
        starts = gaps.ref_start + offsets_of(gaps.insertions)[:-1]
        ops = np.full(len(self.ref) + gaps.insertions.sum(), HIT, np.uint8)
        ops[ranges(starts, gaps.substitutions)] = SUBSTITUTION
        ops[ranges(starts + gaps.substitutions, gaps.deletions)] = DELETION
        ops[ranges(starts + gaps.substitutions, gaps.insertions)] = INSERTION
        ops[self.ref_ends + self.row_sums(gaps.insertions).cumsum()] = 0
        return ops

    @cached_property
    def _row_gaps(self) -> Array:
        return self.gaps.row.searchsorted(np.arange(self.row_count + 1))

    def row_sums(self, per_gap: Array) -> Array:
        totals = offsets_of(per_gap).take(self._row_gaps)
        return totals[1:] - totals[:-1]

    def counts(self) -> EditCounts:
        per_gap = self.gaps.substitutions, self.gaps.deletions, self.gaps.insertions
        return EditCounts(self.ref_ends - self.ref_starts, *map(self.row_sums, per_gap))


def _starts(ends: Array) -> Array:
    starts = np.empty_like(ends)
    starts[:1] = 0
    np.add(ends[:-1], 1, out=starts[1:])
    return starts


def align(ref: Array, hyp: Array, known: Array | None = None, rows: Array | None = None) -> Alignment:
    """Align every row, or only `rows` when the matches of the others are `known`."""
    match = np.empty(len(hyp), np.int64) if known is None else known
    alignment = Alignment(ref, hyp, match, (ref == ROW_END).nonzero()[0], (hyp == ROW_END).nonzero()[0])
    bounds = (alignment.ref_starts, alignment.ref_ends + 1, alignment.hyp_starts, alignment.hyp_ends + 1)
    ref_starts, ref_stops, hyp_starts, hyp_stops = bounds if rows is None else (side[rows] for side in bounds)
    if len(hyp) > MAX_TOKENS:
        match[ranges(hyp_starts, hyp_stops - hyp_starts)] = -1
        match[hyp_stops - 1] = ref_stops - 1
        cut = hyp_stops - hyp_starts > MAX_TOKENS + 1
        ref_stops, hyp_stops = ref_stops - cut, np.where(cut, hyp_starts + MAX_TOKENS, hyp_stops)
    if ((ref_stops - ref_starts) * (hyp_stops - hyp_starts) > _EXACT_CELLS).any():
        ref, hyp = _by_frequency(ref, hyp)  # the search for long rows is quicker on ids that fit in a byte
    _Matcher(ref, hyp, match).fill(ref_starts, ref_stops, hyp_starts, hyp_stops)
    return alignment


def edit_counts(ref: Array, hyp: Array) -> EditCounts | None:
    """The counts that `align` would lead to, from each row's weighted distance. None if a row is too long."""
    ref_ends, hyp_ends = (ref == ROW_END).nonzero()[0], (hyp == ROW_END).nonzero()[0]
    ref_sizes, hyp_sizes = ref_ends - _starts(ref_ends), hyp_ends - _starts(hyp_ends)
    if ((ref_sizes + 1) * (hyp_sizes + 1)).max() > _EXACT_CELLS or hyp_sizes.max() >= MAX_TOKENS:
        return None
    said, heard = (side.split(chr(ROW_END))[:-1] for side in as_strings(ref, hyp))
    costs = cpdist(said, heard, scorer=Levenshtein.distance, scorer_kwargs={"weights": WEIGHTS}, dtype=np.int64)
    errors, substitutions = np.divmod(costs, WEIGHTS[0])
    deletions = (errors - substitutions + ref_sizes - hyp_sizes) // 2
    return EditCounts(ref_sizes, substitutions, deletions, errors - substitutions - deletions)


def as_strings(ref: Array, hyp: Array) -> tuple[str, str]:
    """Rapidfuzz is quickest on strings, so token ids become code points."""
    if max(ref.max(), hyp.max()) > _LAST_CODE_POINT:
        ref, hyp = _by_frequency(ref, hyp)
    return code_points(ref), code_points(hyp)


def _by_frequency(ref: Array, hyp: Array) -> tuple[Array, Array]:
    """New ids, the lowest for the commonest tokens. Those that only the hypothesis has never hit, so they share one."""
    counts = np.bincount(ref, minlength=hyp.max() + 1)
    counts[ROW_END] = len(ref)  # which keeps its id
    said = counts.nonzero()[0]
    ids = np.full(len(counts), ROW_END + len(said), np.int32)
    ids[said[(-counts[said]).argsort(kind="stable")]] = ROW_END + np.arange(len(said))
    return ids.take(ref), ids.take(hyp)


class _Matcher:
    def __init__(self, ref: Array, hyp: Array, match: Array) -> None:
        (self._ref, self._hyp), self._match = as_strings(ref, hyp), match

    def fill(self, *bounds: Array) -> None:
        long = self._fill_short(*bounds)
        for row in long.tolist():
            self._fill_long(*(int(side[row]) for side in bounds))

    def _fill_short(self, *bounds: Array) -> Array:
        """Fill the segments that are small enough for the exact search, and return the others."""
        ref_starts, ref_stops, hyp_starts, hyp_stops = bounds
        ref_sizes, hyp_sizes = ref_stops - ref_starts, hyp_stops - hyp_starts
        long = (ref_sizes * hyp_sizes > _EXACT_CELLS).nonzero()[0]
        if len(long):
            ref_starts, ref_sizes, hyp_starts, hyp_sizes = (
                np.delete(side, long) for side in (ref_starts, ref_sizes, hyp_starts, hyp_sizes)
            )
        if not len(ref_sizes):
            return long
        ref, hyp, editops = self._ref, self._hyp, Levenshtein.editops
        # Applied to a string of positions and one of zeros, the ops leave each hit's position and a zero elsewhere.
        positions, zeros = code_points(np.arange(1, ref_sizes.max() + 1)), "\0" * hyp_sizes.max()
        segments = zip(ref_starts.tolist(), ref_sizes.tolist(), hyp_starts.tolist(), hyp_sizes.tolist(), strict=True)
        hits = [
            positions[:n]
            if (left := ref[i : i + n]) == (right := hyp[j : j + m])
            else editops(left, right, weights=WEIGHTS).apply(positions[:n], zeros[:m])
            for i, n, j, m in segments
        ]
        found = _positions("".join(hits), ref_starts.repeat(hyp_sizes))
        self._match[slice(None) if len(found) == len(hyp) else ranges(hyp_starts, hyp_sizes)] = found
        return long

    def _fill_long(self, ref_start: int, ref_stop: int, hyp_start: int, hyp_stop: int) -> None:
        ref, hyp = self._ref[ref_start:ref_stop], self._hyp[hyp_start:hyp_stop]
        ops = Levenshtein.editops(ref, hyp, score_hint=abs(len(ref) - len(hyp)) + len(ref) // 6)
        match = _positions(ops.apply(code_points(np.arange(1, len(ref) + 1)), "\0" * len(hyp)), ref_start)
        self._match[hyp_start:hyp_stop] = match
        # Any part of a cheapest path can be searched again alone, at the same total.
        steady = offsets_of((match[1:] == match[:-1] + 1) & (match[:-1] >= 0))
        anchors = (steady[_ANCHOR_HITS:] - steady[:-_ANCHOR_HITS] == _ANCHOR_HITS).nonzero()[0] + _ANCHOR_HITS // 2
        ref_cuts, hyp_cuts = (np.r_[ref_start - 1, match[anchors], ref_stop], np.r_[-1, anchors, len(hyp)] + hyp_start)
        loose = ((np.diff(ref_cuts) > 2) & (np.diff(hyp_cuts) > 2)).nonzero()[0]
        self._fill_short(ref_cuts[loose] + 1, ref_cuts[loose + 1], hyp_cuts[loose] + 1, hyp_cuts[loose + 1])


def _positions(hits: str, ref_starts: Array | int) -> Array:
    local = np.frombuffer(hits.encode("utf-32-le", "surrogatepass"), np.int32)
    return (local + ref_starts) * (local > 0) - 1
