"""The alignment display of a terminal: `__` is a gap and `_x_` a substitution."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from asreval.text.characters import is_han
from asreval.text.profiles import Profile
from asreval.views.alignment import DELETION, HIT, INSERTION, PADDING, SUBSTITUTION, Cell, Row, Stack
from asreval.views.selection import FLAG_COLUMNS
from asreval.views.sentences import sentence_ends
from asreval.views.terminal.text import printable, width

Column = tuple[Cell, ...]

_GAP = "__"
_COLOURS = {SUBSTITUTION: "33", DELETION: "31", INSERTION: "32"}
_BOLD, _FAINT = "1", "2"


@dataclass(frozen=True)
class Display:
    profile: Profile
    width: int
    plain: bool = False
    colour: bool = False
    break_at: str = "ref"  # the side whose sentence ends break a long row

    def heading(self, stack: Stack) -> list[str]:
        """The id and slices, then each system's counts."""
        first = stack.rows[0]
        facts = [*(f"{name}={value}" for name, value in slices_of(first)), stack.note]
        about = self._painted(printable("  ".join(filter(None, facts))), _FAINT)
        lines = [f"{self._painted(printable(first['utt_id']), _BOLD)}  {about}"]
        for label, row in zip(_labels([row["system"] for row in stack.rows]), stack.rows, strict=True):
            lines.append(self._painted(f"  {label} {'  '.join([counts_of(row), *flags_of(row)])}", _FAINT))
        return lines

    def alignment(self, stack: Stack) -> Iterator[str]:
        if self.plain:
            labels = ["ref:"] + ["res:"] * len(stack.rows)
        else:
            systems = [row["system"] for row in stack.rows]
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
        row, line = stack.rows[0], int(self.break_at == "hyp")
        text, tokens = row[self.break_at] or "", row[f"{self.break_at}_norm"].split()
        ends = sentence_ends(text, tokens, self.profile, row["lang"])
        count, sentence = stack.starts[line], []
        for column in stack.columns:
            sentence.append(column)
            count += bool(column[line].token)
            if column[line].token and count in ends and count < len(tokens):
                yield sentence
                sentence = []
        if sentence:
            yield sentence


def slices_of(row: Row) -> list[tuple[str, str]]:
    pairs = [("dataset", row["dataset"]), ("lang", row["lang"]), *(row["slices"] or ())]
    return [(name, value) for name, value in pairs if value]


def flags_of(row: Row) -> list[str]:
    return [flag.replace("_", " ") for flag in FLAG_COLUMNS if row[flag]]


def counts_of(row: Row) -> str:
    rate = "" if row["wer"] is None else f" ({row['wer']:.1%})"
    timing = "" if row["mae_ms"] is None else f", MAE {row['mae_ms']:,.0f} ms"
    edits = ", ".join(f"{row[name]:,} {name[:3]}" for name in ("substitutions", "deletions", "insertions"))
    errors = f"{row['errors']:,} {'error' if row['errors'] == 1 else 'errors'}"
    return f"{errors} in {row['ref_tokens']:,}{rate}: {edits}{timing}"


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
