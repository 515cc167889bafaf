"""A Spark DataFrame as a frame, with only the API that Spark 3.5 and Spark Connect both have."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import or_
from typing import Any, Self, cast

import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as sql
from pyspark.sql.types import DoubleType, FloatType, StringType

from asreval.engines.frames import ROW_NUMBER, BatchFunction, Join, Selection, Text
from asreval.engines.groups import whole_groups
from asreval.engines.spark.arrow import pack, spark_schema, unpack
from asreval.engines.spark.errors import clear_errors
from asreval.engines.spark.scans import Scan
from asreval.inputs.roles import ColumnPath

_SHOWN_KEYS = 5


def column(path: ColumnPath) -> Column:
    """Quoted, since a name may hold a dot or a space."""
    return sql.col(".".join("`" + name.replace("`", "``") + "`" for name in path))


def _type_at(frame: DataFrame, path: ColumnPath) -> Any:
    return reduce(lambda kind, name: kind[name].dataType, path, cast(Any, frame.schema))


def _text(frame: DataFrame, wanted: Text) -> Column:
    default = sql.lit(wanted.default).cast("string")
    if wanted.path is None:
        return default
    source = column(wanted.path)
    value = source.cast("string")
    if isinstance(_type_at(frame, wanted.path), FloatType | DoubleType):  # Arrow writes 2.0 as 2
        value = sql.when((source % 1 == 0) & (sql.abs(source) < 1e15), source.cast("long").cast("string")).otherwise(
            value
        )
    return sql.when(value != "", sql.concat(sql.lit(wanted.prefix), value)).otherwise(default)


class SparkFrame:
    def __init__(
        self, frame: DataFrame, is_spread: bool = False, scans: Sequence[Scan] = (), groups: Sequence[str] = ()
    ) -> None:
        """`is_spread` says that its partitions are known to keep every core busy.

        `scans`, if any, give Python's workers the same rows without the JVM.
        """
        self.frame, self.is_spread, self.scans, self.groups = frame, is_spread, scans, groups

    @property
    def names(self) -> list[str]:
        return self.frame.columns

    def count(self) -> int:
        return self.frame.count()

    def select(self, selection: Selection) -> Self:
        columns = [
            (_text(self.frame, wanted) if isinstance(wanted, Text) else column(wanted)).alias(name)
            for name, wanted in selection.items()
        ]
        return type(self)(self.frame.select(columns), self.is_spread, [scan.select(selection) for scan in self.scans])

    def numbered(self) -> Self:
        return type(self)(self.frame.withColumn(ROW_NUMBER, sql.monotonically_increasing_id() + 1), self.is_spread)

    def where(self, name: str, value: str) -> Self:
        return type(self)(self.frame.where(sql.col(name) == value))

    def union(self, others: Sequence[Self]) -> Self:
        members = [self, *others]
        frames = [member.frame for member in members]
        while len(frames) > 1:  # in pairs, since a deep plan overflows Spark's stack
            pairs = zip(frames[::2], frames[1::2], strict=False)
            frames = [a.unionByName(b, allowMissingColumns=True) for a, b in pairs] + frames[len(frames) // 2 * 2 :]
        names, are_scanned = frames[0].columns, all(member.scans for member in members)
        scans = [scan.with_columns(names) for member in members for scan in member.scans if are_scanned]
        return type(self)(frames[0], all(member.is_spread for member in members), scans)

    def join(self, other: Self, keys: Sequence[str], how: Join) -> Self:
        # A full join always shuffles, which spreads the rows; the others may broadcast.
        return type(self)(self.frame.join(other.frame, list(keys), how), how == "full" or self.is_spread)

    def together(self, keys: Sequence[str]) -> Self:
        return type(self)(self.frame.repartition(*keys).sortWithinPartitions(*keys), is_spread=True, groups=keys)

    def map(self, function: BatchFunction, schema: pa.Schema) -> Self:
        groups = self.groups

        def apply(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for batch in whole_groups(batches, groups):
                for table in function(batch) if batch.num_rows else ():
                    yield from table.to_batches()

        return type(self)(self.frame.mapInArrow(apply, spark_schema(schema)), self.is_spread)

    def summed(self) -> Self:
        keys = [field.name for field in self.frame.schema if isinstance(field.dataType, StringType)]
        sums = [sql.sum(name).alias(name) for name in self.names if name not in keys]
        return type(self)(self.frame.groupBy(keys).agg(*sums).select(self.names))

    def counted(self, key: str) -> dict[str, int]:
        return {row[0]: row[1] for row in self.frame.groupBy(key).count().collect()}

    def top(self, keys: Sequence[str], by: str, limit: int) -> Self:
        others = [name for name in self.names if name not in (*keys, by)]
        rank = sql.row_number().over(Window.partitionBy(*keys).orderBy(sql.desc(by), *others))
        return type(self)(self.frame.withColumn("_rank", rank).where(sql.col("_rank") <= limit).drop("_rank"))

    def bad_keys(self, keys: Sequence[str]) -> list[dict[str, Any]]:
        has_null = reduce(or_, (sql.col(key).isNull() for key in keys))
        repeats = sql.col("count") > 1
        # Hashes shuffle faster than keys, which are then looked at only if there is something to find.
        hashes = self.frame.select(sql.when(~has_null, sql.xxhash64(*keys)).alias("hash"))
        # Few repeat, so counting them before the shuffle as well would be wasted.
        if not hashes.repartition("hash").groupBy("hash").count().where(repeats | sql.col("hash").isNull()).count():
            return []
        bad = self.frame.groupBy(*keys).count().where(repeats | has_null).select(*keys)
        return [row.asDict() for row in bad.orderBy(*keys).limit(_SHOWN_KEYS).collect()]

    def head(self, limit: int) -> pa.Table:
        return pa.Table.from_pylist([row.asDict() for row in self.frame.limit(limit).collect()])

    @clear_errors()  # results are also collected after the run
    def collect(self) -> pa.Table:
        def as_cells(batch: pa.RecordBatch) -> Iterator[pa.Table]:
            yield pa.table({"cell": [pack(pa.Table.from_batches([batch]))]})

        cells = self.map(as_cells, pa.schema([("cell", pa.string())])).frame.collect()
        return pa.concat_tables([unpack(row[0]) for row in cells]) if cells else self.schema.empty_table()

    @property
    def schema(self) -> pa.Schema:
        from pyspark.sql.pandas.types import to_arrow_type

        def arrow_type(kind: Any) -> pa.DataType:
            try:
                return to_arrow_type(kind)
            except Exception:  # a type that Arrow lacks; it matters only if the column is used
                return pa.binary()

        return pa.schema([(field.name, arrow_type(field.dataType)) for field in self.frame.schema])
