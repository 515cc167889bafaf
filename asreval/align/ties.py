"""Among equally good alignments, the one whose hits are closest in time."""

from functools import lru_cache

import numpy as np

from asreval.align.alignment import Alignment
from asreval.align.word_times import NO_TIME, TokenTimes
from asreval.support.arrays import Array, is_among, merge_intervals, ranges

_MARGIN = 16  # hits on either side of a tie that are searched again
_LONGEST_GAP = 60
_MOST_HITS = 200  # in one search
# Each cost is too large for any sum of those above it to reach.
_SQUARED = 2**40
_ABSOLUTE = 2**110
_UNTIMED = 10**7 * _ABSOLUTE  # a hit without a time is worse than any plausible error
_SUBSTITUTION = 2**180
_ERROR = 2**200


def closest_in_time(alignment: Alignment, ref: TokenTimes, hyp: TokenTimes, timed_rows: Array) -> Alignment:
    gaps = alignment.gaps
    tied = _gaps_with_a_choice(alignment)
    tied = tied[timed_rows[gaps.row[tied]]]
    if not len(tied):
        return alignment
    # A search runs from just after one hit to just before another, within one row.
    row_hits = np.r_[-1, alignment.hyp_hits.searchsorted(alignment.hyp_ends)]
    rows, hit = gaps.row[tied], gaps.next_hit[tied]
    margin = _MARGIN + gaps.deletions[tied] + gaps.insertions[tied]
    lows, highs = np.maximum(hit - 1 - margin, row_hits[rows]), np.minimum(hit + margin, row_hits[rows + 1])
    match = alignment.match.copy()
    ref_hits, hyp_hits = np.append(alignment.ref_hits, -1), np.append(alignment.hyp_hits, -1)
    for low, high in zip(*(side.tolist() for side in merge_intervals(lows, highs)), strict=True):
        for before in range(low, high, _MOST_HITS):
            after = min(before + _MOST_HITS, high)
            said, heard = (slice(ref_hits[before] + 1, ref_hits[after]), slice(hyp_hits[before] + 1, hyp_hits[after]))
            if (said.stop - said.start) * (heard.stop - heard.start) <= (2 * _MOST_HITS) ** 2:
                hits = _search(_items(alignment.ref, ref, said), _items(alignment.hyp, hyp, heard), after - before - 1)
                match[heard] = [-1 if hit < 0 else hit + said.start for hit in hits]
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


def _items(tokens: Array, times: TokenTimes, part: slice) -> list[tuple[int, int, int]]:
    return list(zip(tokens[part].tolist(), times.start[part].tolist(), times.end[part].tolist(), strict=True))


def _time_cost(start: int, end: int, heard_start: int, heard_end: int) -> int:
    """Equal sums of absolute errors go to the smaller squares, then to the earlier hypothesis."""
    cost = _UNTIMED if start == end == NO_TIME else 0
    for said, heard in ((start, heard_start), (end, heard_end)):
        if said != NO_TIME:
            cost += _UNTIMED if heard == NO_TIME else _error_cost(heard - said)
    return cost


@lru_cache(maxsize=4096)
def _error_cost(error: int) -> int:
    return abs(error) * _ABSOLUTE + error * error * _SQUARED + error


def _search(ref: list[tuple[int, int, int]], hyp: list[tuple[int, int, int]], hits: int) -> list[int]:
    """The best chain of equal tokens: fewest errors, then most hits, then least time error."""
    places: dict[int, list[int]] = {}
    for j, (token, _, _) in enumerate(hyp):
        places.setdefault(token, []).append(j)
    # With so many hits, no path can leave this band.
    below, above = len(ref) - hits, len(hyp) - hits
    # Each chain: its cost, its last pair and the chain before it.
    chains: list[tuple] = [(0, -1, -1, None)]

    def best_to(i: int, j: int) -> tuple[int, tuple]:
        best, previous = _ERROR * (len(ref) + len(hyp) + 1), chains[0]
        for chain in reversed(chains):
            down, across = i - chain[1] - 1, j - chain[2] - 1
            if down > below:
                break
            if down >= 0 and across >= 0:
                longer, shorter = (down, across) if down > across else (across, down)
                cost = chain[0] + longer * _ERROR + shorter * _SUBSTITUTION
                if cost < best:
                    best, previous = cost, chain
        return best, previous

    taken = [0] * len(hyp)  # by so many chains
    for i, (token, start, end) in enumerate(ref):
        latest = chains[-1]
        # A pair whose tokens have no other partner is the best way to the pair straight after it.
        is_sole = latest[1] == i - 1 and i > 0 and chains[-2][1] < i - 1 and taken[latest[2]] == 1
        for j in places.get(token, ()):
            if -below <= j - i <= above:
                cost, previous = (latest[0], latest) if is_sole and latest[2] == j - 1 else best_to(i, j)
                _, heard_start, heard_end = hyp[j]
                chains.append((cost + _time_cost(start, end, heard_start, heard_end), i, j, previous))
                taken[j] += 1
    match, chain = [-1] * len(hyp), best_to(len(ref), len(hyp))[1]
    while chain[3]:
        match[chain[2]], chain = chain[1], chain[3]
    return match
