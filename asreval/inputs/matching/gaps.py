"""Give the hypothesis tokens that found no pair to the segments that still lack as many: the substitutions."""

import numpy as np

from asreval.inputs.matching.anchors import NOBODY, REACH, Anchors, neighbours_marked
from asreval.support.arrays import Array, ranges, run_starts

_SPARE = 16  # tokens that a gap considers on each side, beyond its own size
_SLACK = 0.5  # seconds


def substitutions(anchors: Anchors) -> tuple[list[int], list[int]]:
    """Free hypothesis tokens, and the segment that each goes to. A gap is a run of unpaired tokens in one segment."""
    ref, hyp, partner = anchors.ref, anchors.hyp, anchors.partner
    is_free = partner == NOBODY
    starts = run_starts(is_free, ref.segment).nonzero()[0]
    first, sizes = starts[is_free[starts]], np.diff(starts, append=len(is_free))[is_free[starts]]
    gap, token, lateness = _nearby(anchors, first, sizes)
    said = first[gap]

    # A token must keep its order with the pairs on both sides of the gap.
    before, after = (found[said] for found in neighbours_marked(~is_free))
    low, high = partner[before], partner[after]
    too_early = (before != NOBODY) & (token < low) & anchors.are_in_turn(before, said, token, low)
    too_late = (after != NOBODY) & (token > high) & anchors.are_in_turn(said, after, high, token)

    # It is surest where it continues one of those pairs, in the same stretch of the hypothesis.
    previous, following = (found[token] for found in neighbours_marked(~anchors.hyp_free))
    sureness = np.zeros(len(token), int)
    for pair, heard, neighbour in ((before, low, previous), (after, high, following)):
        continues = (pair != NOBODY) & (ref.segment[pair] == ref.segment[said]) & (heard == neighbour)
        sureness += continues * (1 + (hyp.span[heard] == hyp.span[token]))
    outside = distance(hyp.time[token], ref.start[said], ref.end[said])
    allowed = (~too_early & ~too_late & ((sureness > 0) | (np.minimum(outside, lateness) <= _SLACK))).nonzero()[0]
    order = allowed[np.lexsort((lateness[allowed], outside[allowed], -sureness[allowed]))]

    room, segments = sizes.tolist(), ref.segment[first].tolist()
    given: dict[int, int] = {}
    for place, heard in zip(gap[order].tolist(), token[order].tolist(), strict=True):
        if room[place] and heard not in given:
            room[place] -= 1
            given[heard] = segments[place]
    return list(given), list(given.values())


def distance(times: Array, starts: Array, ends: Array) -> Array:
    return np.maximum(np.maximum(starts - times, times - ends), 0)


def _nearby(anchors: Anchors, first: Array, sizes: Array) -> tuple[Array, Array, Array]:
    """Gaps and the free tokens within their reach, with the seconds between the two."""
    expected, times = anchors.expected_times(), anchors.hyp.time
    free = anchors.hyp_free.nonzero()[0]
    free = free[times[free].argsort(kind="stable")]
    opens, closes = expected[first], expected[first + sizes - 1]
    middle = times[free].searchsorted((opens + closes) / 2)
    low = np.maximum(times[free].searchsorted(opens - REACH), middle - sizes - _SPARE)
    high = np.minimum(times[free].searchsorted(closes + REACH, "right"), middle + sizes + _SPARE)
    gap, token = np.arange(len(first)).repeat(high - low), free[ranges(low, high - low)]
    return gap, token, distance(times[token], opens[gap], closes[gap])
