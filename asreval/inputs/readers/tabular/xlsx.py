"""Excel workbooks: the one sheet that holds transcripts."""

import datetime
import io
import warnings
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.reading import roles_if_clear, stack
from asreval.inputs.readers.source import RowError, read_bytes
from asreval.inputs.readers.tabular.grid import cell_table, finished, without_unused_columns
from asreval.inputs.readers.tabular.header import count_known_names, find_header
from asreval.inputs.roles import Side
from asreval.support.errors import AsrevalError
from asreval.support.storage import InputFile


def read(files: list[InputFile], side: Side, options: ReadOptions) -> pa.Table:
    return stack([_read_one(file, side, options) for file in files], files[0].root)


def _read_one(file: InputFile, side: Side, options: ReadOptions) -> pa.Table:
    sheets = {}
    for name, rows in _visible_sheets(file).items():
        top = find_header(rows, options)
        table, numbers = cell_table(rows[top], enumerate(rows[top + 1 :], top + 2))
        sheets[name] = (without_unused_columns(table), numbers)
    name = _choose({name: table.schema for name, (table, _) in sheets.items()}, file, side, options)
    table, numbers = sheets[name]
    try:
        return finished(table, options)
    except RowError as error:
        raise AsrevalError(f"{file}, sheet {name!r}, row {numbers[error.row]}: {error}") from None


def _visible_sheets(file: InputFile) -> dict[str, list[list[str]]]:
    # Newer calamine warns of a default for merged cells, with an argument that older ones reject.
    warnings.filterwarnings("ignore", "The default load_merged_cells", DeprecationWarning)
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(file)))
        names = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = {name: workbook.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in names}
    except CalamineError as error:
        raise AsrevalError(f"{file}: not a readable workbook: {error}") from None
    return {name: [list(map(_cell_text, row)) for row in rows] for name, rows in sheets.items() if rows}


def _choose(sheets: dict[str, pa.Schema], file: InputFile, side: Side, options: ReadOptions) -> str:
    if not sheets:
        raise AsrevalError(f"{file}: the workbook is empty")
    usable = [name for name, schema in sheets.items() if roles_if_clear(schema, side, options.columns)]
    if len(usable) > 1:
        raise AsrevalError(
            f"{file}: the sheets {', '.join(map(repr, usable))} could each be the input; hide all but one"
        )
    return usable[0] if usable else max(sheets, key=lambda name: count_known_names(sheets[name].names, options))


def _cell_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        # Excel keeps every number as a float, and shows 15 digits of it.
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    if isinstance(value, datetime.time) and not value.second:
        return f"{value.hour}:{value.minute:02}"
    return str(value)
