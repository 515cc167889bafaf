"""Tables of figures that fit a terminal."""

from collections.abc import Iterator
from itertools import starmap, zip_longest

from asreval.views.grid import Entry, Grid
from asreval.views.terminal.text import column_widths, printable, table

WIDTH = 100
_GAP = 2


def fits(grid: Grid) -> bool:
    return sum(size + _GAP for size in column_widths(_cells(grid))) <= WIDTH + _GAP


def grid_text(grid: Grid) -> str:
    """A table that is too wide goes on below, with its names repeated."""
    blocks = [table(header, rows, grid.text_columns) for header, *rows in _blocks(_cells(grid), grid.text_columns)]
    return "\n".join([printable(grid.title)] * bool(grid.title) + ["\n\n".join(blocks)])


def _cells(grid: Grid) -> list[list[str]]:
    """Asides take the same room all down a column, so that the figures before them line up."""
    rooms = [max(len(entry.aside) for entry in column) for column in zip_longest(*grid.rows, fillvalue=Entry(""))]

    def text(index: int, entry: Entry) -> str:
        return (
            f"{entry.text} {entry.aside:>{rooms[index]}}"
            if rooms[index] and index >= grid.text_columns
            else entry.whole
        )

    return [list(map(printable, row)) for row in (grid.header, *(starmap(text, enumerate(row)) for row in grid.rows))]


def _blocks(cells: list[list[str]], names: int) -> Iterator[list[list[str]]]:
    widths = [size + _GAP for size in column_widths(cells)]
    room = max(WIDTH + _GAP - sum(widths[:names]), WIDTH // 2)
    first = names
    for end in range(names + 1, len(widths) + 1):
        if end == len(widths) or sum(widths[first : end + 1]) > room:
            yield [row[:names] + (row[first:end] if len(row) == len(widths) else row[names:]) for row in cells]
            first = end
