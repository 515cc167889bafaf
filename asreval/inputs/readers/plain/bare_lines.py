"""Sentences without ids, which are paired by line number."""

from collections.abc import Iterator

import pyarrow as pa

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.source import read_text, stem
from asreval.inputs.roles import Side
from asreval.support.arrays import text_array
from asreval.support.storage import InputFile


def read(files: list[InputFile], side: Side, options: ReadOptions) -> Iterator[pa.Table]:
    ids: list[str] = []
    texts: list[str] = []
    for file in files:
        # A blank line is an empty transcript; only the last line end closes no further line.
        text = read_text(file, options)
        lines = text.removesuffix("\n").split("\n") if text else []
        prefix = f"{stem(file)}:" if len(files) > 1 else ""
        ids += [f"{prefix}{number}" for number in range(1, len(lines) + 1)]
        texts += map(str.strip, lines)
    yield pa.table({"utt_id": text_array(ids), "text": text_array(texts)})
