"""The alignments of several systems, stacked in columns under their reference."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from asreval.support.arrays import Array, offsets_of
from asreval.views.ranking import Row

Side = Literal["ref", "hyp"]

HIT, SUBSTITUTION, DELETION, INSERTION, PADDING = "C", "S", "D", "I", "-"
NO_TIME = -1
SIDES: tuple[Side, ...] = ("ref", "hyp")
_LACKING = {"ref": INSERTION, "hyp": DELETION}  # the op whose column has no token on that side
_INSERTIONS_KEPT = 16  # at each end of a long run, in an excerpt


class Cell(NamedTuple):
    op: str
    token: str = ""  # none in a gap
    number: int = -1  # of the token, in its own text
    start: int = NO_TIME
    end: int = NO_TIME


Column = tuple[Cell, ...]  # the reference's cell, then each line's


@dataclass(eq=False)
class Line:
    """One system's row of `utterances`."""

    row: Row
    is_earlier: bool = False  # it is from the run that this one is set against
    pairing: Mapping[str, str | None] = field(default_factory=dict)  # whom each of its speakers stands for

    @cached_property
    def ops(self) -> Array:
        return np.frombuffer(self.row["ops"].encode(), np.uint8)

    @cached_property
    def tokens(self) -> dict[Side, list[str]]:
        return {side: text.split(" ") if (text := self.row[f"{side}_norm"]) else [] for side in SIDES}

    @cached_property
    def times(self) -> dict[Side, Array]:
        """The start and end of each token."""
        return {
            side: np.array(text.split(), np.int64).reshape(-1, 2)
            if (text := self.row[f"{side}_times"])
            else np.full((len(self.tokens[side]), 2), NO_TIME)
            for side in SIDES
        }

    @cached_property
    def steps(self) -> dict[Side, Array]:
        """For each token, its place in `ops`."""
        return {side: (self.ops != ord(_LACKING[side])).nonzero()[0] for side in SIDES}

    @cached_property
    def before(self) -> dict[Side, Array]:
        """For each place in `ops` and for its end, how many tokens come before it."""
        return {side: offsets_of(self.ops != ord(_LACKING[side])) for side in SIDES}

    def cell(self, op: str, side: Side, number: int) -> Cell:
        return Cell(op, self.tokens[side][number], number, *self.times[side][number].tolist())


@dataclass
class Stack:
    """Lines with one reference."""

    lines: Sequence[Line]
    stretch: range  # of reference tokens
    is_excerpt: bool = False  # long runs of insertions are cut short

    @property
    def note(self) -> str:
        stretch, length = self.stretch, self.lines[0].row["ref_tokens"]
        return f"tokens {stretch.start + 1:,} to {stretch.stop:,} of {length:,}" if len(stretch) < length else ""

    @cached_property
    def columns(self) -> list[Column]:
        timed = max(self.lines, key=lambda line: bool(line.row["ref_times"]))
        columns: list[Column] = []
        for number, slots in enumerate(zip(*map(self._slots, self.lines), strict=True), self.stretch.start):
            partners = [slot.pop() for slot in slots] if number in self.stretch else []
            runs = [_cut_short(slot) if self.is_excerpt else slot for slot in slots]
            for index in range(max(map(len, runs))):
                columns.append((Cell(INSERTION), *(run[index] if index < len(run) else Cell(PADDING) for run in runs)))
            if partners:
                ops = {cell.op for cell in partners}
                op = next(op for op in (SUBSTITUTION, DELETION, HIT) if op in ops)
                columns.append((timed.cell(op, "ref", number), *partners))
        return columns

    def _slots(self, line: Line) -> list[list[Cell]]:
        """For each reference token, what was inserted before it and then its partner; last, what comes after."""
        first, last = line.before["ref"].searchsorted([self.stretch.start, self.stretch.stop]).tolist()
        last = len(line.ops) if self.stretch.stop == line.row["ref_tokens"] else last
        slots: list[list[Cell]] = [[]]
        for op, number in zip(line.row["ops"][first:last], line.before["hyp"][first:last].tolist(), strict=True):
            slots[-1].append(Cell(op) if op == DELETION else line.cell(op, "hyp", number))
            if op != INSERTION:
                slots.append([])
        return slots


def by_reference(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """One group, unless the systems were given different references."""
    groups: dict[str, list[Line]] = {}
    for line in lines:
        groups.setdefault(line.row["ref_norm"], []).append(line)
    return iter(groups.values())


def _cut_short(run: list[Cell]) -> list[Cell]:
    left_out = len(run) - 2 * _INSERTIONS_KEPT
    if left_out < _INSERTIONS_KEPT:
        return run
    return [*run[:_INSERTIONS_KEPT], Cell(INSERTION, f"[{left_out:,} more]"), *run[-_INSERTIONS_KEPT:]]
