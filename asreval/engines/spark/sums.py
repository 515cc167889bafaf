"""Adding up a large table of sums with Arrow. Spark only moves packed cells, which is quicker than moving rows."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame

from asreval.engines.frames import Frame, summed, with_strings_decoded
from asreval.engines.local.engine import LocalFrame
from asreval.engines.spark.arrow import cells_of, spark_schema, unpack, unpack_coded
from asreval.engines.spark.frame import SparkFrame
from asreval.support.arrays import Array, one_chunk, to_arrow, to_numpy

_PARTITION_BYTES = 16_000_000  # packed
_BUCKETS_A_PARTITION = 4  # Spark places a bucket by its hash, so fewer would spread unevenly
_UNMERGED_ROWS = 2_000_000
_TABLE_ROWS = 100  # what a table weighs by itself
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def summed_cells(
    cells: DataFrame, schema: pa.Schema, size: int, cores: int, pruning: Callable[[Frame], Frame] | None
) -> SparkFrame:
    """`cells` has one column, of `size` bytes in all. Rows with one key are dealt to one bucket, and added there."""
    partitions = cores * -(-size // (cores * _PARTITION_BYTES))
    buckets = _BUCKETS_A_PARTITION * partitions

    def deal(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for cell in _cells(batches):
            for bucket, rows in _by_bucket(unpack_coded(cell), buckets):
                packed = cells_of(rows)
                yield pa.record_batch({"bucket": np.full(len(packed), bucket), "cell": packed})

    def add(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        parts, unmerged = [schema.empty_table()], 0
        for table in map(unpack, _cells(batches)):
            parts.append(table)
            unmerged += len(table) + _TABLE_ROWS
            if unmerged > len(parts[0]) + _UNMERGED_ROWS:  # so that time stays linear
                parts, unmerged = [summed(parts)], 0
        sums = LocalFrame(summed(parts))
        yield from (pruning(sums) if pruning else sums).collect().to_batches()

    dealt = cells.mapInArrow(deal, "bucket long, cell string").repartition(partitions, "bucket")
    return SparkFrame(dealt.select("cell").mapInArrow(add, spark_schema(schema)))


def _cells(batches: Iterable[pa.RecordBatch]) -> Iterator[str]:
    return (cell.as_py() for batch in batches for cell in batch.column(0))


def _by_bucket(coded: pa.Table, buckets: int) -> Iterator[tuple[int, pa.Table]]:
    of_row = (_key_hashes(coded) % np.uint64(buckets)).astype(np.min_scalar_type(buckets))
    table, start = with_strings_decoded(coded.take(to_arrow(of_row.argsort(kind="stable")))), 0
    for bucket, size in enumerate(np.bincount(of_row).tolist()):
        if size:
            yield bucket, table.slice(start, size)
        start += size


def _key_hashes(coded: pa.Table) -> Array:
    """The same on every worker."""
    from pandas.util import hash_array

    hashes = np.zeros(len(coded), np.uint64)
    for key in map(one_chunk, coded.columns):
        if pa.types.is_dictionary(key.type):
            values = hash_array(key.dictionary.view(pa.binary()).to_numpy(zero_copy_only=False), categorize=False)
            hashes = hashes * _MIXER + np.append(values, np.uint64(0)).take(to_numpy(key.indices, np.int32, null=-1))
    return hashes
