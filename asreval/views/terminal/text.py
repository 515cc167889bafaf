"""Text for a terminal."""

import re
from collections.abc import Sequence
from itertools import zip_longest

# Control characters, and those that reorder or break a line.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Users' text with anything that a terminal would act on spelled out."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return wcswidth(text)


def column_widths(rows: Sequence[Sequence[str]]) -> list[int]:
    """The first row is the header. The last cell of a shorter row runs across the columns, and widens none."""
    measured = (row if len(row) == len(rows[0]) else row[:-1] for row in rows)
    return [max(map(width, column)) for column in zip_longest(*measured, fillvalue="")]


def table(header: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int = 1) -> str:
    """Columns lined up: the first few to the left, the figures to the right. A short row ends in a remark."""
    cells = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = column_widths(cells)

    def padded(index: int, cell: str) -> str:
        room = " " * (widths[index] - width(cell))
        return cell + room if index < text_columns else room + cell

    return "\n".join("  ".join(padded(*cell) for cell in enumerate(row)).rstrip() for row in cells)
