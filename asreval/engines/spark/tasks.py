"""Python functions on Spark's partitions."""

import os
from collections.abc import Callable, Iterable, Iterator

import pyarrow as pa
from pyspark.sql import DataFrame

from asreval.engines.ipc import unpack
from asreval.engines.spark.arrow import as_portable, spark_schema

TaskFunction = Callable[[Iterable[pa.RecordBatch]], Iterable[pa.Table]]


def in_tasks(frame: DataFrame, function: TaskFunction, schema: pa.Schema) -> DataFrame:
    """The function is given all of a partition's batches."""

    def apply(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for table in function(filter(len, batches)):
            yield from as_portable(table).to_batches()

    # Spark would answer an equal plan from its cache, even after the files have changed.
    apply.__name__ = f"asreval_{os.urandom(6).hex()}"
    return frame.mapInArrow(apply, spark_schema(schema))


def unpacked(cells: DataFrame, schema: pa.Schema) -> DataFrame:
    return in_tasks(
        cells, lambda batches: (unpack(cell.as_py()) for batch in batches for cell in batch["cell"]), schema
    )
