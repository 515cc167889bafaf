"""CSV and TSV, with whichever separator the header shows."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.line_files import split_lines
from asreval.inputs.readers.plain import kaldi
from asreval.inputs.readers.source import Block, RowError, line_error, read_blocks, read_head
from asreval.inputs.readers.tabular.csv_rows import RowSplitter
from asreval.inputs.readers.tabular.grid import finished, fitted, is_data, without_unused_columns
from asreval.inputs.readers.tabular.header import (
    SEARCHED_ROWS,
    column_names,
    count_known_names,
    find_header,
    require_distinct,
)
from asreval.inputs.roles import Side
from asreval.support.storage import InputFile

_SEPARATORS = "\t,;|"
_MAX_PATTERN_CELLS = 200  # RE2 limits how often a pattern may repeat


class Heading(NamedTuple):
    separator: str
    header: tuple[str, ...]
    top_lines: tuple[str, ...]  # any title, and the header's own line


def read(files: list[InputFile], side: Side, options: ReadOptions) -> Iterator[pa.Table]:
    for file in files:
        heading = find_heading(file, options)
        if side in ("ref", "hyp") and is_id_and_text(heading, options):
            yield from kaldi.read([file], side, options)
        elif any(map(str.strip, heading.header)):
            yield from _pieces(file, heading, options)


def _pieces(file: InputFile, heading: Heading, options: ReadOptions) -> Iterator[pa.Table]:
    next_line = len(heading.top_lines) + 1
    for block, following in pairwise(chain(read_blocks(file, options), [Block("", 0)])):
        # The heading, or the last row of the block before, has taken the first lines.
        *passed, text = block.text.split("\n", next_line - block.first_line)
        if block.first_line + len(passed) < next_line:
            text = ""
        try:
            table, line_count = parse(text, following.text, heading, options)
        except RowError as error:
            raise line_error(file, next_line + error.row, error) from None
        next_line += line_count
        yield table


def find_heading(file: InputFile, options: ReadOptions) -> Heading:
    lines = read_head(file, options).split("\n", SEARCHED_ROWS)[:SEARCHED_ROWS]
    headings = []
    for separator in _SEPARATORS:
        rows = list(map(RowSplitter(separator).cells, lines))
        index = find_header(rows, options)
        headings.append(Heading(separator, tuple(rows[index]), tuple(lines[: index + 1])))

    def merit(heading: Heading) -> tuple[bool, int, int]:
        return len(heading.header) > 1, count_known_names(heading.header, options), -len(heading.top_lines)

    best = max(headings, key=merit)
    require_distinct(column_names(best.header), file)
    return best


def is_id_and_text(heading: Heading, options: ReadOptions) -> bool:
    """Whether what was taken for a header is the first of many lines of `id<TAB>text`."""
    is_pair = heading.separator == "\t" and len(heading.header) == 2
    is_unknown = not count_known_names(heading.header, options)
    return is_pair and is_unknown and re.search(r"\d", heading.header[0]) is not None


def parse(text: str, following: str, heading: Heading, options: ReadOptions) -> tuple[pa.Table, int]:
    """The rows that start in `text`, and how many lines they take; the last may end in the `following` text.

    A RowError counts the lines of `text` from 0.
    """
    rows, line_count = _standard_rows(text, following, heading)
    try:
        return without_unused_columns(finished(_cells(rows.drop_null(), heading), options)), line_count
    except RowError as error:
        raise RowError(pc.indices_nonzero(rows.is_valid())[error.row].as_py(), str(error)) from None


def _standard_rows(text: str, following: str, heading: Heading) -> tuple[pa.Array, int]:
    """For each line, the row that starts there as standard CSV, or null. Few lines need to be rewritten."""
    lines = split_lines(text)
    is_blank = pc.match_substring_regex(lines, rf'^([\s\pZ{_escaped(heading.separator)}]|"")*$')
    # Files joined with `cat` repeat their header.
    rows = pc.if_else(pc.or_(is_blank, pc.equal(lines, heading.top_lines[-1])), None, lines)
    odd = pc.indices_nonzero(pc.invert(pc.match_substring_regex(rows, _standard_row(heading)))).to_pylist()
    if not odd:
        return rows, len(rows)
    splitter, header, text = RowSplitter(heading.separator), list(heading.header), text + following
    starts = np.cumsum(np.r_[0, pc.utf8_length(lines).to_numpy() + 1])
    rewritten = rows.to_pylist()
    next_line = 0
    for line in odd:
        if line >= next_line:
            cells, end = splitter.row(text, starts[line], len(header))
            next_line = line + text.count("\n", starts[line], end) + 1
            row = splitter.joined(fitted(cells, header, line)) if is_data(cells, header) else None
            rewritten[line:next_line] = [row] + [None] * (next_line - line - 1)
    return pa.array(rewritten, rows.type), len(rewritten)


def _standard_row(heading: Heading) -> str:
    """The pattern of a line that is plainly one full row."""
    separator = _escaped(heading.separator)
    cell = rf'(?:"(?:[^"]|"")*"| *(?:[^ "{separator}][^{separator}]*)?)'
    repeats = len(heading.header) - 1
    return f"^{cell}(?:{separator}{cell}){{{repeats}}}$" if repeats < _MAX_PATTERN_CELLS else "^$"


def _escaped(separator: str) -> str:
    return f"\\x{ord(separator):02x}"


def _cells(rows: pa.Array, heading: Heading) -> pa.Table:
    names = column_names(heading.header)
    if not len(rows):
        return pa.table([pa.array([], pa.string())] * len(names), names=names)
    # Arrow must own the bytes: one of its threads that frees Python's during exit aborts the process.
    joined = pc.binary_join(pa.LargeListArray.from_arrays([0, len(rows)], rows), pa.scalar("\n", rows.type))
    text = joined[0].as_buffer()
    return csv.read_csv(
        pa.BufferReader(text),
        csv.ReadOptions(column_names=names, block_size=text.size + 1, use_threads=False),
        csv.ParseOptions(delimiter=heading.separator, newlines_in_values=True),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
