"""A Spark DataFrame as a frame, with only the API that Spark 3.5 and Spark Connect both have."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, reduce
from operator import or_
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as sql

from asreval.engines.frames import (
    ROW_NUMBER,
    SHOWN_KEYS,
    BatchFunction,
    Join,
    Selection,
    empty_table,
    keep,
    string_columns,
)
from asreval.engines.groups import whole_groups
from asreval.engines.ipc import unpack
from asreval.engines.local.operations import stacked
from asreval.engines.local.parts import gathered
from asreval.engines.spark.arrow import CELLS, arrow_schema, as_portable, cells_of
from asreval.engines.spark.columns import selected
from asreval.engines.spark.errors import clear_errors
from asreval.engines.spark.session import cores_of
from asreval.engines.spark.tasks import TaskFunction, in_tasks

_PARTITION_ROWS = 200_000
_DEALT_ROWS = 20_000  # hashes spread more rows than this evenly


class SparkFrame:
    def __init__(
        self,
        frame: DataFrame,
        is_spread: bool = False,
        groups: Sequence[str] = (),
        counter: Callable[[], int] | None = None,
    ) -> None:
        """`is_spread` says that its partitions keep every core busy. Frames of the same rows share a `counter`."""
        self.frame, self._is_spread, self._groups = frame, is_spread, groups
        self._counter = counter or cache(frame.count)

    @cached_property
    def schema(self) -> pa.Schema:
        return arrow_schema(self.frame.schema)

    @property
    def names(self) -> list[str]:
        return self.schema.names

    def count(self) -> int:
        return self._counter()

    def select(self, selection: Selection) -> "SparkFrame":
        return SparkFrame(selected(self.frame, selection), self._is_spread, counter=self._counter)

    def numbered(self) -> "SparkFrame":
        numbered = self.frame.withColumn(ROW_NUMBER, sql.monotonically_increasing_id() + 1)
        return SparkFrame(numbered, self._is_spread, counter=self._counter)

    def where(self, name: str, value: str) -> "SparkFrame":
        return SparkFrame(self.frame.where(sql.col(name) == value), self._is_spread)

    def union(self, others: Sequence["SparkFrame"]) -> "SparkFrame":
        if not others:
            return self
        frames = [member.frame for member in (self, *others)]
        while len(frames) > 1:  # in pairs, since a deep plan overflows Spark's stack
            pairs = zip(frames[::2], frames[1::2], strict=False)
            frames = [a.unionByName(b, allowMissingColumns=True) for a, b in pairs] + frames[len(frames) // 2 * 2 :]
        return SparkFrame(frames[0], all(member._is_spread for member in (self, *others)))

    def join(self, other: "SparkFrame", keys: Sequence[str], how: Join) -> "SparkFrame":
        # Spark cannot tell how much Python's workers will give, and could choose to broadcast a large side.
        return SparkFrame(self.frame.join(other.frame.hint("merge"), list(keys), how), is_spread=True)

    def together(self, keys: Sequence[str]) -> "SparkFrame":
        return SparkFrame(self.frame.repartition(*keys).sortWithinPartitions(*keys), is_spread=True, groups=keys)

    def spread(self) -> "SparkFrame":
        """With partitions that keep every core busy."""
        if self._is_spread:
            return self
        partitions = max(2 * cores_of(self.frame.sparkSession), self.count() // _PARTITION_ROWS)
        # Dealing rows out in turn is even however few they are, but costs a sort.
        by_hash = self.count() > _DEALT_ROWS and "utt_id" in self.names
        return SparkFrame(self.frame.repartition(partitions, *["utt_id"] * by_hash), is_spread=True)

    def in_tasks(self, function: TaskFunction, schema: pa.Schema) -> DataFrame:
        """The function is given all of each task's batches."""
        groups = self._groups
        return in_tasks(self.frame, lambda batches: function(whole_groups(batches, groups)), schema)

    def map(self, function: BatchFunction, schema: pa.Schema) -> "SparkFrame":
        return _MappedFrame(self.spread(), function, schema)

    def summed(self) -> "SparkFrame":
        keys = string_columns(self.schema)
        sums = [sql.sum(name).alias(name) for name in self.names if name not in keys]
        return SparkFrame(self.frame.groupBy(keys).agg(*sums).select(self.names), is_spread=True)

    def distinct(self) -> "SparkFrame":
        return SparkFrame(self.frame.distinct(), is_spread=True)

    def counted(self, key: str) -> dict[str, int]:
        return {row[0]: row[1] for row in self.select(keep(key)).frame.groupBy(key).count().collect()}

    def top(self, keys: Sequence[str], by: str, limit: int) -> "SparkFrame":
        others = [name for name in self.names if name not in (*keys, by)]
        rank = sql.row_number().over(Window.partitionBy(*keys).orderBy(sql.desc(by), *others))
        return SparkFrame(self.frame.withColumn("_rank", rank).where(sql.col("_rank") <= limit).drop("_rank"), True)

    def bad_keys(self, keys: Sequence[str]) -> list[dict[str, Any]]:
        frame = self.select(keep(*keys)).frame
        has_null = reduce(or_, (sql.col(key).isNull() for key in keys))
        repeats = sql.col("count") > 1
        # Hashes shuffle faster than keys, which are then looked at only if there is something to find.
        hashes = frame.select(sql.when(~has_null, sql.xxhash64(*keys)).alias("hash"))
        # Few repeat, so counting them before the shuffle as well would be wasted.
        if not hashes.repartition("hash").groupBy("hash").count().where(repeats | sql.col("hash").isNull()).count():
            return []
        bad = frame.groupBy(*keys).count().where(repeats | has_null).select(*keys)
        return [row.asDict() for row in bad.orderBy(*keys).limit(SHOWN_KEYS).collect()]

    def head(self, limit: int) -> pa.Table:
        return SparkFrame(self.frame.limit(limit)).collect()

    @clear_errors()  # results are also collected after the run
    def collect(self) -> pa.Table:
        cells = self.in_tasks(lambda batches: (cells_of(as_portable(pa.table(batch))) for batch in batches), CELLS)
        return stacked([unpack(row.cell) for row in cells.collect()] or [empty_table(self.schema)])


class PythonFrame(SparkFrame):
    """Rows that are made in Python's workers. They go to the JVM only for a step that needs `frame`."""

    def __init__(self, schema: pa.Schema, rows: int | None = None) -> None:
        self.schema, self._is_spread = schema, True
        self._counter = cache(lambda: self.select(keep(self.names[0])).frame.count() if rows is None else rows)

    @cached_property
    def frame(self) -> DataFrame:  # type: ignore[override]
        return self.in_tasks(lambda batches: map(pa.table, batches), self.schema)


class _MappedFrame(PythonFrame):
    def __init__(self, source: SparkFrame, function: BatchFunction, schema: pa.Schema) -> None:
        super().__init__(schema)
        self._source, self._function = source, function

    def in_tasks(self, function: TaskFunction, schema: pa.Schema) -> DataFrame:
        first = self._function

        def mapped(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            return gathered(table for batch in batches for table in first(batch))

        return self._source.in_tasks(lambda batches: function(mapped(batches)), schema)
