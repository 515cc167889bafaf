"""The rows under a header, from a sheet or a delimited file, as a table of text."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.line_files import is_filled
from asreval.inputs.readers.reading import roles_if_clear
from asreval.inputs.readers.records import with_lists
from asreval.inputs.readers.source import RowError
from asreval.inputs.readers.tabular.header import column_names, unnamed
from asreval.support.arrays import text_array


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
    columns = [text_array(cells[index::width]) for index in range(width)]
    return pa.table(columns, names=column_names(header)), numbers


def _fitted(row: list[str], header: list[str], number: int) -> list[str]:
    width = len(header)
    is_bare_id = len(row) == 1 and width == 2 and " " not in row[0].strip()
    if "".join(row[width:] + header[len(row) :]).strip() and not is_bare_id:
        hint = "put a cell that holds the separator in quotes" if len(row) > width else "keep empty cells"
        raise RowError(number, f"the header has {width} cells and this row has {len(row)}; {hint}")
    return row[:width] + [""] * (width - len(row))


def _with_trimmed_cells(table: pa.Table, options: ReadOptions) -> pa.Table:
    """Spaces around an id or a label are an accident of typing, and would spoil joins and slices."""
    untouched = _columns_for(("ref", "hyp"), table, options)
    columns = [
        column if name in untouched else pc.utf8_trim_whitespace(column)
        for name, column in zip(table.column_names, table.columns, strict=True)
    ]
    return pa.table(columns, names=table.column_names)


def _without_margin_rows(table: pa.Table, options: ReadOptions) -> pa.Table:
    """A row of units or totals has no transcript, and no id but `Total`."""
    ids = _columns_for(("utt_id",), table, options)
    transcripts = _columns_for(("ref", "hyp", "ref_words", "hyp_words"), table, options)
    if len(ids) != 1 or not transcripts:
        return table
    is_data = pc.invert(pc.match_substring_regex(table[ids.pop()], r"(?i)^(totals?:?|合计|总计)?$"))
    for name in transcripts:
        column = table[name]
        is_data = pc.or_kleene(is_data, is_filled(column) if column.type == pa.string() else column.is_valid())
    return table if pc.all(is_data).as_py() else table.filter(is_data)


def _columns_for(wanted: tuple[str, ...], table: pa.Table, options: ReadOptions) -> set[str]:
    sides = [roles_if_clear(table.schema, side, options.columns) for side in ("paired", "ref", "hyp")]
    return {roles[role][0] for roles in sides for role in wanted if role in roles}


def finished(table: pa.Table, options: ReadOptions, schema: pa.Schema | None = None) -> pa.Table:
    """A table of raw cells, tidied and with its lists parsed. A RowError counts the rows of `table`."""
    return _without_margin_rows(with_lists(_with_trimmed_cells(table, options), options, schema), options)


def without_unused_columns(table: pa.Table) -> pa.Table:
    """Spreadsheets save the empty columns around a table."""
    return table.select(
        [
            index
            for index, name in enumerate(table.column_names)
            if name != unnamed(index) or pc.any(is_filled(table.column(index))).as_py()
        ]
    )
