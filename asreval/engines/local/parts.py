"""Rows that are read when they are wanted, so that each worker can read its own share of them."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import accumulate, pairwise

import numpy as np
import pyarrow as pa

from asreval.engines.frames import ROW_NUMBER, empty_table
from asreval.engines.local.operations import constant, stacked
from asreval.support import parquet
from asreval.support.arrays import to_arrow
from asreval.support.parquet import Share
from asreval.support.storage import InputFile

_SLICE_BYTES = 1_000_000
_BATCH_BYTES = 8_000_000
_SMALLEST_TASK_BYTES = 1_500_000  # below this a worker costs more than it saves
_LARGEST_TASK_BYTES = 64_000_000

Reader = Callable[[Sequence[str], Share], Iterable[pa.Table]]


@dataclass(frozen=True)
class Part:
    read: Reader  # some columns, of a share of the rows
    size: int  # about so many bytes in memory
    rows: int | None = None
    is_remote: bool = False  # the clients of object stores do not survive a fork


@dataclass(frozen=True)
class Parts:
    schema: pa.Schema
    members: Sequence[Part]

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(max(part.size, 1) for part in self.members)]

    @property
    def size(self) -> int:
        return self._starts[-1]

    @property
    def rows(self) -> int | None:
        """Where that is known without reading them."""
        known = [part.rows for part in self.members if part.rows is not None]
        return sum(known) if len(known) == len(self.members) else None

    def task_count(self, cores: int) -> int:
        """The same number for each core that is worth starting."""
        cores = max(min(cores, self.size // _SMALLEST_TASK_BYTES), 1)
        return cores * max(-(-self.size // (cores * _LARGEST_TASK_BYTES)), 1)

    def tables(self, task: int = 0, tasks: int = 1) -> Iterator[pa.Table]:
        """The parts are laid end to end and cut into equal lengths. Together the tasks read each row once."""
        first, end = self.size * task // tasks, self.size * (task + 1) // tasks
        for index in range(bisect_right(self._starts, first) - 1, len(self.members)):
            start, stop = self._starts[index : index + 2]
            if start >= end:
                return
            share = Share(Fraction(first - start, stop - start), Fraction(end - start, stop - start))
            yield from filter(len, self.members[index].read(self.schema.names, share))

    def batches(self, task: int = 0, tasks: int = 1) -> Iterator[pa.RecordBatch]:
        return gathered(self.tables(task, tasks))

    def collect(self) -> pa.Table:
        return stacked(list(self.tables()) or [empty_table(self.schema)]).replace_schema_metadata(self.schema.metadata)

    def through(
        self,
        step: Callable[[pa.Table, Sequence[str]], Iterable[pa.Table]],
        schema: pa.Schema,
        needs: Callable[[Sequence[str]], Iterable[str]] | None = None,
    ) -> "Parts":
        """`step` makes the named columns of `schema` from each table, as it is read.

        A step that keeps every row can say which columns it `needs` for them. No others are then read.
        """
        own = self.schema.names

        def read(part: Part, names: Sequence[str], share: Share) -> Iterator[pa.Table]:
            needed = set(needs(names) if needs else own)
            for table in filter(len, part.read([name for name in own if name in needed] or own[:1], share)):
                yield from (made.select(names) for made in step(table, names))

        members = [replace(part, read=partial(read, part), rows=part.rows if needs else None) for part in self.members]
        return Parts(schema, members)

    def numbered(self) -> "Parts":
        """For parts that know their rows."""

        def read(part: Part, before: int, names: Sequence[str], share: Share) -> Iterator[pa.Table]:
            before += share.of(part.rows or 0).start
            for table in part.read([name for name in names if name != ROW_NUMBER] or self.schema.names[:1], share):
                yield _with_numbers(table, before).select(names)
                before += len(table)

        starts = accumulate((part.rows or 0 for part in self.members), initial=0)
        members = [
            replace(part, read=partial(read, part, start)) for part, start in zip(self.members, starts, strict=False)
        ]
        return Parts(self.schema.append(pa.field(ROW_NUMBER, pa.int64())), members)


def gathered(tables: Iterable[pa.Table], batch_bytes: int = _BATCH_BYTES) -> Iterator[pa.RecordBatch]:
    """Small tables are joined, since each batch has its costs. None is cut."""
    held, size = [], 0
    for table in filter(len, tables):
        held.append(table)
        if (size := size + table.nbytes) > batch_bytes:
            yield from stacked(held).combine_chunks().to_batches()
            held, size = [], 0
    if held:
        yield from stacked(held).combine_chunks().to_batches()


def _with_numbers(table: pa.Table, rows_before: int) -> pa.Table:
    return table.append_column(ROW_NUMBER, to_arrow(np.arange(len(table)) + rows_before + 1))


def loaded_part(load: Callable[[], pa.Table], size: int, rows: int) -> Part:
    """Of the columns asked for, it gives those that the table has."""

    def read(names: Sequence[str], share: Share) -> Iterator[pa.Table]:
        if wanted := share.of(rows):
            table = load()[wanted.start : wanted.stop]
            yield table.select([name for name in names if name in table.schema.names])

    return Part(read, size, rows)


def whole_part(load: Callable[[], pa.Table], size: int) -> Part:
    """One task gets all of it."""
    return Part(lambda names, share: [load().select(names)] if share.of(1) else [], size)


def slices(table: pa.Table) -> list[pa.Table]:
    """Small ones, each with a size of its own, since rows differ."""
    count = min(table.nbytes // _SLICE_BYTES + 1, len(table))
    cuts = [len(table) * step // count for step in range(count)]
    return [table[start:end] for start, end in pairwise([*cuts, len(table)])]


def table_parts(table: pa.Table) -> Parts:
    return Parts(table.schema, [loaded_part(rows.slice, rows.nbytes, len(rows)) for rows in slices(table)])


def parquet_parts(files: Sequence[InputFile], schema: pa.Schema, numbered: bool) -> Parts:
    """A column that a file lacks comes from its partition folders, or is null."""
    whole = schema.append(pa.field(ROW_NUMBER, pa.int64())) if numbered else schema

    def read(file: InputFile, names: Sequence[str], share: Share) -> Iterator[pa.Table]:
        wanted = pa.schema(map(whole.field, names))
        for rows_before, table in parquet.read_share(file.location, names, share):
            for name, value in file.partitions.items():
                if name not in table.schema.names:
                    table = table.append_column(name, constant(value, len(table)))
            yield parquet.conformed(_with_numbers(table, rows_before) if numbered else table, wanted)

    def part(file: InputFile) -> Part:
        extent = parquet.extent(file.location, schema.names)
        return Part(partial(read, file), extent.size, extent.rows, is_remote=not file.location.is_local)

    return Parts(whole, list(map(part, files)))
