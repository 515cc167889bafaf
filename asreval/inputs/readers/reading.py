"""Send files to the reader of their format, and record in the table where it came from."""

import json
from collections.abc import Mapping
from importlib import import_module
from typing import Any

import pyarrow as pa

from asreval.inputs.options import ReadOptions
from asreval.inputs.roles import ColumnPath, Side, find_roles
from asreval.support.errors import AsrevalError
from asreval.support.storage import InputFile

# Each module has `read(files, side, options)`.
_MODULES = {
    "jsonl": "tabular.json_files",
    "json": "tabular.json_files",
    "csv": "tabular.delimited",
    "tsv": "tabular.delimited",
    "xlsx": "tabular.xlsx",
    "kaldi": "plain.kaldi",
    "trn": "nist.trn",
    "txt": "plain.txt",
    "lines": "plain.bare_lines",
    "ctm": "nist.ctm",
    "stm": "nist.stm",
    "textgrid": "timed_text.textgrid",
    "srt": "timed_text.subtitles",
    "vtt": "timed_text.subtitles",
}
FORMATS: tuple[str, ...] = ("parquet", *_MODULES)
_NOTES_KEY = b"asreval.source"


def read(format: str, files: list[InputFile], side: Side, options: ReadOptions) -> pa.Table:
    """The files of one input, in any format but Parquet, as one table."""
    reader = import_module(f"asreval.inputs.readers.{_MODULES[format]}")
    by_partition: dict[tuple[tuple[str, str | None], ...], list[InputFile]] = {}
    for file in files:
        by_partition.setdefault(tuple(file.partitions.items()), []).append(file)
    tables = [with_partitions(reader.read(group, side, options), dict(key)) for key, group in by_partition.items()]
    notes = {"format": format, "columns": dict(options.columns)} | notes_of(tables[0])
    if ignored := [span for table in tables for span in notes_of(table).get("ignored", [])]:
        notes["ignored"] = ignored
    table = stack(tables, files[0].root)
    if not table.num_columns:
        raise AsrevalError(f"{files[0]}: the file holds no rows")
    return with_notes(table.cast(without_null_types(table.schema)), **notes)


def with_partitions(table: pa.Table, partitions: Mapping[str, str | None]) -> pa.Table:
    from asreval.inputs.readers.building import text_scalar

    for name, value in partitions.items():
        if name not in table.column_names:
            table = table.append_column(name, pa.repeat(text_scalar(value), len(table)))
    return table


def stack(tables: list[pa.Table], source: str) -> pa.Table:
    """One table below the other; a column that one lacks is null there."""
    if len(tables) == 1:
        return tables[0]
    try:
        return pa.concat_tables(tables, promote_options="permissive")
    except pa.ArrowException as error:
        raise AsrevalError(f"{source}: the columns of the files do not agree: {error}") from None


def without_null_types(schema: pa.Schema) -> pa.Schema:
    """Make strings of columns that never held a value, which neither Spark nor a manifest can type."""

    def settle(kind: pa.DataType) -> pa.DataType:
        if pa.types.is_struct(kind):
            return pa.struct([field.with_type(settle(field.type)) for field in kind])
        return pa.string() if pa.types.is_null(kind) else kind

    return pa.schema([field.with_type(settle(field.type)) for field in schema])


def notes_of(table: pa.Table) -> dict[str, Any]:
    """What the reader noted for `match_sides`. It is schema metadata, so Parquet can keep it."""
    return json.loads((table.schema.metadata or {}).get(_NOTES_KEY, b"{}"))


def with_notes(table: pa.Table, **notes: Any) -> pa.Table:
    return table.replace_schema_metadata({_NOTES_KEY: json.dumps(notes_of(table) | notes)})


def roles_if_clear(schema: pa.Schema, side: Side, given: Mapping[str, str]) -> dict[str, ColumnPath]:
    """The roles of the columns, or none when they are in doubt: the pipeline reports that."""
    try:
        return find_roles(schema, side, given, "")
    except AsrevalError:
        return {}
