"""Parse any run of a file's lines without the rest, as an executor must."""

import codecs
from dataclasses import dataclass, field

import pyarrow as pa

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.source import ENCODING_ADVICE, RowError, read_head
from asreval.inputs.readers.stacking import conformed
from asreval.inputs.readers.tabular import delimited, json_files
from asreval.inputs.readers.tabular.csv_rows import RowSplitter
from asreval.inputs.roles import Side
from asreval.support.storage import InputFile


class NotLineByLine(Exception):
    """A quoted cell may go on in the next line, which may be in another batch."""


@dataclass(frozen=True)
class LineParser:
    heading: delimited.Heading | None  # None for JSON Lines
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
        if self.heading is None:
            table = json_files.parse_lines("\n".join(texts), self.side, self.options)
        elif schema is None and any(map(RowSplitter(self.heading.separator).leaves_quote_open, texts)):
            raise NotLineByLine
        else:
            body = "\n".join("" if line in self.heading.top_lines else line for line in texts)
            table = delimited.parse(body, "", self.heading, self.options)[0]
        return table if schema is None else conformed(table, schema)


def line_parser(format: str, file: InputFile, side: Side, options: ReadOptions) -> LineParser | None:
    """A parser for the file's lines, or None when its head shows that it must be read whole."""
    if format not in ("json", "jsonl", "csv", "tsv"):
        return None
    head = read_head(file, options)
    if not head.strip() or not codecs.lookup(options.encoding or "utf-8").name.startswith("utf-8"):
        return None
    if format.startswith("json"):
        return LineParser(None, side, options) if json_files.is_row_per_line(head, side, options) else None
    heading = delimited.find_heading(file, options)
    return None if delimited.is_id_and_text(heading, options) else LineParser(heading, side, options)
