"""Text files that hold one utterance each."""

from collections.abc import Iterator

import pyarrow as pa

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.source import read_text, stem
from asreval.inputs.roles import Side
from asreval.support.arrays import text_array
from asreval.support.storage import InputFile


def read(files: list[InputFile], side: Side, options: ReadOptions) -> Iterator[pa.Table]:
    yield table_by_stem(files, text=text_array([read_text(file, options).strip() for file in files]))


def table_by_stem(files: list[InputFile], **columns: pa.Array) -> pa.Table:
    """A row for each file, with the file's stem as its id."""
    ids = text_array([stem(file) for file in files])
    names = text_array([file.location.name for file in files])
    return pa.table({"utt_id": ids, **columns, "source_file": names})
