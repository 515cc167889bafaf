"""Of an area's free stretches, the series that leaves the fewest errors.

This is an edit distance with shortcuts. It counts what a path saves against deleting every token of the reference
and inserting every token of the hypothesis: a substitution saves one error, a hit two, and a stretch one for each
token that it covers. The table has a row for each slot of the reference and a column for each of the hypothesis.
"""

import math
from bisect import bisect_left
from collections import defaultdict

from asreval.align.lattice import SILENT, Lattice
from asreval.align.stretches import Area, Stretch

_NO_STRETCH = 0


def best_chain(ref: Lattice, hyp: Lattice, area: Area, stretches: list[Stretch]) -> tuple[list[Stretch], int]:
    """The series, and the errors that it leaves. Ties go to the fewest of the sorted stretches, then to the latest."""
    table = _Table(ref, hyp, area, len(stretches))
    # The stretches are numbered from 1. For each, the one before it on the best path to its start.
    previous = [_NO_STRETCH]
    for number, stretch in enumerate(stretches, 1):
        table.go_down_to(stretch.ref_start)
        previous.append(table.take(stretch, number))
    saved, number = table.finish()
    chain = []
    while number != _NO_STRETCH:
        chain.append(stretches[number - 1])
        number = previous[number]
    return chain[::-1], table.tokens_in(*area) - saved


class _Table:
    """One row of it at a time. A cell is one number, so that the best path is the largest:

    errors saved * `_error` - stretches taken * `_base` + the number of the last stretch

    A stretch that ends beyond the area arrives in one more row or column, from which no other starts.
    """

    def __init__(self, ref: Lattice, hyp: Lattice, area: Area, stretches: int) -> None:
        self._ref, self._hyp = ref, hyp
        self._slot, self._left, self._bottom, self._right = area
        self._base = stretches + 1
        self._error = self._base**2
        self._heard = [*hyp.slots[self._left : self._right], SILENT]
        self._row = [_NO_STRETCH] * (len(self._heard) + 1)
        self._arrivals: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)  # for a slot, columns and cells

    def go_down_to(self, slot: int) -> None:
        while self._slot < slot:
            if self._slot < self._bottom and (said := self._ref.slots[self._slot]):
                self._row = _next_row(self._row, said, self._heard, self._error)
            self._slot += 1
            for column, cell in reversed(self._arrivals.pop(self._slot, ())):
                self._raise(column, cell)

    def take(self, stretch: Stretch, number: int) -> int:
        """Carry the best path through a stretch that starts in this row. Gives the last stretch of that path."""
        ref_start, hyp_start, ref_end, hyp_end, _ = stretch
        before = self._row[hyp_start - self._left]
        last, saved = before % self._base, self.tokens_in(ref_start, hyp_start, ref_end, hyp_end)
        cell = before - last + saved * self._error - self._base + number
        column = min(hyp_end, self._right + 1) - self._left
        if ref_end == ref_start:
            self._raise(column, cell)
        else:
            self._arrivals[min(ref_end, self._bottom + 1)].append((column, cell))
        return last

    def finish(self) -> tuple[int, int]:
        """The errors that the best path saves, and its last stretch."""
        self.go_down_to(self._bottom + 1)
        rest, last = divmod(self._row[-1], self._base)
        return math.ceil(rest / self._base), last

    def tokens_in(self, ref_start: int, hyp_start: int, ref_end: int, hyp_end: int) -> int:
        """Of both sides, as far as they lie in the area."""
        said, heard = self._ref.tokens_before, self._hyp.tokens_before
        return said[min(ref_end, self._bottom)] - said[ref_start] + heard[min(hyp_end, self._right)] - heard[hyp_start]

    def _raise(self, column: int, cell: int) -> None:
        """A row never falls from left to right, since an insertion saves nothing and loses nothing."""
        if cell > self._row[column]:
            end = bisect_left(self._row, cell, column)
            self._row[column:end] = [cell] * (end - column)


def _next_row(row: list[int], said: str, hyp: list[str], error: int) -> list[int]:
    best = diagonal = row[0]
    following, hit = [best], 2 * error
    for above, heard in zip(row[1:], hyp, strict=True):
        if heard:
            diagonal += hit if heard == said else error
        if diagonal > best:
            best = diagonal
        if above > best:
            best = above
        following.append(best)
        diagonal = above
    return following
