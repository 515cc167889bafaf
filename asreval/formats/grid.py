"""The rows under a header, from a sheet or a delimited file, as a table of text."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from asreval.formats.header import column_names, unnamed
from asreval.formats.options import ReadOptions
from asreval.formats.reading import roles_if_clear
from asreval.formats.source import RowError


def cell_table(header: list[str], rows: Iterable[tuple[int, list[str]]]) -> tuple[pa.Table, list[int]]:
    """The table, and the number given with each of its rows. A RowError carries that number too."""
    width = len(header)
    cells: list[str] = []
    numbers = []
    for number, row in rows:
        # Files joined with `cat` repeat their header.
        if row == header or not "".join(row).strip():
            continue
        cells += row if len(row) == width else _fitted(row, header, number)
        numbers.append(number)
    columns = [pa.array(cells[index::width], pa.string()) for index in range(width)]
    return pa.table(columns, names=column_names(header)), numbers


def _fitted(row: list[str], header: list[str], number: int) -> list[str]:
    width = len(header)
    is_bare_id = len(row) == 1 and width == 2 and " " not in row[0].strip()
    if "".join(row[width:] + header[len(row) :]).strip() and not is_bare_id:
        hint = "put a cell that holds the separator in quotes" if len(row) > width else "keep empty cells"
        raise RowError(number, f"{len(row)} cells, but the header has {width}; {hint}")
    return row[:width] + [""] * (width - len(row))


def with_trimmed_cells(table: pa.Table, options: ReadOptions) -> pa.Table:
    """Spaces around an id or a label are an accident of typing, and would spoil joins and slices."""
    transcripts = [roles_if_clear(table.schema, side, options.columns) for side in ("paired", "ref", "hyp")]
    untouched = {roles[role][0] for roles in transcripts for role in ("ref", "hyp") if role in roles}
    columns = [
        column if name in untouched else pc.utf8_trim_whitespace(column)
        for name, column in zip(table.column_names, table.columns, strict=True)
    ]
    return pa.table(columns, names=table.column_names)


def without_unused_columns(table: pa.Table) -> pa.Table:
    """Spreadsheets save the empty columns around a table."""
    return table.select(
        [
            index
            for index, name in enumerate(table.column_names)
            if name != unnamed(index) or pc.any(pc.not_equal(table.column(index), "")).as_py()
        ]
    )
