"""Edit distance in which two tokens may pair only where their times overlap.

Pairing two tokens saves one error, or two if they are equal, against deleting one and inserting the other. So the
fewest errors belong to the chain of pairs that saves most. Each reference token can reach only a narrow band of the
hypothesis, and one step of the search takes the next band of every pair of streams at once.
"""

from typing import NamedTuple

import numpy as np

from asreval.support.arrays import Array, offsets_of, ranges
from asreval.support.errors import AsrevalError

MAX_CANDIDATES = 200_000_000  # pairs of tokens within reach of each other, between two streams
_PAIR_SHIFT = 32  # a saving carries its pair's number above these bits, so one running maximum serves all pairs


class TimedStreams(NamedTuple):
    """Streams of tokens, one after another."""

    tokens: Array
    starts: Array
    ends: Array
    offsets: Array  # of each stream

    def envelope(self, stream: int) -> tuple[Array, Array]:
        """Times that never go back, and that take in each token's own."""
        part = slice(self.offsets[stream], self.offsets[stream + 1])
        return np.minimum.accumulate(self.starts[part][::-1])[::-1], np.maximum.accumulate(self.ends[part])


class CollarSearch:
    """For each pair of a reference's stream and a hypothesis's, `savings` has the errors that pairing them saves."""

    def __init__(self, ref: TimedStreams, hyp: TimedStreams, ref_streams: Array, hyp_streams: Array) -> None:
        bands = [_bands(ref, hyp, *pair) for pair in zip(ref_streams.tolist(), hyp_streams.tolist(), strict=True)]
        self._offsets = offsets_of(np.array([band.shape[1] for band in bands], np.int64))  # of each pair's bands
        self._said, self._low, self._high = np.concatenate([np.zeros((3, 0), np.int64), *bands], axis=1)
        self._first_cell = np.zeros(len(self._said), np.int64)
        # In each cell, how far back the token lies that the best chain pairs with the band's own; -1 for none.
        widths = self._high - self._low + 1
        self._back = np.empty(widths.sum(), np.min_scalar_type(-widths.max(initial=1)))
        self.savings = self._search(ref, hyp)

    def _search(self, ref: TimedStreams, hyp: TimedStreams) -> Array:
        counts = np.diff(self._offsets)
        searched = counts.nonzero()[0]
        firsts, lasts = self._offsets[searched], self._offsets[searched + 1] - 1
        # `best` has, for each pair and each place in its hypothesis, the saving of the best chain that ends before it.
        sizes = self._high[lasts] - self._low[firsts] + 1
        best = (searched << _PAIR_SHIFT).repeat(sizes)
        origins = offsets_of(sizes)[:-1] - self._low[firsts]
        known = np.roll(self._high, 1)  # `best` is filled up to here, and has the same value beyond
        known[firsts] = self._low[firsts]
        active, filled = np.arange(len(searched)), 0
        for step in range(counts.max(initial=0)):
            active = active[firsts[active] + step <= lasts[active]]
            bands = firsts[active] + step
            widths = self._high[bands] - self._low[bands] + 1
            places, origin, said = ranges(self._low[bands], widths), origins[active].repeat(widths), self._said[bands]
            before = best[origin + np.minimum(places, known[bands].repeat(widths))]
            heard = places - 1
            overlap = (ref.starts[said].repeat(widths) < hyp.ends[heard]) & (
                ref.ends[said].repeat(widths) > hyp.starts[heard]
            )
            saving = overlap * (1 + (ref.tokens[said].repeat(widths) == hyp.tokens[heard]))
            after = before.copy()
            np.maximum(before[1:], before[:-1] + saving[1:], out=after[1:])
            best[origin + places] = np.maximum.accumulate(after, out=after)
            cells = np.arange(len(places))
            rise = np.maximum.accumulate(cells * (np.diff(after, prepend=0) > 0))
            self._back[filled : filled + len(cells)] = np.where(after > before, cells - rise, -1)
            self._first_cell[bands] = filled + widths.cumsum() - widths
            filled += len(cells)
        savings = np.zeros(len(counts), np.int64)
        savings[searched] = best[origins + self._high[lasts]] - (searched << _PAIR_SHIFT)
        return savings

    def chains(self, pairs: Array) -> tuple[Array, Array]:
        """The places of the tokens that the best chains of these pairs of streams pair."""
        back, found = self._back.data, []
        for pair in pairs.tolist():
            own = np.arange(self._offsets[pair], self._offsets[pair + 1])[::-1]
            bands = (column[own].tolist() for column in (self._said, self._low, self._high, self._first_cell))
            place = int(self._high[own].max(initial=0))
            for said, low, high, first_cell in zip(*bands, strict=True):
                place = high if place > high else place
                if place > low and (distance := back[first_cell + place - low]) >= 0:
                    place -= distance + 1
                    found += [said, place]
        return np.array(found[::2], np.int64), np.array(found[1::2], np.int64)


def _bands(ref: TimedStreams, hyp: TimedStreams, ref_stream: int, hyp_stream: int) -> Array:
    """Each reference token that has any hypothesis token in reach, the first of those and the one after the last."""
    (starts, ends), (hyp_starts, hyp_ends) = ref.envelope(ref_stream), hyp.envelope(hyp_stream)
    low, high = hyp_ends.searchsorted(starts, "right"), hyp_starts.searchsorted(ends)
    said = (high > low).nonzero()[0]
    if (high - low)[said].sum() > MAX_CANDIDATES:
        raise AsrevalError(
            f"two speakers have over {MAX_CANDIDATES:,} pairs of words within the collar of each other; "
            "check the unit of the times, or choose a smaller --collar"
        )
    return np.array(
        [said + ref.offsets[ref_stream], low[said] + hyp.offsets[hyp_stream], high[said] + hyp.offsets[hyp_stream]]
    )
