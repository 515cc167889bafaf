"""Find the header among the first rows of a sheet or a delimited file."""

from collections import Counter
from collections.abc import Sequence

from asreval.inputs.options import ReadOptions
from asreval.inputs.roles import KNOWN_NAMES, comparable
from asreval.support.errors import AsrevalError
from asreval.support.storage import InputFile

SEARCHED_ROWS = 50


def count_known_names(cells: Sequence[str], options: ReadOptions) -> int:
    known = KNOWN_NAMES | {comparable(name) for name in options.columns.values()}
    return len({comparable(cell.strip(' "')) for cell in cells if len(cell) < 200} & known)


def find_header(rows: Sequence[Sequence[str]], options: ReadOptions) -> int:
    """The first row that names two known columns, or else the first of the widest: a title is narrower."""
    rows = rows[:SEARCHED_ROWS]
    known = [count_known_names(row, options) for row in rows]
    widths = [sum(bool(cell.strip()) for cell in row) for row in rows]
    for index, count in enumerate(known):
        if count > 1:
            return index
    for index, count in enumerate(known):
        if count and widths[index] > max([1, *widths[:index]]):
            return index
    return next((index for index, width in enumerate(widths) if width > 1), widths.index(max(widths)))


def require_distinct(names: Sequence[str], file: InputFile) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise AsrevalError(f"{file}: more than one column is called {min(repeated)!r}")


def column_names(header: Sequence[str]) -> list[str]:
    return [cell.strip() or unnamed(index) for index, cell in enumerate(header)]


def unnamed(index: int) -> str:
    return f"column_{index + 1}"
