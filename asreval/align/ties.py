"""Among equally good alignments, the one whose hits are closest in time.

    reference    so   the(1.0 s)  the(1.4 s)  plan
    hypothesis   so               the(1.4 s)  plan

Either "the" can be the hit, and the other the deletion. The first would be 400 ms off.

1. `_gaps_with_a_choice` finds the deleted "the", since the hypothesis has that token nearby.
2. `_parts_around` takes some hits on either side of such gaps. Only these parts are searched.
3. `_rivals` finds the pairs of equal tokens that lie on another path with the same counts. All such paths have as
   many hits, so each rival competes with one hit: here the second "the", with the second hit.
4. `_closest_pairs` chooses, for each run of hits that have rivals.
"""

from itertools import groupby, pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from rapidfuzz.distance.Levenshtein import distance

from asreval.align.alignment import WEIGHTS, Alignment, as_strings
from asreval.align.word_times import NO_TIME, TokenTimes
from asreval.support.arrays import Array, is_among, merge_intervals, ranges, run_starts, sums_between

_MARGIN = 16  # hits on either side of a tie that are searched again
_LONGEST_GAP = 60
_MOST_HITS = 200  # in one part
_MOST_CELLS = (2 * _MOST_HITS) ** 2
# Each cost is too large for any sum of those above it to reach.
_SQUARED = 2**40
_ABSOLUTE = 2**110
_UNTIMED = 10**7 * _ABSOLUTE  # a hit without a time is worse than any plausible error
_SUBSTITUTION = 2**180
_ERROR = 2**200
_NO_WAY = 2**240

# A cost, the places of the last pair, and the indices of all the pairs.
_Path: TypeAlias = tuple[int, int, int, tuple[int, ...]]


class _Pairs(NamedTuple):
    """Tokens of the two sides, and the number of the hit that each pair is or competes with."""

    hit: Array
    said: Array
    heard: Array


def closest_in_time(alignment: Alignment, ref: TokenTimes, hyp: TokenTimes, timed_rows: Array) -> Alignment:
    """The counts of every row stay as they are."""
    tied = _gaps_with_a_choice(alignment)
    tied = tied[timed_rows[alignment.gaps.row[tied]]]
    if not len(tied):
        return alignment
    rivals = _rivals(alignment, *_parts_around(alignment, tied))
    contested = np.sort(rivals.hit)
    contested = contested[run_starts(contested)]
    present = _Pairs(contested, alignment.ref_hits[contested], alignment.hyp_hits[contested])
    pairs = np.concatenate([present, rivals], axis=1)
    candidates = _Pairs(*pairs[:, np.lexsort(pairs[::-1])])
    chosen = _closest_pairs(alignment, candidates, _time_costs(ref, hyp, candidates))
    match = alignment.match.copy()
    match[present.heard] = -1
    match[candidates.heard[chosen]] = candidates.said[chosen]
    return Alignment(alignment.ref, alignment.hyp, match, alignment.ref_ends, alignment.hyp_ends)


