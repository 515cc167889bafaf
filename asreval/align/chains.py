"""Of an area's free stretches, the series that leaves the fewest errors.

This is an edit distance with shortcuts. It counts what a path saves against deleting every token of the reference
and inserting every token of the hypothesis: a substitution saves one error, a hit two, and a stretch one for each
token that it covers. The table has a row for each slot of the reference and a column for each of the hypothesis.
"""

from bisect import bisect_left
from collections import defaultdict

from asreval.align.lattice import SILENT, Lattice
from asreval.align.stretches import Area, Stretch

_NO_STRETCH = 0


def best_chain(ref: Lattice, hyp: Lattice, area: Area, stretches: list[Stretch]) -> tuple[list[Stretch], int]:
    """The series, and the errors that it leaves. Ties go to the fewest of the sorted stretches, then to the latest."""
    top, left, bottom, right = area
    # A cell holds three digits: the errors saved, less the stretches used, and the number of the last of those.
    base = len(stretches) + 1
    error = base * base
    # A stretch that ends beyond the area arrives in a last, silent row or column, from which no other starts.
    said, heard = [*ref.slots[top:bottom], SILENT, SILENT], [*hyp.slots[left:right], SILENT]
    row = [_NO_STRETCH] * (len(heard) + 1)
    arrivals: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    previous = [_NO_STRETCH]  # for each stretch by its number, the one before it in its best chain
    for slot, token in enumerate(said, top):
        for column, cell in reversed(arrivals.pop(slot, ())):
            _raise(row, column, cell)
        while len(previous) < base and stretches[len(previous) - 1].ref_start == slot:
            _, hyp_start, ref_end, hyp_end, _ = stretches[len(previous) - 1]
            covered = ref.tokens_before[ref_end if ref_end < bottom else bottom] - ref.tokens_before[slot]
            covered += hyp.tokens_before[hyp_end if hyp_end < right else right] - hyp.tokens_before[hyp_start]
            before = row[hyp_start - left]
            cell = before - before % base + covered * error - base + len(previous)
            previous.append(before % base)
            column = hyp_end - left if hyp_end <= right else len(heard)
            if ref_end == slot:
                _raise(row, column, cell)
            else:
                arrivals[ref_end if ref_end <= bottom else bottom + 1].append((column, cell))
        if token:
            row = _next_row(row, token, heard, error)
    chain, number = [], row[-1] % base
    while number != _NO_STRETCH:
        chain.append(stretches[number - 1])
        number = previous[number]
    worst = ref.tokens_before[bottom] - ref.tokens_before[top] + hyp.tokens_before[right] - hyp.tokens_before[left]
    return chain[::-1], worst - (row[-1] + len(chain) * base) // error


def _raise(row: list[int], column: int, cell: int) -> None:
    """A row never falls from left to right, since an insertion saves nothing and loses nothing."""
    if cell > row[column]:
        end = bisect_left(row, cell, column)
        row[column:end] = [cell] * (end - column)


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
