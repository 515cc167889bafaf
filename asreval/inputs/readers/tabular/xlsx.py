"""Excel workbooks: the one sheet that holds transcripts."""

import datetime
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.reading import roles_if_clear
from asreval.inputs.readers.source import RowError, read_bytes, require_unpackable
from asreval.inputs.readers.tabular.grid import finished, is_data, without_unused_columns
from asreval.inputs.readers.tabular.header import column_names, count_known_names, find_header, require_distinct
from asreval.inputs.roles import Side
from asreval.support.errors import AsrevalError
from asreval.support.storage import InputFile

_MAX_CELLS = 10_000_000
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')


def read(files: list[InputFile], side: Side, options: ReadOptions) -> Iterator[pa.Table]:
    return (_read_one(file, side, options) for file in files)


def _read_one(file: InputFile, side: Side, options: ReadOptions) -> pa.Table:
    sheets = {}
    for name, rows in _visible_sheets(file).items():
        top = find_header(rows, options)
        data = {number: row for number, row in enumerate(rows[top + 1 :], top + 2) if is_data(row, rows[top])}
        columns = [pa.array([row[index] for row in data.values()], pa.string()) for index in range(len(rows[top]))]
        sheets[name] = (without_unused_columns(pa.table(columns, names=column_names(rows[top]))), list(data))
    name = _choose({name: table.schema for name, (table, _) in sheets.items()}, file, side, options)
    table, numbers = sheets[name]
    require_distinct(table.column_names, file)
    try:
        return finished(table, options)
    except RowError as error:
        raise AsrevalError(f"{file}, sheet {name!r}, row {numbers[error.row]}: {error}") from None


def _visible_sheets(file: InputFile) -> dict[str, list[list[str]]]:
    # Newer calamine warns of a default for merged cells, with an argument that older ones reject.
    warnings.filterwarnings("ignore", "The default load_merged_cells", DeprecationWarning)
    content = read_bytes(file)
    try:
        _require_modest(content, file)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = {name: workbook.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in names}
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise AsrevalError(f"{file}: not a readable workbook: {error}") from None
    return {name: [list(map(_cell_text, row)) for row in rows] for name, rows in sheets.items() if rows}


def _require_modest(content: bytes, file: InputFile) -> None:
    """calamine unpacks a whole sheet, and fills the rectangle up to its furthest cell."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        require_unpackable(file, sum(part.file_size for part in archive.infolist()))
        for name in filter(re.compile(r"xl/worksheets/[^/]*\.xml").fullmatch, archive.namelist()):
            cells = _FILLED_CELL.findall(archive.read(name))
            letters = max({column for column, _ in cells}, key=lambda column: (len(column), column), default=b"")
            width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
            if cells and width * int(cells[-1][1]) > _MAX_CELLS:
                raise AsrevalError(
                    f"{file}: a sheet reaches to column {letters.decode()} and row {int(cells[-1][1]):,}, over the "
                    f"limit of {_MAX_CELLS:,} cells; clear any stray cell, or save it as CSV"
                )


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
