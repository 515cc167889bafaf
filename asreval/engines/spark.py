"""The engine that works on Spark."""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

from asreval import storage
from asreval.arrays import build_table, strings
from asreval.engines import hadoop
from asreval.engines.frames import ROW_NUMBER, Frame, Outputs, SplitFunction, summed, with_sums_merged
from asreval.engines.local import LocalFrame
from asreval.engines.spark_arrow import pack, portable, spark_schema, unpack
from asreval.engines.spark_frame import SparkFrame
from asreval.engines.spark_progress import showing_progress
from asreval.errors import AsrevalError
from asreval.formats import parquet
from asreval.storage import InputFile, Location

_TABLE = "output"
_CELL_ROWS = 50_000
_CELL_BYTES = 2_000_000
_DRIVER_BYTES = 32_000_000  # a table of sums that is smaller than this is finished on the driver
_PARTITION_ROWS = 200_000
_ASSUMED_CORES = 16  # Spark Connect does not tell
_SAMPLED_FOOTERS = 64
_GLOB_CHARACTERS = re.compile(r"([\\*?\[\]{}])")


def _uri(location: Location) -> str:
    return f"file:{location.path}" if location.is_local else str(location)


def spark_path(location: Location) -> str:
    """Spark reads every path as a glob."""
    return _GLOB_CHARACTERS.sub(r"\\\1", _uri(location))


class SparkEngine:
    name = "spark"

    def __init__(self, session: SparkSession) -> None:
        self.session = session
        self._context: Any = None if "connect" in type(session).__module__ else session.sparkContext
        self._cores = self._context.defaultParallelism if self._context else _ASSUMED_CORES
        self._cached: list[DataFrame] = []

    def locate(self, uri: str) -> Location:
        if self._context is None:
            return storage.locate(uri)
        configuration = self.session._jsparkSession.sessionState().newHadoopConf()
        return hadoop.locate(self._context._jvm, configuration, uri)

    def read_parquet(self, files: Sequence[InputFile], schema: pa.Schema, numbered: bool) -> SparkFrame:
        # The schema comes from the footers, so no name is misspelt, and unused columns cannot fail the read.
        reader = self.session.read.schema(spark_schema(schema))
        if files[0].partitions:
            reader = reader.option("basePath", _uri(files[0].location.at(files[0].partition_root)))
        frame = reader.parquet(*(spark_path(file.location) for file in files))
        if numbered:
            frame = frame.withColumn(ROW_NUMBER, sql.col("_metadata.row_index") + 1)
        return SparkFrame(frame, self._has_work_for_every_core(files))

    def _has_work_for_every_core(self, files: Sequence[InputFile]) -> bool:
        """A row group is one task, and many writers leave a single one."""
        sizes = []
        for file in sorted(files, key=lambda file: -file.size)[:_SAMPLED_FOOTERS]:
            with parquet.opened(file.location) as opened:
                groups = opened.metadata.num_row_groups
            sizes.append(file.size / max(groups, 1))
        total = sum(file.size for file in files)
        return max(sizes) <= 0.6 * total / self._cores and total > 8_000_000 * self._cores

    def from_table(self, table: pa.Table) -> SparkFrame:
        schema = portable(table.schema)
        rows = max(len(table) * _CELL_BYTES // max(table.nbytes, 1), 1)
        cells = [
            (pack(table.slice(start, rows).cast(schema, safe=False)),) for start in range(0, len(table), rows)
        ]
        return _unpacked(self.session.createDataFrame(cells, "cell string"), schema)

    def split(
        self, frame: SparkFrame, function: SplitFunction, outputs: Outputs, folder: Location | None
    ) -> dict[str, Frame]:
        """One pass and one write give every table: the small ones ride, packed, in a cell of the large one's."""
        large, large_schema = next(iter(outputs.rows.items()))
        cell = large_schema.names[0]
        mixed = self._spread(frame).mapInArrow(
            _mixing(function, outputs), spark_schema(large_schema.append(pa.field(_TABLE, pa.string())))
        )
        with showing_progress(self._context):
            if folder:
                mixed.write.partitionBy(_TABLE).parquet(_uri(folder / large))
                mixed = self.session.read.schema(mixed.schema).parquet(spark_path(folder / large))
            else:
                mixed = mixed.persist(StorageLevel.DISK_ONLY)
                self._cached.append(mixed)
            table = sql.col(_TABLE)
            sizes = dict(
                mixed.where(table != large).groupBy(_TABLE).agg(sql.sum(sql.octet_length(cell))).collect()
            )
        small = [name for name in outputs.sums if sizes.get(name, 0) <= _DRIVER_BYTES]
        collected = mixed.where(table.isin(small)).select(_TABLE, cell).collect()

        frames: dict[str, Frame] = {}
        for name, schema in {**outputs.rows, **outputs.sums}.items():
            rows = mixed.where(table == name).drop(_TABLE)
            if name in small:
                parts = [unpack(row[1]) for row in collected if row[0] == name]
                frames[name] = LocalFrame(summed([schema.empty_table(), *parts]))
            elif name in outputs.sums:
                frames[name] = _unpacked(rows.select(cell), schema).summed()
            elif name == large:
                frames[name] = SparkFrame(rows, is_spread=True)
            else:
                frames[name] = unpacked = _unpacked(rows.select(cell), schema)
                if folder and name in sizes:
                    unpacked.frame.write.parquet(_uri(folder / name))
        return frames

    def _spread(self, frame: SparkFrame) -> DataFrame:
        if frame.is_spread:
            return frame.frame
        partitions = max(2 * self._cores, frame.count() // _PARTITION_ROWS)
        return frame.frame.repartition(partitions, "utt_id")

    def files(self, folder: Location, table: str) -> Location:
        mixed = folder / table / f"{_TABLE}={table}"
        return mixed if mixed.exists() else folder / table

    def release(self) -> None:
        for frame in self._cached:
            frame.unpersist()


def _mixing(function: SplitFunction, outputs: Outputs) -> Any:
    large, schema = next(iter(outputs.rows.items()))

    def apply(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for name, table in with_sums_merged(function, batches, outputs):
            if name != large:
                cells = [pack(table.slice(start, _CELL_ROWS)) for start in range(0, len(table), _CELL_ROWS)]
                table = build_table(schema, {schema.names[0]: strings(cells)}, len(cells))
            yield from table.append_column(_TABLE, pa.repeat(strings([name])[0], len(table))).to_batches()

    return apply


def _unpacked(cells: DataFrame, schema: pa.Schema) -> SparkFrame:
    return SparkFrame(cells).map(lambda batch: map(unpack, batch.column(0).to_pylist()), schema)


@contextmanager
def clear_errors() -> Iterator[None]:
    """Spark's failures as one message: ours if a worker raised it, or else the deepest cause."""
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", message=".*pandas.*")
            yield
    except Exception as error:
        if not type(error).__module__.startswith(("pyspark", "py4j")):
            raise
        text = str(error)
        if ours := re.search(r"asreval\.errors\.\w+Error: (.*)", text):
            raise AsrevalError(ours[1]) from None
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        causes = [line for line in lines if re.match(r"Caused by: |\w+Error: ", line)]
        files = [line for line in lines if "while reading file" in line.lower()]
        raise AsrevalError(
            "Spark failed: " + " ".join([*files[:1], *(causes[-1:] or lines[:2])])[:1000]
        ) from error
