"""The engine that works in this process, on Arrow tables, with a forked worker for each core."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.engines.frames import (
    ROW_NUMBER,
    BatchFunction,
    Frame,
    Join,
    Outputs,
    Selection,
    SplitFunction,
    Text,
    summed,
    with_sums_merged,
)
from asreval.engines.groups import whole_groups
from asreval.engines.local.workers import core_count, in_workers
from asreval.engines.row_files import WRITTEN, accept, with_rows_written
from asreval.inputs.roles import ColumnPath
from asreval.support import parquet
from asreval.support.arrays import one_chunk, strings, to_arrow
from asreval.support.storage import InputFile, Location, locate
from asreval.support.values import as_text

_SMALLEST_TASK_BYTES = 1_500_000  # below this a worker costs more than it saves
_LARGEST_TASK_BYTES = 32_000_000
_MAPPED_ROWS = 250_000
_SHOWN_KEYS = 5


def _constant(value: str | None, size: int) -> pa.Array:
    return pa.nulls(size, pa.string()) if value is None else pa.repeat(strings([value])[0], size)


def _is_constant(column: pa.ChunkedArray) -> bool:
    return len(column) > 0 and pc.all(pc.equal(column, column[0])).as_py()


def _without_views(kind: pa.DataType) -> pa.DataType:
    """Arrow cannot filter string views, which Polars gives."""
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_without_views(field.type)) for field in kind])
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        item = kind.value_field.with_type(_without_views(kind.value_type))
        return pa.list_(item) if pa.types.is_list(kind) else pa.large_list(item)
    return {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}.get(kind, kind)


class LocalFrame:
    def __init__(
        self, table: pa.Table | Callable[[Sequence[str] | None], pa.Table], groups: Sequence[str] = ()
    ) -> None:
        """From a table, or from a function that reads some columns of one, or all for None."""
        self._source, self.groups = table, groups

    @cached_property
    def table(self) -> pa.Table:
        return self._source(None) if callable(self._source) else self._source

    @property
    def names(self) -> list[str]:
        return self.table.schema.names

    def count(self) -> int:
        return self.table.num_rows

    def select(self, selection: Selection) -> Self:
        paths = [wanted.path if isinstance(wanted, Text) else wanted for wanted in selection.values()]
        table = self._source(sorted({path[0] for path in paths if path})) if callable(self._source) else self.table

        def at(path: ColumnPath) -> pa.ChunkedArray:
            column = pc.struct_field(table[path[0]], list(path[1:])) if path[1:] else table[path[0]]
            kind = _without_views(column.type)
            return column if kind == column.type else column.cast(kind)

        def text(wanted: Text) -> pa.Array | pa.ChunkedArray:
            if wanted.path is None:
                return _constant(wanted.default, table.num_rows)
            column = pa.chunked_array(map(as_text, at(wanted.path).chunks), pa.string())
            if wanted.prefix:
                column = pc.binary_join_element_wise(strings([wanted.prefix])[0], column, strings([""])[0])
            is_given = pc.coalesce(pc.binary_length(column).cast(pa.bool_()), to_arrow(np.zeros(1, bool))[0])
            return column if pc.all(is_given).as_py() else pc.if_else(is_given, column, _constant(wanted.default, 1)[0])

        columns = [text(wanted) if isinstance(wanted, Text) else at(wanted) for wanted in selection.values()]
        return type(self)(pa.Table.from_arrays(columns, list(selection)))

    def where(self, name: str, value: str) -> Self:
        return type(self)(self.table.filter(pc.equal(self.table[name], strings([value])[0])))

    def union(self, others: Sequence[Self]) -> Self:
        return type(self)(pa.concat_tables([frame.table for frame in (self, *others)], promote_options="default"))

    def join(self, other: Self, keys: Sequence[str], how: Join) -> Self:
        # Arrow's join cannot carry lists, so it joins row numbers.
        left, right = (
            frame.table.select(keys).append_column(side, to_arrow(np.arange(frame.count())))
            for side, frame in (("left", self), ("right", other))
        )
        pairs = left.join(right, list(keys), join_type=how if how == "inner" else f"{how} outer")
        pairs = pairs.sort_by([("left", "ascending"), ("right", "ascending")])
        columns = {key: pairs[key] for key in keys}
        for side, frame in (("left", self), ("right", other)):
            for name in frame.names:
                if name not in keys:
                    column = frame.table[name]
                    is_large = column.type == pa.string() and column.nbytes > 2**28
                    columns[name] = (column.cast(pa.large_string()) if is_large else column).take(pairs[side])
        return type(self)(pa.Table.from_arrays(list(columns.values()), list(columns)))

    def together(self, keys: Sequence[str]) -> Self:
        return type(self)(self.table.sort_by([(key, "ascending") for key in keys]), keys)

    def map(self, function: BatchFunction, schema: pa.Schema) -> Self:
        batches = whole_groups(self.table.to_batches(_MAPPED_ROWS), self.groups)
        tables = [table for batch in batches if len(batch) for table in function(batch)]
        return type(self)(pa.concat_tables(tables) if tables else pa.Table.from_batches([], schema))

    def summed(self) -> Self:
        return type(self)(summed([self.table]))

    def counted(self, key: str) -> dict[str, int]:
        return {entry["values"]: entry["counts"] for entry in self.table[key].value_counts().to_pylist()}

    def top(self, keys: Sequence[str], by: str, limit: int) -> Self:
        order = [(by, "descending"), *((name, "ascending") for name in self.names if name not in (*keys, by))]
        groups = self.table.select(keys).append_column("row", to_arrow(np.arange(self.count())))
        kept = [self.table.slice(0, 0)]
        for rows in groups.group_by(keys, use_threads=False).aggregate([("row", "list")])["row_list"]:
            # The other columns are fetched only for rows that can be among the largest.
            values = self.table[by].take(rows.values)
            least = pc.min(values.take(pc.top_k_unstable(values, limit)))
            group = self.table.take(rows.values.filter(one_chunk(pc.greater_equal(values, least))))
            kept.append(group.take(pc.select_k_unstable(group, limit, order)) if len(group) > limit else group)
        return type(self)(pa.concat_tables(kept))

    def bad_keys(self, keys: Sequence[str]) -> list[dict[str, Any]]:
        table = self.table.select(keys)
        has_null = any(column.null_count for column in table.columns)
        varying = [column for column in table.columns if not _is_constant(column)]
        if not has_null and len(varying) == 1 and len(varying[0].unique()) == len(table):
            return []
        counts = table.group_by(keys, use_threads=False).aggregate([([], "count_all")])
        if len(counts) == len(table) and not has_null:
            return []
        is_bad = pc.field("count_all") > 1
        for key in keys:
            is_bad |= pc.field(key).is_null()
        bad = counts.filter(is_bad).sort_by([(key, "ascending") for key in keys])
        return bad.select(keys).slice(0, _SHOWN_KEYS).to_pylist()

    def head(self, limit: int) -> pa.Table:
        return self.table.slice(0, limit)

    def collect(self) -> pa.Table:
        return self.table


def completed(table: pa.Table, file: InputFile, schema: pa.Schema, rows_before: int | None) -> pa.Table:
    """Rows of a file with the columns that its folders give and, given `rows_before`, their numbers."""
    for name in schema.names:
        if name not in table.schema.names:
            table = table.append_column(name, _constant(file.partitions[name], table.num_rows))
    if rows_before is None:
        return table
    return table.append_column(ROW_NUMBER, to_arrow(np.arange(len(table)) + rows_before + 1))


class LocalEngine:
    name = "local"

    def locate(self, uri: str) -> Location:
        return locate(uri)

    def read_parquet(self, files: Sequence[InputFile], schema: pa.Schema, numbered: bool) -> LocalFrame:
        def read(file: InputFile) -> pa.Table:
            return completed(parquet.read(file.location, schema.names), file, schema, 0 if numbered else None)

        return LocalFrame(pa.concat_tables(map(read, files), promote_options="default"))

    def from_table(self, table: pa.Table) -> LocalFrame:
        return LocalFrame(table)

    def split(
        self, frame: LocalFrame, function: SplitFunction, outputs: Outputs, folder: Location | None
    ) -> dict[str, Frame]:
        # The clients of object stores do not survive a fork, so only this process writes to them.
        workers_folder = folder if folder and folder.is_local else None

        def work(part: pa.Table) -> list[tuple[str, pa.Table]]:
            tables = with_sums_merged(function, part.combine_chunks().to_batches(), outputs)
            tables = with_rows_written(tables, outputs.rows, workers_folder) if workers_folder else tables
            return [(name, _compact(table)) for name, table in tables]

        tasks = _tasks(frame.table)
        if frame.groups:
            batches = (batch for task in tasks for batch in task.combine_chunks().to_batches())
            tasks = [pa.table(batch) for batch in whole_groups(batches, frame.groups)]
        tables: Iterable[tuple[str, pa.Table]] = chain.from_iterable(in_workers(work, tasks))
        schemas = {**outputs.rows, **outputs.sums}
        results = {name: [pa.Table.from_batches([], schema)] for name, schema in schemas.items()}
        results[WRITTEN] = []
        for name, table in with_rows_written(tables, outputs.rows, folder) if folder else tables:
            results[name].append(table)
        if folder:
            accept(results[WRITTEN], folder)
        frames: dict[str, Frame] = {name: LocalFrame(summed(results[name])) for name in outputs.sums}
        for name, schema in outputs.rows.items():
            frames[name] = _written(folder / name, schema) if folder else LocalFrame(pa.concat_tables(results[name]))
        return frames

    def files(self, folder: Location, table: str) -> Location:
        return folder / table

    def release(self) -> None:
        pass


def _compact(table: pa.Table) -> pa.Table:
    """A slice is pickled with the whole of the array that it was cut from; a copy is not."""
    return pa.Table.from_arrays([pa.concat_arrays(column.chunks) for column in table.columns], schema=table.schema)


def _written(folder: Location, schema: pa.Schema) -> LocalFrame:
    return LocalFrame(lambda names: parquet.read_all([folder.at(e.path) for e in folder.entries()], schema, names))


def _tasks(table: pa.Table) -> list[pa.Table]:
    """Slices of about equal size in bytes, at least one for each core that is worth starting."""
    size = table.nbytes
    cores = max(min(core_count(), size // _SMALLEST_TASK_BYTES), 1)
    count = cores * -(-size // (cores * _LARGEST_TASK_BYTES))
    if count <= 1:
        return [table]
    # Rows differ in size, so the cuts follow the sizes of many small slices.
    marks = sorted({len(table) * step // (16 * count) for step in range(16 * count + 1)})
    sizes = [0, *accumulate(table.slice(start, end - start).nbytes for start, end in pairwise(marks))]
    margin = sizes[-1] / (2 * len(marks))
    cuts = {marks[bisect_left(sizes, sizes[-1] * step / count - margin)] for step in range(1, count)}
    return [table.slice(start, end - start) for start, end in pairwise(sorted({0, *cuts, len(table)}))]
