"""Pair the tokens that a recording's two sides share, where speech may overlap.

One alignment cannot do it: two speakers' words come in one order in the reference and in another in the hypothesis.
So equal runs of tokens are paired where they lie near in time, the longest first, and each pair bounds the rest.

    reference    A 0-4 "we paid the bill"    B 1-3 "the end"
    hypothesis   "we the paid end the bill"

Runs of two give "the bill" to A. Rare single words follow: "we" and "paid" to A, "end" to B. One "the" is left, for B.
"""

from dataclasses import dataclass

import numpy as np

from asreval.support.arrays import Array, run_starts

REACH = 5.0  # seconds between a word and a segment that it may be paired with
NOBODY = -1
# The shortest run of each round. Single tokens get several, since each pair shows where its neighbours lie.
_ROUNDS = (4, 2, 1, 1, 1)
_HASH_BASE = np.uint64(0x9E3779B97F4A7C15)


@dataclass
class RefTokens:
    """Lane by lane, where a lane is a series of segments of which none overlaps the next."""

    tokens: Array
    segment: Array
    lane: Array
    time: Array  # an even share of the segment
    start: Array  # of the token's segment
    end: Array


@dataclass
class HypTokens:
    tokens: Array
    span: Array  # the same for tokens that share one stretch of time: a timed word, or a segment without word times
    time: Array
    start: Array  # of the token's span
    end: Array


class Anchors:
    def __init__(self, ref: RefTokens, hyp: HypTokens) -> None:
        self.ref, self.hyp = ref, hyp
        self.partner = np.full(len(ref.tokens), NOBODY)  # for each reference token, its hypothesis token
        self._ref_taken, self._hyp_taken = bytearray(len(ref.tokens)), bytearray(len(hyp.tokens))
        for shortest in _ROUNDS:
            self._accept(*self._runs(shortest))

    @property
    def hyp_free(self) -> Array:
        return ~np.frombuffer(self._hyp_taken, bool)

    def expected_times(self) -> Array:
        """When each reference token should be heard, going by the nearest pair in its segment."""
        is_paired = self.partner != NOBODY
        nearest = nearest_marked(is_paired, self.ref.segment)
        drift = self.hyp.time[self.partner[nearest]] - self.ref.time[nearest]
        return self.ref.time + np.where(nearest != NOBODY, drift, 0)

    def _runs(self, size: int) -> tuple[Array, Array, Array]:
        """Equal runs of free tokens, the surest first: where they start on each side, and their lengths."""
        ref, hyp, expected = self.ref, self.hyp, self.expected_times()
        said, said_keys = _grams(ref.tokens, self.partner == NOBODY, size)
        within = ref.segment[said] == ref.segment[said + size - 1]
        said, said_keys = said[within], said_keys[within]
        heard, heard_keys = _grams(hyp.tokens, self.hyp_free, size)
        own, other, repeats = _nearest_equals(said_keys, expected[said], heard_keys, hyp.time[heard])
        said, heard = said[own], heard[other]
        near = (hyp.start[heard] <= ref.end[said] + REACH) & (hyp.end[heard] >= ref.start[said] - REACH)
        order = near.nonzero()[0][np.lexsort((said[near], (heard - said)[near]))]
        said, heard, repeats = said[order], heard[order], repeats[order]
        first = run_starts(heard - said, said - np.arange(len(said)), ref.segment[said]).nonzero()[0]
        lengths = np.diff(first, append=len(said)) + size - 1
        said, heard = said[first], heard[first]
        order = np.lexsort((np.abs(hyp.time[heard] - expected[said]), repeats[first], -lengths))
        return said[order], heard[order], lengths[order]

    def _accept(self, said: Array, heard: Array, lengths: Array) -> None:
        ref_taken, hyp_taken = self._ref_taken, self._hyp_taken
        for ref, hyp, length in zip(said.tolist(), heard.tolist(), lengths.tolist(), strict=True):
            if 1 in ref_taken[ref : ref + length] or 1 in hyp_taken[hyp : hyp + length]:
                continue
            before, after = ref_taken.rfind(1, 0, ref), ref_taken.find(1, ref)
            if before != NOBODY and self._crosses(before, self.partner[before], ref, hyp):
                continue
            if after != NOBODY and self._crosses(ref, hyp, after, self.partner[after]):
                continue
            ref_taken[ref : ref + length] = hyp_taken[hyp : hyp + length] = b"\1" * length
            self.partner[ref : ref + length] = np.arange(hyp, hyp + length)

    def _crosses(self, ref: int, hyp: int, later_ref: int, later_hyp: int) -> bool:
        return hyp > later_hyp and bool(self.are_in_turn(ref, later_ref, later_hyp, hyp))

    def are_in_turn(
        self, said: Array | int, said_later: Array | int, heard: Array | int, heard_later: Array | int
    ) -> Array:
        """Whether the order of these tokens binds. It does not where either side has them in overlapping speech."""
        ref, hyp = self.ref, self.hyp
        one_after_another = (hyp.span[heard] == hyp.span[heard_later]) | (hyp.end[heard] <= hyp.start[heard_later])
        in_one_lane = ref.lane[said] == ref.lane[said_later]
        return (ref.segment[said] == ref.segment[said_later]) | (in_one_lane & one_after_another)


def neighbours_marked(marked: Array) -> tuple[Array, Array]:
    """For each place, the last marked one up to it and the first from it on, or NOBODY."""
    places = np.append(marked.nonzero()[0], NOBODY)
    passed = marked.cumsum()
    return places[passed - 1], places[passed - marked]


def nearest_marked(marked: Array, groups: Array) -> Array:
    """For each place, the last marked one of its group up to it, or else the next, or else NOBODY."""
    before, after = (np.where(groups[found] == groups, found, NOBODY) for found in neighbours_marked(marked))
    return np.where(before != NOBODY, before, after)


def _grams(tokens: Array, free: Array, size: int) -> tuple[Array, Array]:
    """Where so many free tokens in a row start, and a hash of each such row."""
    starts = free[: max(len(free) - size + 1, 0)].nonzero()[0]
    keys = np.zeros(len(starts), np.uint64)
    for step in range(size):
        kept = free[starts + step]
        starts = starts[kept]
        keys = keys[kept] * _HASH_BASE + tokens[starts + step].astype(np.uint64)
    return starts, keys


def _nearest_equals(keys: Array, times: Array, other_keys: Array, other_times: Array) -> tuple[Array, Array, Array]:
    """Each key with the equal others just before and just after it in time, and how often it occurs in all."""
    every_key = np.concatenate([keys, other_keys])
    order = np.lexsort((np.concatenate([times, other_times]), every_key))
    kind = run_starts(every_key[order]).cumsum()
    is_other = order >= len(keys)
    own = np.tile((~is_other).nonzero()[0], 2)
    other = np.concatenate([found[~is_other] for found in neighbours_marked(is_other)])
    equal = (other != NOBODY) & (kind[other] == kind[own])
    own, other = own[equal], other[equal]
    return order[own], order[other] - len(keys), np.bincount(kind)[kind[own]]
