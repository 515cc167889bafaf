"""NIST trn: a transcript, then its id in parentheses."""

from collections.abc import Iterator

import pyarrow as pa

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.line_files import Lines
from asreval.inputs.readers.nist.conventions import COMMENT, marked_text
from asreval.inputs.roles import Side
from asreval.support.arrays import text_array
from asreval.support.storage import InputFile


def read(files: list[InputFile], side: Side, options: ReadOptions) -> Iterator[pa.Table]:
    lines = Lines(files, options, COMMENT)
    ids, texts = [], []
    for row, line in enumerate(lines.text.to_pylist()):
        text, parenthesis, rest = line.rpartition("(")
        ids.append(rest[:-1].strip())
        if not (parenthesis and rest.endswith(")") and ids[-1]):
            raise lines.error(row, "a trn line must end with its id in parentheses")
        try:
            texts.append(marked_text(text.rstrip()))
        except ValueError as error:
            raise lines.error(row, error) from None
    yield pa.table({"utt_id": text_array(ids), "text": text_array(texts)})
