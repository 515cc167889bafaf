"""Parquet files, through Arrow."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from asreval.support.errors import AsrevalError
from asreval.support.storage import Location, data_entries

_ROW_GROUP_ROWS, _ROW_GROUP_BYTES = 100_000, 16_000_000
_BATCH_BYTES, _BATCH_ROWS = 8_000_000, 50_000
_SAMPLED_GROUPS, _SAMPLED_ROWS = 4, 16
_VALUE_BYTES = 8  # the least that a decoded value takes
_FREE_TEXT = {"ref", "hyp", "ref_norm", "hyp_norm", "ops", "ref_times", "hyp_times"}


@contextmanager
def opened(location: Location) -> Iterator[pq.ParquetFile]:
    try:
        with location.filesystem.open_input_file(location.path) as source:
            # A local row group is read a little at a time. From a store, few large requests are quicker.
            yield pq.ParquetFile(source, **{"buffer_size": 2**18, "pre_buffer": False} if location.is_local else {})
    except (pa.ArrowException, OSError) as error:
        raise AsrevalError(f"{location}: cannot be read as Parquet: {error}") from None


def read(location: Location, names: Sequence[str] | None = None) -> pa.Table:
    """Those of the named columns that the file has."""
    with opened(location) as file:
        present = file.schema_arrow.names
        wanted = present if names is None else [name for name in names if name in present]
        # By name, "a.b" would also select the field b of a column a.
        return file.read(wanted).select(wanted)


def files_in(folder: Location) -> list[Location]:
    paths = [entry.path for entry in data_entries(folder) if entry.is_file and entry.extension == "parquet"]
    return [folder.at(path) for path in paths]


class Share(NamedTuple):
    """From one fraction of a whole to another. They may lie outside it."""

    start: Fraction
    end: Fraction

    def of(self, count: int) -> range:
        return range(max(round(count * self.start), 0), min(round(count * self.end), count))

    def within(self, start: int, stop: int, whole: int) -> "Share":
        """The same stretch, measured against a piece of the whole."""
        return Share(*((edge * whole - start) / (stop - start) for edge in self))


def read_share(location: Location, names: Sequence[str], share: Share) -> Iterator[tuple[int, pa.Table]]:
    """As `read`, for a share of the file's size: small tables, each with the number of rows before it."""
    with opened(location) as file:
        wanted = [name for name in names if name in file.schema_arrow.names]
        groups = list(map(file.metadata.row_group, range(file.num_row_groups)))
        edges, group_start = [0, *accumulate(max(group.total_byte_size, 1) for group in groups)], 0
        for index, group in enumerate(groups):
            if rows := share.within(edges[index], edges[index + 1], edges[-1]).of(group.num_rows):
                size = min(max(int(_BATCH_BYTES / _row_bytes(file, index, wanted)), 1), _BATCH_ROWS)
                row = 0
                for batch in file.iter_batches(size, [index], wanted, use_threads=False):
                    if (skipped := max(rows.start - row, 0)) < len(batch):
                        part = batch[skipped : min(rows.stop - row, len(batch))].select(wanted)
                        yield group_start + row + skipped, pa.Table.from_batches([part])
                    if (row := row + len(batch)) >= rows.stop:
                        break
            group_start += group.num_rows


class Extent(NamedTuple):
    names: list[str]  # of all the file's columns
    rows: int
    row_groups: int
    size: int  # of the columns asked for, once decoded; an estimate


def extent(location: Location, names: Sequence[str] | None = None) -> Extent:
    with opened(location) as file:
        footer, present = file.metadata, file.schema_arrow.names
        wanted, count = [name for name in present if names is None or name in names], footer.num_row_groups
        sampled = {index: footer.row_group(index).num_rows for index in range(0, count, count // _SAMPLED_GROUPS + 1)}
        size = sum(rows * _row_bytes(file, index, wanted) for index, rows in sampled.items())
        return Extent(present, footer.num_rows, count, int(size * footer.num_rows / max(sum(sampled.values()), 1)))


def _row_bytes(file: pq.ParquetFile, index: int, names: Sequence[str]) -> float:
    """Of the named columns in a row group, once decoded; at least 1."""
    group = file.metadata.row_group(index)
    every = map(group.column, range(group.num_columns))
    chunks = [(name, chunk) for chunk in every for name in names if f"{chunk.path_in_schema}.".startswith(f"{name}.")]
    size = sum(max(chunk.total_uncompressed_size, chunk.num_values * _VALUE_BYTES) for _, chunk in chunks)
    # The footer counts a repeated text once, so where that could matter the first rows are measured too.
    coded = {name for name, chunk in chunks if chunk.has_dictionary_page and chunk.physical_type == "BYTE_ARRAY"}
    if not coded or group.num_rows <= _SAMPLED_ROWS or size * group.num_rows < _BATCH_BYTES:
        return max(size / max(group.num_rows, 1), 1)
    sample = next(file.iter_batches(_SAMPLED_ROWS, [index], list(coded), use_threads=False))
    return max(size / group.num_rows, sample.nbytes / len(sample))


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
