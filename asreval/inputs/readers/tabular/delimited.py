"""CSV and TSV, with whichever separator the header shows."""

import re
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.building import text_scalar
from asreval.inputs.readers.plain import kaldi
from asreval.inputs.readers.reading import stack
from asreval.inputs.readers.source import RowError, line_error, read_text
from asreval.inputs.readers.tabular.csv_rows import RowSplitter
from asreval.inputs.readers.tabular.grid import cell_table, finished, without_unused_columns
from asreval.inputs.readers.tabular.header import SEARCHED_ROWS, column_names, count_known_names, find_header
from asreval.inputs.roles import Side
from asreval.support.arrays import text_array
from asreval.support.storage import InputFile

_SEPARATORS = "\t,;|"
_MAX_PATTERN_CELLS = 200  # RE2 limits how often a pattern may repeat


class Layout(NamedTuple):
    separator: str
    header: tuple[str, ...]
    top_lines: tuple[str, ...]  # any title, and the header's own line


def read(files: list[InputFile], side: Side, options: ReadOptions) -> pa.Table:
    return stack([_read_one(file, side, options) for file in files], files[0].root)


def _read_one(file: InputFile, side: Side, options: ReadOptions) -> pa.Table:
    text = read_text(file, options)
    if not text.strip():
        return pa.table({})
    layout = find_layout(text, options)
    if side in ("ref", "hyp") and is_id_and_text(layout, options):
        return kaldi.read([file], side, options)
    body = text[sum(len(line) + 1 for line in layout.top_lines) :]
    try:
        return without_unused_columns(parse(body, layout, options))
    except RowError as error:
        raise line_error(file, len(layout.top_lines) + error.row + 1, error) from None


def find_layout(text: str, options: ReadOptions) -> Layout:
    lines = text[: 1 << 20].split("\n", SEARCHED_ROWS)[:SEARCHED_ROWS]
    layouts = []
    for separator in _SEPARATORS:
        rows = list(map(RowSplitter(separator).cells, lines))
        index = find_header(rows, options)
        layouts.append(Layout(separator, tuple(rows[index]), tuple(lines[: index + 1])))

    def merit(layout: Layout) -> tuple[bool, int, int]:
        return len(layout.header) > 1, count_known_names(layout.header, options), -len(layout.top_lines)

    return max(layouts, key=merit)


def is_id_and_text(layout: Layout, options: ReadOptions) -> bool:
    """Whether what was taken for a header is the first of many lines of `id<TAB>text`."""
    is_pair = layout.separator == "\t" and len(layout.header) == 2
    is_unknown = not count_known_names(layout.header, options)
    return is_pair and is_unknown and re.search(r"\d", layout.header[0]) is not None


def parse(body: str, layout: Layout, options: ReadOptions, schema: pa.Schema | None = None) -> pa.Table:
    """The rows below the header. A RowError counts the lines of `body` from 0."""
    table = _parse_regular(body, layout) if len(layout.header) <= _MAX_PATTERN_CELLS else None
    if table is not None:
        try:
            return finished(table, options, schema)
        except RowError:
            pass  # only the slower way below knows the line
    rows = RowSplitter(layout.separator).rows(body, len(layout.header))
    table, numbers = cell_table(list(layout.header), rows)
    try:
        return finished(table, options, schema)
    except RowError as error:
        raise RowError(numbers[error.row], str(error)) from None


def _parse_regular(body: str, layout: Layout) -> pa.Table | None:
    """Arrow's reader, when every line is plainly one full row."""
    separator = f"\\x{ord(layout.separator):02x}"
    cell = rf'(?:"(?:[^"]|"")*"| *(?:[^ "{separator}][^{separator}]*)?)'
    lines = pc.split_pattern(text_array([body.rstrip("\n")], large=True), "\n").flatten()
    is_full = pc.match_substring_regex(lines, f"^{cell}(?:{separator}{cell}){{{len(layout.header) - 1}}}$")
    is_blank = pc.match_substring_regex(lines, rf'^([\s\pZ{separator}]|"")*$')
    is_header = pc.equal(lines, text_scalar(layout.top_lines[-1], large=True))
    is_data = pc.invert(pc.or_(is_blank, is_header))
    if not pc.all(is_full.filter(is_data)).as_py():
        return None
    # Arrow must own the bytes: one of its threads that frees Python's during exit aborts the process.
    ends = [text_scalar(text, large=True) for text in ("", "\n")]
    rows = pc.binary_join_element_wise(lines.filter(is_data), *ends)
    data = rows.buffers()[2].slice(0, pc.sum(pc.binary_length(rows)).as_py())
    names = column_names(layout.header)
    try:
        return csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(column_names=names),
            csv.ParseOptions(delimiter=layout.separator),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:  # a line longer than Arrow's block
        return None
