"""Send files to the reader of their format, and record in the table where it came from."""

import json
from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any

import pyarrow as pa

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.formats import FORMATS
from asreval.inputs.roles import ColumnPath, Side, find_roles
from asreval.support.errors import AsrevalError
from asreval.support.storage import InputFile

_NOTES_KEY = b"asreval.source"


def read_pieces(format: str, files: list[InputFile], side: Side, options: ReadOptions) -> Iterator[pa.Table]:
    """The rows in order. Formats with a row to a line come a few megabytes at a time.

    A piece has only the columns that its own rows show: see `stacking`.
    """
    reader = import_module(f"asreval.inputs.readers.{FORMATS[format].module}")
    by_partition: dict[tuple[tuple[str, str | None], ...], list[InputFile]] = {}
    for file in files:
        by_partition.setdefault(tuple(file.partitions.items()), []).append(file)
    has_columns = False
    for partitions, group in by_partition.items():
        for piece in reader.read(group, side, options):
            if piece.num_columns:
                has_columns = True
                yield with_notes(_with_partitions(piece, dict(partitions)), format=format)
    if not has_columns:
        raise AsrevalError(f"{files[0]}: the file holds no rows")


def _with_partitions(table: pa.Table, partitions: Mapping[str, str | None]) -> pa.Table:
    for name, value in partitions.items():
        if name not in table.column_names:
            table = table.append_column(name, pa.repeat(pa.scalar(value, pa.string()), len(table)))
    return table


def notes_of(schema: pa.Schema) -> dict[str, Any]:
    """Where the rows came from. It is schema metadata, so Parquet can keep it."""
    return json.loads((schema.metadata or {}).get(_NOTES_KEY, b"{}"))


def with_notes(table: pa.Table, **notes: Any) -> pa.Table:
    return table.replace_schema_metadata({_NOTES_KEY: json.dumps(notes_of(table.schema) | notes)})


def roles_if_clear(schema: pa.Schema, side: Side, given: Mapping[str, str]) -> dict[str, ColumnPath]:
    """The roles of the columns, or none when they are in doubt: the pipeline reports that."""
    try:
        return find_roles(schema, side, given, "")
    except AsrevalError:
        return {}
