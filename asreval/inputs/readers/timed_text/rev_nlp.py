"""Rev's `.nlp`: a token to a line, with its speaker, times and punctuation between bars. A file is one utterance."""

from collections.abc import Iterator

import pyarrow as pa

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.plain.txt import table_by_stem
from asreval.inputs.readers.source import line_error, read_text
from asreval.inputs.roles import Side
from asreval.inputs.words import WordError, word_lists
from asreval.support.storage import InputFile


def read(files: list[InputFile], side: Side, options: ReadOptions) -> Iterator[pa.Table]:
    for file in files:
        words = _words(file, options)
        try:
            lists = word_lists([[word] for word in words.values()])  # a row each, so that a fault has its line
        except WordError as error:
            raise line_error(file, list(words)[error.row], error) from None
        text = " ".join(str(word[0]) for word in words.values())
        one_list = pa.ListArray.from_arrays([0, len(words)], lists.flatten())
        yield table_by_stem([file], text=pa.array([text]), words=one_list)


def _words(file: InputFile, options: ReadOptions) -> dict[int, tuple[str | None, ...]]:
    """Each token's text, start, end and speaker, by the number of its line."""
    lines = enumerate(read_text(file, options).split("\n"), 1)
    rows = {number: [cell.strip() for cell in line.split("|")] for number, line in lines if line.strip()}
    first = min(rows, default=1)
    header = rows.pop(first, [])
    if header[:1] != ["token"]:
        raise line_error(file, first, "the header must name the columns, as in token|speaker|ts|endTs|punctuation")
    words = {}
    for number, cells in rows.items():
        if not min(2, len(header)) <= len(cells) <= len(header):
            raise line_error(file, number, f"the header has {len(header)} cells and this row has {len(cells)}")
        row = dict(zip(header, cells, strict=False))
        text = row.get("prepunctuation", "") + row["token"] + row.get("punctuation", "")
        words[number] = (text, *(row.get(name) or None for name in ("ts", "endTs", "speaker")))
    return words