def _gaps_with_a_choice(alignment: Alignment) -> Array:
    """Another path with as many hits must use a token that is now in a gap, so that token must occur nearby."""
    gaps = alignment.gaps
    ref_sizes, hyp_sizes = gaps.substitutions + gaps.deletions, gaps.substitutions + gaps.insertions
    usable = (np.maximum(ref_sizes, hyp_sizes) <= _LONGEST_GAP).nonzero()[0]
    # An equally good path has as many deletions and insertions, and strays from this one by no more than those.
    unpaired = gaps.deletions + gaps.insertions
    reach = np.minimum(alignment.row_sums(unpaired)[gaps.row], unpaired + _MARGIN // 2)[usable]
    usable, reach = usable[reach > 0], reach[reach > 0]
    tied = np.zeros(len(gaps.row), bool)
    sides = (
        (alignment.ref, gaps.ref_start, ref_sizes, alignment.ref_starts, alignment.ref_ends),
        (alignment.hyp, gaps.hyp_start, hyp_sizes, alignment.hyp_starts, alignment.hyp_ends),
    )
    for (own, starts, sizes, _, _), (other, other_starts, other_sizes, row_starts, row_ends) in (sides, sides[::-1]):
        low = np.maximum(other_starts[usable] - reach, row_starts[gaps.row[usable]])
        high = np.minimum(other_starts[usable] + other_sizes[usable] + reach, row_ends[gaps.row[usable]])
        lost = own[ranges(starts[usable], sizes[usable])] + (usable << 32).repeat(sizes[usable])
        nearby = other[ranges(low, high - low)] + (usable << 32).repeat(high - low)
        tied[lost[is_among(lost, np.sort(nearby))] >> 32] = True
    return tied.nonzero()[0]


def _parts_around(alignment: Alignment, tied: Array) -> tuple[Array, Array]:
    """The hit before each part, or -1, and the hit after it. No part spans two rows."""
    gaps = alignment.gaps
    row_hits = np.r_[-1, alignment.hyp_hits.searchsorted(alignment.hyp_ends)]
    rows, hit = gaps.row[tied], gaps.next_hit[tied]
    margin = _MARGIN + gaps.deletions[tied] + gaps.insertions[tied]
    lows, highs = np.maximum(hit - 1 - margin, row_hits[rows]), np.minimum(hit + margin, row_hits[rows + 1])
    lows, highs = merge_intervals(lows, highs)
    counts = -((lows - highs) // _MOST_HITS)
    before = lows.repeat(counts) + _MOST_HITS * ranges(np.zeros_like(counts), counts)
    after = np.minimum(before + _MOST_HITS, highs.repeat(counts))
    said, heard = (hits[after] - _just_after(hits, before) for hits in (alignment.ref_hits, alignment.hyp_hits))
    is_small = said * heard <= _MOST_CELLS
    return before[is_small], after[is_small]


def _just_after(hits: Array, numbers: Array) -> Array:
    """The token that follows each of these hits; the first of all for -1."""
    return np.where(numbers < 0, 0, hits[numbers] + 1)


def _rivals(alignment: Alignment, before: Array, after: Array) -> _Pairs:
    """A pair lies on a best path if the cheapest ways to it and from it cost as much as the whole part does."""
    gaps = alignment.gaps
    first, last = (gaps.next_hit.searchsorted(hits, "right") for hits in (before, after))
    substitutions, deletions, insertions = (
        sums_between(counts, first, last) for counts in (gaps.substitutions, gaps.deletions, gaps.insertions)
    )
    starts = _just_after(alignment.ref_hits, before), _just_after(alignment.hyp_hits, before)
    parts = np.array([*starts, alignment.ref_hits[after], alignment.hyp_hits[after]])
    errors = substitutions + deletions + insertions
    texts = as_strings(alignment.ref, alignment.hyp)
    pairs = _equal_tokens(alignment, parts, deletions, insertions)
    # Counting errors is much quicker than weighing them, and rules out most pairs.
    pairs = pairs[:, _costs_around(*texts, parts, pairs, (1, 1, 1)).sum(axis=0) == errors[pairs[0]]]
    (part, said, heard), (to_it, from_it) = pairs, _costs_around(*texts, parts, pairs, WEIGHTS)
    is_rival = to_it + from_it == (errors * WEIGHTS[0] + substitutions)[part]
    # A hit takes two tokens, as does a substitution, and any other error takes one.
    errors_before, substitutions_before = np.divmod(to_it, WEIGHTS[0])
    hits_before = (said + heard - np.add(*starts)[part] - errors_before - substitutions_before) // 2
    return _Pairs((before[part] + 1 + hits_before)[is_rival], said[is_rival], heard[is_rival])


def _costs_around(ref: str, hyp: str, parts: Array, pairs: Array, weights: tuple[int, int, int]) -> Array:
    """Two rows: from the start of each pair's part to the pair, and from there to the part's end."""
    costs = [
        (distance(ref[a:i], hyp[b:j], weights=weights), distance(ref[i + 1 : c], hyp[j + 1 : d], weights=weights))
        for i, j, a, b, c, d in zip(*pairs[1:].tolist(), *parts[:, pairs[0]].tolist(), strict=True)
    ]
    return np.array(costs, np.int64).reshape(-1, 2).T


def _equal_tokens(alignment: Alignment, parts: Array, deletions: Array, insertions: Array) -> Array:
    """Three rows: the part and the places of each pair that is no hit, but that the part's errors could reach."""
    ref_start, hyp_start, ref_end, hyp_end = parts
    said, heard = ranges(ref_start, ref_end - ref_start), ranges(hyp_start, hyp_end - hyp_start)
    part = np.arange(len(ref_start)).repeat(ref_end - ref_start)
    diagonal = said + (hyp_start - ref_start)[part]
    lowest = np.maximum(diagonal - deletions[part], hyp_start[part])
    beyond = np.minimum(diagonal + insertions[part] + 1, hyp_end[part])
    # Sorted by token and then by place, the partners of a reference token lie together.
    keys, wanted = (
        np.sort(alignment.hyp[heard].astype(np.int64) << 32 | heard),
        alignment.ref[said].astype(np.int64) << 32,
    )
    first = keys.searchsorted(wanted | lowest)
    counts = keys.searchsorted(wanted | beyond) - first
    pairs = np.array([part.repeat(counts), said.repeat(counts), keys[ranges(first, counts)] & 0xFFFFFFFF])
    return pairs[:, alignment.match[pairs[2]] != pairs[1]]


def _time_costs(ref: TokenTimes, hyp: TokenTimes, pairs: _Pairs) -> list[int]:
    """Equal sums of absolute errors go to the smaller squares, then to the earlier hypothesis."""
    edges = (ref.start[pairs.said], hyp.start[pairs.heard], ref.end[pairs.said], hyp.end[pairs.heard])
    return [
        _UNTIMED if start == end == NO_TIME else _edge_cost(start, heard_start) + _edge_cost(end, heard_end)
        for start, heard_start, end, heard_end in zip(*(times.tolist() for times in edges), strict=True)
    ]


def _edge_cost(said: int, heard: int) -> int:
    if said == NO_TIME:
        return 0
    error = heard - said
    return _UNTIMED if heard == NO_TIME else abs(error) * _ABSOLUTE + error * error * _SQUARED + error


def _closest_pairs(alignment: Alignment, pairs: _Pairs, time_costs: list[int]) -> list[int]:
    """One of the sorted pairs for each hit: the fewest errors between them, then the least time error."""
    opens_run = np.diff(pairs.hit, prepend=-2) > 1
    run_bounds = np.append(opens_run.nonzero()[0], len(opens_run))
    first_hits, last_hits = pairs.hit[run_bounds[:-1]], pairs.hit[run_bounds[1:] - 1]
    sides = alignment.ref_hits, alignment.hyp_hits
    starts = zip(*((_just_after(hits, first_hits - 1) - 1).tolist() for hits in sides), strict=True)
    ends = zip(*(hits[last_hits + 1].tolist() for hits in sides), strict=True)
    hit, said, heard = (column.tolist() for column in pairs)
    chosen: list[int] = []
    for run, start, end in zip(pairwise(run_bounds.tolist()), starts, ends, strict=True):
        paths: list[_Path] = [(0, start[0], start[1], ())]
        for _, rivals in groupby(range(*run), hit.__getitem__):
            ways = [(pair, _best_way(paths, said[pair], heard[pair])) for pair in rivals]
            paths = [(cost + time_costs[pair], said[pair], heard[pair], (*way, pair)) for pair, (cost, way) in ways]
        chosen += _best_way(paths, *end)[1]
    return chosen


def _best_way(paths: list[_Path], said: int, heard: int) -> tuple[int, tuple[int, ...]]:
    """The cost and the pairs of the best path that can go on to these tokens. A tie goes to the latest."""
    best: tuple[int, tuple[int, ...]] = _NO_WAY, ()
    for cost, last_said, last_heard, pairs in paths:
        down, across = said - last_said - 1, heard - last_heard - 1
        if down >= 0 and across >= 0:
            cost += down * _ERROR + across * _SUBSTITUTION if down > across else across * _ERROR + down * _SUBSTITUTION
            if cost <= best[0]:
                best = cost, pairs
    return best
