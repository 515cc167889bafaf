"""Give the hypothesis tokens that found no pair to the segments that still lack as many: the substitutions.

A gap is a run of unpaired tokens in one segment.
"""

import numpy as np

from asreval.inputs.matching.anchors import REACH, Anchors
from asreval.inputs.matching.neighbours import NOBODY, neighbours_marked
from asreval.support.arrays import Array, ranges, run_starts

_SPARE = 16  # tokens that a gap considers on each side, beyond its own size
_SLACK = 0.5  # seconds


def substitutions(anchors: Anchors) -> Array:
    """For each hypothesis token, the segment in which it replaces a token, or NOBODY."""
    ref, hyp, is_paired = anchors.ref, anchors.hyp, anchors.partner != NOBODY
    starts = run_starts(is_paired, ref.segment).nonzero()[0]
    first, sizes = starts[~is_paired[starts]], np.diff(starts, append=len(is_paired))[~is_paired[starts]]
    # The hypothesis tokens of the pairs that close each gap, within its segment.
    low, high = (
        np.where((pair != NOBODY) & (ref.segment[pair] == ref.segment[first]), anchors.partner[pair], NOBODY)
        for pair in (found[first] for found in neighbours_marked(is_paired))
    )
    expected = anchors.expected_times()
    opens, closes = expected[first], expected[first + sizes - 1]
    gap, token = _candidates(anchors, sizes, opens, closes, low, high)

    # A token is surest where it continues one of those pairs, and more so in the same span.
    sureness = np.zeros(len(token), int)
    for pair, neighbour in zip((low[gap], high[gap]), neighbours_marked(~anchors.hyp_free), strict=True):
        sureness += ((pair != NOBODY) & (pair == neighbour[token])) * (1 + 2 * (hyp.span[pair] == hyp.span[token]))
    start, end = ref.start[first[gap]], ref.end[first[gap]]
    outside, late = distance(hyp.time[token], start, end), distance(hyp.time[token], opens[gap], closes[gap])
    # A span that only borders on the segment keeps its words, which may be a longer reading of its own.
    is_timed = hyp.start[token] == hyp.end[token]
    is_near = (np.minimum(outside, late) <= np.where(sureness > 0, REACH, _SLACK)) & (
        is_timed | ((hyp.start[token] < end) & (hyp.end[token] > start))
    )
    allowed = (anchors.fit(first[gap], token) & ((sureness > 2) | is_near)).nonzero()[0]
    order = allowed[np.lexsort((late[allowed], outside[allowed], -sureness[allowed]))]

    room, segments = sizes.tolist(), ref.segment[first].tolist()
    given: dict[int, int] = {}
    for place, heard in zip(gap[order].tolist(), token[order].tolist(), strict=True):
        if room[place] and heard not in given:
            room[place] -= 1
            given[heard] = segments[place]
    places = np.full(len(hyp.tokens), NOBODY)
    places[list(given)] = list(given.values())
    return _in_turn(anchors, places)


def distance(times: Array, starts: Array, ends: Array) -> Array:
    return np.maximum(np.maximum(starts - times, times - ends), 0)


def _candidates(
    anchors: Anchors, sizes: Array, opens: Array, closes: Array, low: Array, high: Array
) -> tuple[Array, Array]:
    """Gaps, and the free tokens that lie near them in time or next to their pairs."""
    free = anchors.hyp_free.nonzero()[0]
    by_time = free[anchors.hyp.time[free].argsort(kind="stable")]
    times = anchors.hyp.time[by_time]
    middle, after_low, before_high = (
        times.searchsorted((opens + closes) / 2),
        free.searchsorted(low),
        free.searchsorted(high),
    )
    windows = [
        (
            by_time,
            np.maximum(times.searchsorted(opens - REACH), middle - sizes - _SPARE),
            np.minimum(times.searchsorted(closes + REACH, "right"), middle + sizes + _SPARE),
        ),
        (free, after_low, np.minimum(after_low + sizes * (low != NOBODY), len(free))),
        (free, np.maximum(before_high - sizes, 0), before_high),
    ]
    gaps = [np.arange(len(sizes)).repeat(end - start) for _, start, end in windows]
    return np.concatenate(gaps), np.concatenate([tokens[ranges(start, end - start)] for tokens, start, end in windows])


def _in_turn(anchors: Anchors, places: Array) -> Array:
    """Neighbours in one span can change places at no cost, so they go to their segments in turn."""
    hits, placed = anchors.hit_segments(), (places != NOBODY).nonzero()[0]
    before, after = (hits[found[placed]] for found in neighbours_marked(~anchors.hyp_free))
    stretch, own = run_starts(anchors.hyp_free, anchors.hyp.span).cumsum()[placed], places[placed]
    places[placed] = own[np.lexsort((own, own == after, own != before, stretch))]
    return places
