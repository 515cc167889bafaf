"""The rows under a header, from a sheet or a delimited file, as a table of text."""

import pyarrow as pa
import pyarrow.compute as pc

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.line_files import is_filled
from asreval.inputs.readers.reading import roles_if_clear
from asreval.inputs.readers.records import with_lists
from asreval.inputs.readers.source import RowError
from asreval.inputs.readers.tabular.header import unnamed


def is_data(row: list[str], header: list[str]) -> bool:
    return row != header and bool("".join(row).strip())


def fitted(row: list[str], header: list[str], number: int) -> list[str]:
    """The row with as many cells as the header. A RowError carries `number`."""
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
    is_kept = pc.invert(pc.match_substring_regex(table[ids.pop()], r"(?i)^(totals?:?|合计|总计)?$"))
    for name in transcripts:
        column = table[name]
        is_kept = pc.or_kleene(is_kept, is_filled(column) if column.type == pa.string() else column.is_valid())
    return table if pc.all(is_kept).as_py() else table.filter(is_kept)


def _columns_for(wanted: tuple[str, ...], table: pa.Table, options: ReadOptions) -> set[str]:
    sides = [roles_if_clear(table.schema, side, options.columns) for side in ("paired", "ref", "hyp")]
    return {roles[role][0] for roles in sides for role in wanted if role in roles}


def finished(table: pa.Table, options: ReadOptions) -> pa.Table:
    """A table of raw cells, tidied and with its lists parsed. A RowError counts the rows of `table`."""
    return _without_margin_rows(with_lists(_with_trimmed_cells(table, options), options), options)


def without_unused_columns(table: pa.Table) -> pa.Table:
    """Spreadsheets save the empty columns around a table."""
    return table.select(
        [
            index
            for index, name in enumerate(table.column_names)
            if name != unnamed(index) or pc.any(is_filled(table.column(index))).as_py()
        ]
    )
