"""Parse any run of a file's lines without the rest, as an executor must."""

import codecs
from dataclasses import dataclass, field

import pyarrow as pa

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.recognizers.shapes import utterances_in
from asreval.inputs.readers.records import Record, table_of
from asreval.inputs.readers.source import ENCODING_ADVICE, RowError, decode_head, read_bytes
from asreval.inputs.readers.tabular import delimited
from asreval.inputs.readers.tabular.csv_rows import RowSplitter
from asreval.inputs.readers.tabular.grid import without_unused_columns
from asreval.inputs.readers.tabular.json_files import is_row_per_line, parse_line
from asreval.inputs.roles import Side
from asreval.support.storage import InputFile

_HEAD_BYTES = 1 << 20  # two lines, even of an hour of speech each


class NotLineByLine(Exception):
    """A quoted cell may go on in the next line, which may be in another batch."""


@dataclass(frozen=True)
class LineParser:
    layout: delimited.Layout | None  # None for JSON Lines
    side: Side
    options: ReadOptions = field(compare=False)

    def parse(self, lines: list[bytes], schema: pa.Schema | None = None) -> pa.Table:
        """The rows, in `schema` if one is given. A RowError counts `lines` from 0."""
        texts = []
        for row, line in enumerate(lines):
            try:
                texts.append(line.decode().removeprefix("\ufeff"))
            except UnicodeError:
                raise RowError(row, f"not valid UTF-8; {ENCODING_ADVICE}") from None
        return self._cells(texts, self.layout, schema) if self.layout else self._records(texts, schema)

    def _cells(self, lines: list[str], layout: delimited.Layout, schema: pa.Schema | None) -> pa.Table:
        if schema is None and any(map(RowSplitter(layout.separator).leaves_quote_open, lines)):
            raise NotLineByLine
        body = "\n".join("" if line in layout.top_lines else line for line in lines)
        table = delimited.parse(body, layout, self.options, schema)
        if schema is None:
            return without_unused_columns(table)
        names = table.column_names
        columns = [table[new.name] if new.name in names else pa.nulls(len(table), new.type) for new in schema]
        return pa.table(columns, schema=schema)

    def _records(self, lines: list[str], schema: pa.Schema | None) -> pa.Table:
        records: list[Record] = []
        rows: list[int] = []
        for row, line in enumerate(lines):
            try:
                utterances = utterances_in(parse_line(line)) if line.strip() else []
            except ValueError as error:
                raise RowError(row, str(error)) from None
            records += utterances
            rows += [row] * len(utterances)
        try:
            return table_of(records, self.side, self.options, schema)
        except RowError as error:
            raise RowError(rows[error.row], str(error)) from None


def line_parser(format: str, file: InputFile, side: Side, options: ReadOptions) -> LineParser | None:
    """A parser for the file's lines, or None when its head shows that it must be read whole."""
    if format not in ("json", "jsonl", "csv", "tsv"):
        return None
    head = decode_head(read_bytes(file, _HEAD_BYTES), file, options)
    if not head.strip() or not codecs.lookup(options.encoding or "utf-8").name.startswith("utf-8"):
        return None
    if format.startswith("json"):
        return LineParser(None, side, options) if is_row_per_line(head) else None
    layout = delimited.find_layout(head, options)
    return None if delimited.is_id_and_text(layout, options) else LineParser(layout, side, options)
