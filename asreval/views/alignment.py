"""The alignments of several systems, stacked in columns under their reference."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from asreval.support.arrays import Array, offsets_of

Row = dict[str, Any]
Stretch = tuple[int, int]  # of reference tokens, the end excluded

HIT, SUBSTITUTION, DELETION, INSERTION, PADDING = "C", "S", "D", "I", "-"
NO_TIME = -1


class Cell(NamedTuple):
    op: str
    token: str = ""  # none in a gap
    start: int = NO_TIME
    end: int = NO_TIME


@dataclass
class Stack:
    rows: Sequence[Row]
    columns: list[tuple[Cell, ...]]  # the reference's cell, then each row's
    stretch: Stretch

    @property
    def starts(self) -> tuple[int, int]:
        """How many tokens of the reference, and of the first system, come before the columns."""
        ops, positions = _ops(self.rows[0])
        return self.stretch[0], int(((positions < self.stretch[0]) & (ops != ord(DELETION))).sum())

    @property
    def note(self) -> str:
        (first, last), length = self.stretch, self.rows[0]["ref_tokens"]
        return f"tokens {first + 1:,} to {last:,} of {length:,}" if last - first < length else ""


def stacks(rows: Sequence[Row], most_tokens: int | None = None) -> Iterator[Stack]:
    """One utterance: one stack, unless the systems were given different references.

    Of a reference that is longer than `most_tokens`, the stretch with the most errors.
    """
    by_reference: dict[str, list[Row]] = {}
    for row in rows:
        by_reference.setdefault(row["ref_norm"], []).append(row)
    for group in by_reference.values():
        length = group[0]["ref_tokens"]
        stretch = _worst_stretch(group, most_tokens) if most_tokens and length > most_tokens else (0, length)
        yield Stack(group, _columns(group, stretch), stretch)


def _ops(row: Row) -> tuple[Array, Array]:
    """The letter of each column, and how many reference tokens come before it."""
    ops = np.frombuffer(row["ops"].encode(), np.uint8)
    return ops, offsets_of(ops != ord(INSERTION))[:-1]


def _worst_stretch(rows: Sequence[Row], size: int) -> Stretch:
    ops, positions = _ops(max(rows, key=lambda row: row["errors"]))
    length = rows[0]["ref_tokens"]
    errors = offsets_of(np.bincount(np.minimum(positions[ops != ord(HIT)], length - 1), minlength=length))
    first = int((errors[size:] - errors[:-size]).argmax())
    return first, first + size


def _tokens(row: Row, side: str, first: int, last: int) -> Iterator[tuple[str, int, int]]:
    tokens = row[f"{side}_norm"].split(" ", last)[first:last]
    times = row.get(f"{side}_times")
    edges = times.split(" ", 2 * last)[2 * first : 2 * last] if times else [NO_TIME] * 2 * len(tokens)
    return zip(tokens, map(int, edges[::2]), map(int, edges[1::2]), strict=True)


def _slots(row: Row, stretch: Stretch) -> list[list[Cell]]:
    """For each reference token, what was inserted before it and then its partner; last, what comes after."""
    ops, positions = _ops(row)
    first, last = positions.searchsorted(stretch)
    last = len(ops) if stretch[1] == row["ref_tokens"] else last
    heard = _tokens(row, "hyp", *offsets_of(ops != ord(DELETION))[[first, last]].tolist())
    slots: list[list[Cell]] = [[]]
    for op in row["ops"][first:last]:
        slots[-1].append(Cell(op) if op == DELETION else Cell(op, *next(heard)))
        if op != INSERTION:
            slots.append([])
    return slots


def _columns(rows: Sequence[Row], stretch: Stretch) -> list[tuple[Cell, ...]]:
    said = _tokens(max(rows, key=lambda row: bool(row.get("ref_times"))), "ref", *stretch)
    columns: list[tuple[Cell, ...]] = []
    for slots in zip(*(_slots(row, stretch) for row in rows), strict=True):
        token = next(said, None)
        partners = [slot.pop() for slot in slots] if token else []
        for index in range(max(map(len, slots))):
            inserted = (slot[index] if index < len(slot) else Cell(PADDING) for slot in slots)
            columns.append((Cell(INSERTION), *inserted))
        if token:
            ops = {cell.op for cell in partners}
            op = next(op for op in (SUBSTITUTION, DELETION, HIT) if op in ops)
            columns.append((Cell(op, *token), *partners))
    return columns
