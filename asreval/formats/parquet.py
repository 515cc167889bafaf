"""Parquet files, through Arrow."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet as pq

from asreval.errors import AsrevalError
from asreval.storage import Location

_ROW_GROUP_ROWS = 100_000
_FREE_TEXT = {"ref", "hyp", "ref_norm", "hyp_norm", "ops", "ref_times", "hyp_times"}


@contextmanager
def opened(location: Location) -> Iterator[pq.ParquetFile]:
    try:
        with location.filesystem.open_input_file(location.path) as source:
            yield pq.ParquetFile(source)
    except (pa.ArrowException, OSError) as error:
        raise AsrevalError(f"{location}: cannot be read as Parquet: {error}") from None


def read(location: Location, names: Sequence[str] | None = None) -> pa.Table:
    """Those of the named columns that the file has."""
    with opened(location) as file:
        present = file.schema_arrow.names
        wanted = present if names is None else [name for name in names if name in present]
        # By name, "a.b" would also select the field b of a column a.
        return file.read(wanted).select(wanted)


def conformed(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """A column that a table lacks, having been written before the column existed, is null."""
    columns = [
        table[field.name].cast(field.type) if field.name in table.schema.names else pa.nulls(len(table), field.type)
        for field in schema
    ]
    return pa.Table.from_arrays(columns, schema=schema)


def read_all(locations: Sequence[Location], schema: pa.Schema, names: Sequence[str] | None = None) -> pa.Table:
    schema = schema if names is None else pa.schema([schema.field(name) for name in names])
    tables = [conformed(read(location, schema.names), schema) for location in locations]
    return pa.concat_tables(tables) if tables else pa.Table.from_batches([], schema)


def encode(table: pa.Table) -> pa.Buffer:
    # Dictionaries and statistics cost time on free text and gain nothing there.
    compact = [name for name in table.schema.names if name not in _FREE_TEXT]
    sink = pa.BufferOutputStream()
    pq.write_table(
        table,
        sink,
        row_group_size=_ROW_GROUP_ROWS,
        use_dictionary=[name for name in compact if name != "utt_id"],
        write_statistics=compact,
        store_schema=False,
    )
    return sink.getvalue()
