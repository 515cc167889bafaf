"""Adding up a large table of sums with Arrow. Spark only moves packed cells, which is quicker than moving rows."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame

from asreval.arrays import Array, one_chunk, to_arrow, to_numpy
from asreval.engines.frames import Frame, string_columns, summed
from asreval.engines.local import LocalFrame
from asreval.engines.spark_arrow import cells_of, spark_schema, unpack
from asreval.engines.spark_frame import SparkFrame

_PARTITION_BYTES = 16_000_000  # packed
_BUCKETS_A_PARTITION = 4  # Spark places a bucket by its hash, so fewer would spread unevenly
_DEALT_ROWS = 1_000_000  # at once
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def summed_cells(
    cells: DataFrame, schema: pa.Schema, size: int, cores: int, pruning: Callable[[Frame], Frame] | None
) -> SparkFrame:
    """`cells` has one column, of `size` bytes in all. Rows with one key are dealt to one bucket, and added there."""
    partitions = cores * -(-size // (cores * _PARTITION_BYTES))
    buckets = _BUCKETS_A_PARTITION * partitions

    def deal(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for table in _gathered(batches):
            for bucket, rows in _by_bucket(table, buckets):
                packed = cells_of(rows)
                yield pa.record_batch({"bucket": np.full(len(packed), bucket), "cell": packed})

    def add(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        parts = [schema.empty_table()]
        for table in _gathered(batches):
            parts.append(table)
            if sum(map(len, parts)) > 2 * (len(parts[0]) + _DEALT_ROWS):  # so that time stays linear
                parts = [summed(parts)]
        sums = LocalFrame(summed(parts))
        yield from (pruning(sums) if pruning else sums).collect().to_batches()

    dealt = cells.mapInArrow(deal, "bucket long, cell string").repartition(partitions, "bucket")
    return SparkFrame(dealt.select("cell").mapInArrow(add, spark_schema(schema)))


def _gathered(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    tables: list[pa.Table] = []
    rows = 0
    for cell in (cell for batch in batches for cell in batch.column(0)):
        tables.append(unpack(cell.as_py()))
        rows += len(tables[-1])
        if rows > _DEALT_ROWS:
            yield pa.concat_tables(tables)
            tables, rows = [], 0
    if tables:
        yield pa.concat_tables(tables)


def _by_bucket(table: pa.Table, buckets: int) -> Iterator[tuple[int, pa.Table]]:
    table = table.combine_chunks()
    of_row = _key_hashes(table) % np.uint64(buckets)
    order = of_row.astype(np.min_scalar_type(buckets)).argsort(kind="stable")
    table, start = table.take(to_arrow(order)), 0
    for bucket, size in enumerate(np.bincount(of_row.astype(np.int64)).tolist()):
        if size:
            yield bucket, table.slice(start, size)
        start += size


def _key_hashes(table: pa.Table) -> Array:
    """The same on every worker."""
    from pandas.util import hash_array

    hashes = np.zeros(len(table), np.uint64)
    for key in string_columns(table.schema):
        encoded = one_chunk(table[key]).dictionary_encode(null_encoding="encode")
        values = encoded.dictionary.fill_null("").view(pa.binary()).to_numpy(zero_copy_only=False)
        hashes = hashes * _MIXER + hash_array(values, categorize=False).take(to_numpy(encoded.indices, np.int32))
    return hashes
