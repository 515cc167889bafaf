"""Pair the tokens that a recording's two sides share, where speech may overlap.

One alignment cannot do it: two speakers' words come in one order in the reference and in another in the hypothesis.
So equal tokens are paired where they lie near in time, the surest first, and each pair bounds the rest.

    reference    A 0-4 "we paid all of the bill"    B 2-3 "the end"
    hypothesis   "we paid all of the end the bill"

A run gives "we paid all of" to A, but not its last word, which B says too. Single tokens give "bill" to A and "end"
to B. Of the two "the", B can only take the one before "end", which leaves the other for A.
"""

from dataclasses import dataclass

import numpy as np

from asreval.inputs.matching.neighbours import NOBODY, nearest_marked, neighbours_marked
from asreval.support.arrays import Array, run_starts

REACH = 5.0  # seconds between a word and a segment that it may be paired with
_RUN = 4  # tokens; shorter runs come about by chance where speakers' words mingle
_LAST_ROUNDS = 2  # for single tokens, since each pair shows where its neighbours lie
_CONTESTED = 3.0  # seconds
_MOST_MINGLED = 5  # how many words further on a speaker's next word may stand
_HASH_BASE = np.uint64(0x9E3779B97F4A7C15)


@dataclass
class RefTokens:
    """Lane by lane, where a lane is a series of segments of which none overlaps the next."""

    tokens: Array
    segment: Array
    lane: Array
    time: Array  # by its share of the segment's characters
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
        self._is_contested = self._contested()
        are_mingled = run_starts(hyp.span).mean() > 0.5  # most words have times of their own, and are sorted by them
        is_clear = ~(self._is_contested & are_mingled)
        self._accept(*self._runs(_RUN, is_clear))
        self._release_ends()
        self._accept(*self._runs(1, is_clear & (self.partner == NOBODY)))
        for _ in range(_LAST_ROUNDS):
            self._accept(*self._runs(1, self.partner == NOBODY))

    @property
    def hyp_free(self) -> Array:
        return ~np.frombuffer(self._hyp_taken, bool)

    def hit_segments(self) -> Array:
        """For each hypothesis token, the segment of its partner, or NOBODY."""
        places, is_paired = np.full(len(self.hyp.tokens), NOBODY), self.partner != NOBODY
        places[self.partner[is_paired]] = self.ref.segment[is_paired]
        return places

    def expected_times(self) -> Array:
        """When each reference token should be heard, going by the nearest pair in its segment."""
        nearest = nearest_marked(self.partner != NOBODY, self.ref.segment)
        drift = self.hyp.time[self.partner[nearest]] - self.ref.time[nearest]
        return self.ref.time + np.where(nearest != NOBODY, drift, 0)

    def fit(self, said: Array, heard: Array) -> Array:
        """Whether these free reference tokens could pair with these others, and cross no pair that binds them."""
        before, after = (found[said] for found in neighbours_marked(self.partner != NOBODY))
        low, high = self.partner[before], self.partner[after]
        too_early = (before != NOBODY) & (heard < low) & self._are_in_turn(before, said, heard, low)
        too_late = (after != NOBODY) & (heard > high) & self._are_in_turn(said, after, high, heard)
        return ~too_early & ~too_late

    def _are_in_turn(
        self, said: Array | int, said_later: Array | int, heard: Array | int, heard_later: Array | int
    ) -> Array:
        """Whether the order of these tokens binds. It does not where either side has them in overlapping speech."""
        ref, hyp = self.ref, self.hyp
        one_after_another = (hyp.span[heard] == hyp.span[heard_later]) | (hyp.end[heard] <= hyp.start[heard_later])
        in_one_lane = ref.lane[said] == ref.lane[said_later]
        return (ref.segment[said] == ref.segment[said_later]) | (in_one_lane & one_after_another)

    def _contested(self) -> Array:
        """Tokens that another speaker says at about the same time."""
        ref, contested = self.ref, np.zeros(len(self.ref.tokens), bool)
        order = np.lexsort((ref.time, ref.tokens))
        one, other = order[:-1], order[1:]
        clash = (ref.tokens[one] == ref.tokens[other]) & (ref.lane[one] != ref.lane[other])
        clash &= ref.time[other] - ref.time[one] < _CONTESTED
        contested[one[clash]] = contested[other[clash]] = True
        return contested

    def _release_ends(self) -> None:
        """A run that breaks off inside its segment may have ended on another speaker's token."""
        breaks = np.append((np.diff(self.partner) != 1) & (np.diff(self.ref.segment) == 0), False)
        released = self._is_contested & (self.partner != NOBODY) & (breaks | np.roll(breaks, 1))
        np.frombuffer(self._hyp_taken, bool)[self.partner[released]] = False
        np.frombuffer(self._ref_taken, bool)[released] = False
        self.partner[released] = NOBODY

    def _runs(self, size: int, among: Array) -> tuple[Array, Array, Array]:
        """Equal runs of so many tokens or more, the surest first: where they start on each side, and their lengths."""
        expected = self.expected_times()
        said, heard = self._candidates(size, among, expected)
        first = run_starts(heard - said, said - np.arange(len(said)), self.ref.segment[said]).nonzero()[0]
        lengths = np.diff(first, append=len(said)) + size - 1
        choices = np.minimum(np.bincount(said)[said[first]], np.bincount(heard)[heard[first]])
        support = self._support(said, heard, first)
        said, heard = said[first], heard[first]
        time = self.hyp.time[heard]
        is_outside = (time < self.ref.start[said]) | (time > self.ref.end[said])
        # Where two speakers want a token, the one that has no other choice comes first.
        choices = np.where(self._is_contested[said] & (lengths == 1), choices, 0)
        order = np.lexsort((np.abs(time - expected[said]), choices, is_outside, -support, -lengths))
        return said[order], heard[order], lengths[order]

    def _candidates(self, size: int, among: Array, expected: Array) -> tuple[Array, Array]:
        """Where so many free tokens are equal on both sides, in an order that puts each run's places side by side."""
        ref, hyp = self.ref, self.hyp
        said, said_keys = _grams(ref.tokens, among, size)
        heard, heard_keys = _grams(hyp.tokens, self.hyp_free, size)
        own, other = _nearest_equals(said_keys, expected[said], heard_keys, hyp.time[heard])
        said, heard = said[own], heard[other]
        near = (hyp.start[heard] <= ref.end[said] + REACH) & (hyp.end[heard] >= ref.start[said] - REACH)
        near &= ref.segment[said] == ref.segment[said + size - 1]
        said, heard = said[near], heard[near]
        kept = self.fit(said, heard).nonzero()[0]
        order = kept[((heard - said) * len(among) + said)[kept].argsort()]
        return said[order], heard[order]

    def _support(self, said: Array, heard: Array, chosen: Array) -> Array:
        """For the chosen candidates, how many neighbours in the segment have, or could have, a partner just beside."""
        partners = np.stack([self.partner, self.partner])  # a token has two candidates at most
        partners[:, said] = heard
        np.minimum.at(partners[0], said, heard)
        np.maximum.at(partners[1], said, heard)
        segment, said, heard = self.ref.segment, said[chosen], heard[chosen]
        support = np.zeros(len(said), int)
        for step in (-2, -1, 1, 2):
            beside = np.clip(said + step, 0, len(segment) - 1)
            apart = (partners[:, beside] - heard) / step
            is_close = (partners[:, beside] != NOBODY) & (apart >= 1) & (apart <= _MOST_MINGLED)
            support += (beside == said + step) & (segment[beside] == segment[said]) & is_close.any(axis=0)
        return support

    def _accept(self, said: Array, heard: Array, lengths: Array) -> None:
        """Take each run that is still free, and keeps its order with the pairs on both sides of it."""
        ref_taken, hyp_taken = self._ref_taken, self._hyp_taken
        partner, places = self.partner.data, np.arange(len(hyp_taken)).data  # quicker than NumPy, item by item
        for ref, hyp, length in zip(said.tolist(), heard.tolist(), lengths.tolist(), strict=True):
            if 1 in ref_taken[ref : ref + length] or 1 in hyp_taken[hyp : hyp + length]:
                continue
            before, after = ref_taken.rfind(1, 0, ref), ref_taken.find(1, ref)
            if before != NOBODY and partner[before] > hyp and self._are_in_turn(before, ref, hyp, partner[before]):
                continue
            if after != NOBODY and partner[after] < hyp and self._are_in_turn(ref, after, partner[after], hyp):
                continue
            ref_taken[ref : ref + length] = hyp_taken[hyp : hyp + length] = b"\1" * length
            partner[ref : ref + length] = places[hyp : hyp + length]


def _grams(tokens: Array, free: Array, size: int) -> tuple[Array, Array]:
    """Where so many free tokens in a row start, and a hash of each such row."""
    starts = free[: max(len(free) - size + 1, 0)].nonzero()[0]
    keys = np.zeros(len(starts), np.uint64)
    for step in range(size):
        kept = free[starts + step]
        starts = starts[kept]
        keys = keys[kept] * _HASH_BASE + tokens[starts + step].astype(np.uint64)
    return starts, keys


def _nearest_equals(keys: Array, times: Array, other_keys: Array, other_times: Array) -> tuple[Array, Array]:
    """Each key with the equal others just before and just after it in time."""
    every_key = np.concatenate([keys, other_keys])
    order = np.lexsort((np.concatenate([times, other_times]), every_key))
    is_other = order >= len(keys)
    own = np.tile(order[~is_other], 2)
    other = np.concatenate([found[~is_other] for found in neighbours_marked(is_other)])
    equal = (other != NOBODY) & (every_key[order[other]] == keys[own])
    return own[equal], order[other[equal]] - len(keys)
