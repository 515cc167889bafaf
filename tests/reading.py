"""What the tests of the readers share."""

import pyarrow as pa
import pytest

from asreval import inputs
from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.reading import read_pieces
from asreval.inputs.readers.stacking import common_schema, conformed
from asreval.support.errors import AsrevalError
from asreval.support.storage import list_files, locate


def write(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def detect(path, **options):
    return inputs.detect(list_files(locate(str(path))), ReadOptions(**options))


def load(path, side="ref", **options):
    pieces = list(read_pieces(*detect(path, **options), side, ReadOptions(**options)))
    schema = common_schema([piece.schema for piece in pieces])
    return pa.concat_tables(conformed(piece, schema) for piece in pieces)


def rows(table, *names):
    return list(zip(*(table[name].to_pylist() for name in names), strict=True))


def timed(words):
    return [(word["word"], word["start"], word["end"]) for word in words.as_py()]


def spoken(words):
    return [(word["word"], word["start"], word["end"], word["speaker"]) for word in words.as_py()]


def refusal(path, side="ref", **options):
    with pytest.raises(AsrevalError) as caught:
        load(path, side, **options)
    return str(caught.value)
