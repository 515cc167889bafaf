"""Parquet files, through Arrow."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from fractions import Fraction

import pyarrow as pa
import pyarrow.parquet as pq

from asreval.support.errors import AsrevalError
from asreval.support.storage import Location

_ROW_GROUP_ROWS, _ROW_GROUP_BYTES = 100_000, 16_000_000
_BATCH_BYTES, _BATCH_ROWS = 12_000_000, 50_000
_VALUE_BYTES = 8  # the least that a decoded value takes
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


def read_share(
    location: Location, names: Sequence[str], start: Fraction, end: Fraction
) -> Iterator[tuple[int, pa.Table]]:
    """As `read`, for the rows between two shares of the file's size: small tables, each with the rows before it."""
    with opened(location) as file:
        wanted = [name for name in names if name in file.schema_arrow.names]
        groups = list(map(file.metadata.row_group, range(file.num_row_groups)))
        sizes = [max(group.total_byte_size, 1) for group in groups]
        whole, bytes_before, rows_before = sum(sizes), 0, 0
        for index, (group, size) in enumerate(zip(groups, sizes, strict=True)):
            first, stop = (round(group.num_rows * (share * whole - bytes_before) / size) for share in (start, end))
            first, stop, row = max(first, 0), min(stop, group.num_rows), 0
            if first < stop:
                rows = min(max(int(_BATCH_BYTES / row_bytes(group, wanted)), 1), _BATCH_ROWS)
                for batch in file.iter_batches(rows, [index], wanted, use_threads=False):
                    if (skipped := max(first - row, 0)) < len(batch):
                        yield rows_before + row + skipped, pa.table(batch.select(wanted))[skipped : stop - row]
                    if (row := row + len(batch)) >= stop:
                        break
            bytes_before, rows_before = bytes_before + size, rows_before + group.num_rows


def row_bytes(group: pq.RowGroupMetaData, names: Sequence[str]) -> float:
    """Of the named columns, once decoded; at least 1."""
    size = sum(
        max(chunk.total_uncompressed_size, chunk.num_values * _VALUE_BYTES)
        for chunk in map(group.column, range(group.num_columns))
        if any(f"{chunk.path_in_schema}.".startswith(f"{name}.") for name in names)
    )
    return max(size / max(group.num_rows, 1), 1)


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


class Writer:
    """Tables go out as row groups while they are still in the processor's cache. Only `close` makes a whole file."""

    def __init__(self, location: Location, schema: pa.Schema) -> None:
        # Dictionaries and statistics cost time on free text and gain nothing there.
        compact = [name for name in schema.names if name not in _FREE_TEXT]
        self.size = 0  # in memory
        self._pending: list[pa.Table] = []
        self._written = 0
        self._stream = location.open_output()
        self._file = pq.ParquetWriter(
            self._stream,
            schema,
            compression="zstd",
            use_dictionary=[name for name in compact if name != "utt_id"],
            write_statistics=compact,
            store_schema=False,
        )

    def add(self, table: pa.Table) -> None:
        self._pending.append(table)
        self.size += table.nbytes
        if self.size - self._written > _ROW_GROUP_BYTES:
            self._flush()

    def close(self) -> None:
        with self._stream, self._file:
            self._flush()

    def _flush(self) -> None:
        tables, self._pending, self._written = self._pending, [], self.size
        if tables:
            self._file.write_table(pa.concat_tables(tables), _ROW_GROUP_ROWS)


def write(location: Location, table: pa.Table) -> None:
    with closing(Writer(location, table.schema)) as writer:
        writer.add(table)
