"""The alignment display of a terminal: `__` is a gap and `_x_` a substitution."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from asreval.text.characters import is_han
from asreval.text.profiles import Profile
from asreval.views.alignment import DELETION, HIT, INSERTION, PADDING, SUBSTITUTION, Cell, Column, Line, Side, Stack
from asreval.views.facts import counts_of, flags_of, slices_of
from asreval.views.names import short_names
from asreval.views.recordings import wrong_turns
from asreval.views.terminal.text import printable, width
from asreval.views.written import sentence_ends

_LABEL_LENGTH = 24
_GAP = "__"
_COLOURS = {SUBSTITUTION: "33", DELETION: "31", INSERTION: "32"}
_BOLD, _FAINT = "1", "2"


@dataclass(frozen=True)
class Display:
    profile: Profile
    width: int
    plain: bool = False
    colour: bool = False
    break_at: Side = "ref"  # the side whose sentence ends break a long row

    def heading(self, stack: Stack) -> Iterator[str]:
        """The id and slices, then each system's counts."""
        first = stack.lines[0].row
        about = self._painted(printable("  ".join(filter(None, [*slices_of(first), stack.note]))), _FAINT)
        yield f"{self._painted(printable(first['utt_id']), _BOLD)}  {about}"
        labels = _labels([_named(line, line.row["system"]) for line in stack.lines])
        for label, line in zip(labels, stack.lines, strict=True):
            yield self._painted(f"  {label} {'  '.join([counts_of(line.row), *flags_of(line)])}", _FAINT)
            for turn in wrong_turns(line):
                yield textwrap.fill(turn, self.width, initial_indent=" " * 4, subsequent_indent=" " * 6)

    def alignment(self, stack: Stack) -> Iterator[str]:
        if self.plain:
            labels = ["ref:", *("was:" if line.is_earlier else "res:" for line in stack.lines)]
        else:
            names = short_names(list({line.row["system"]: None for line in stack.lines}), _LABEL_LENGTH)
            systems = [_named(line, names[line.row["system"]]) for line in stack.lines]
            labels = [f"{label} " for label in _labels(["ref", *(systems if systems[1:] else ["res"])])]
        room = self.width - width(labels[0])
        parts = [stack.columns]
        if len(list(_wrapped(stack.columns, room))) > 1:
            parts = list(self._sentences(stack))
            parts = parts if self.plain else [part for whole in parts for part in _wrapped(whole, room)]
        for number, columns in enumerate(parts):
            if number:
                yield ""
            for index, label in enumerate(labels):
                yield (label + self._line(columns, index)).rstrip()

    def _line(self, columns: Sequence[Column], index: int) -> str:
        pieces = []
        for space, column in zip(_spaces(columns), columns, strict=True):
            cell = column[index]
            text = "" if cell.op == PADDING and not self.plain else _marked(cell)
            indent = " " * (not self.plain and column[0].op == SUBSTITUTION and cell.op == HIT)
            padding = "" if self.plain else " " * (_column_width(column) - width(indent + text))
            pieces.append(space + indent + self._painted(text, _COLOURS.get(cell.op)) + padding)
        return "".join(pieces)

    def _painted(self, text: str, code: str | None) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self.colour and code and text else text

    def _sentences(self, stack: Stack) -> Iterator[list[Column]]:
        """By the reference's punctuation, or the first system's."""
        ends, index = sentence_ends(stack.lines[0], self.break_at, self.profile), int(self.break_at == "hyp")
        ends -= {0, len(stack.lines[0].tokens[self.break_at])}
        sentence: list[Column] = []
        for column in stack.columns:
            sentence.append(column)
            if column[index].number + 1 in ends:
                yield sentence
                sentence = []
        if sentence:
            yield sentence


def _named(line: Line, name: str) -> str:
    return f"{name}, before" if line.is_earlier else name


def _labels(names: Sequence[str]) -> list[str]:
    labels = [f"{printable(name)}:" for name in names]
    widest = max(map(width, labels))
    return [label + " " * (widest - width(label)) for label in labels]


def _marked(cell: Cell) -> str:
    token = printable(cell.token)
    return f"_{token}_" if cell.op == SUBSTITUTION else token or _GAP


def _column_width(column: Column) -> int:
    return max(width(_marked(cell)) for cell in column if cell.op != PADDING)


def _spaces(columns: Sequence[Column]) -> list[str]:
    """What stands before each column: a space, but not between two of Han characters."""
    han = [all(is_han(cell.token[0]) for cell in column if cell.token) for column in columns]
    return ["" if not index or (han[index - 1] and han[index]) else " " for index in range(len(han))]


def _wrapped(columns: list[Column], room: int) -> Iterator[list[Column]]:
    start = used = 0
    for index, (space, column) in enumerate(zip(_spaces(columns), columns, strict=True)):
        needed = _column_width(column)
        used += len(space) + needed
        if used > room and index > start:
            yield columns[start:index]
            start, used = index, needed
    yield columns[start:]
