"""The engine that works on Spark."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

from asreval.engines.frames import Frame, Outputs, SplitFunction, summed, with_sums_merged
from asreval.engines.groups import whole_groups
from asreval.engines.local.engine import LocalEngine, LocalFrame
from asreval.engines.row_files import WRITTEN, accept, with_rows_written
from asreval.engines.spark import hadoop
from asreval.engines.spark.arrow import as_portable, cells_of, pack, portable, spark_schema, unpack
from asreval.engines.spark.frame import SparkFrame
from asreval.engines.spark.parquet import (
    Footers,
    read_with_arrow,
    read_with_spark,
    scanned,
    spark_can_read,
    spark_path,
    spark_uri,
    task_numbers,
)
from asreval.engines.spark.progress import showing_progress
from asreval.engines.spark.scans import Scan, total_bytes
from asreval.engines.spark.session import BatchLimits
from asreval.engines.spark.sums import summed_cells
from asreval.support import storage
from asreval.support.arrays import build_table, strings
from asreval.support.garbage import collector_paused
from asreval.support.storage import InputFile, Location

_TABLE = "output"
_MIXED = "mixed"
_CELL_BYTES = 2_000_000
_DRIVER_BYTES = 8_000_000  # a table of sums that packs into less than this is finished on the driver
_PARTITION_ROWS = 200_000
_ASSUMED_CORES = 16  # Spark Connect does not tell
_DEALT_ROWS = 20_000  # hashes spread more rows than this evenly
_SMALLEST_TASK_BYTES, _LARGEST_TASK_BYTES = 8_000_000, 128_000_000
_TASKS_A_ROW_GROUP = 8

_Reading = Callable[[Iterable[pa.RecordBatch]], Iterable[pa.RecordBatch]]


class SparkEngine:
    name = "spark"

    def __init__(self, session: SparkSession) -> None:
        self.session = session
        self._context: Any = None if "connect" in type(session).__module__ else session.sparkContext
        self._cores = self._context.defaultParallelism if self._context else _ASSUMED_CORES
        self._cached: list[DataFrame] = []
        self.batch_limits = BatchLimits(session)

    def locate(self, uri: str) -> Location:
        if self._context is None:
            return storage.locate(uri)
        configuration = self.session._jsparkSession.sessionState().newHadoopConf()
        return hadoop.locate(self._context._jvm, configuration, uri)

    def read_parquet(self, files: Sequence[InputFile], schema: pa.Schema, numbered: bool) -> SparkFrame:
        layout = Footers.of(files, schema.names)
        self.batch_limits.fit(layout.row_bytes)
        scan = Scan(files, schema, numbered, layout.row_group_bytes)
        if not spark_can_read(files, schema, layout):
            if hadoop.holds(files[0].location):  # which only the driver can open with Arrow
                return self.from_table(LocalEngine().read_parquet(files, schema, numbered).table)
            tasks = min(self._task_count([scan]), _most_tasks([scan]))
            return SparkFrame(read_with_arrow(self.session, scan, tasks), scans=[scan])
        # A row group is one task, and many writers leave a single one.
        share = total_bytes([scan]) / self._cores
        is_spread = layout.row_group_bytes <= 0.6 * share and share > _SMALLEST_TASK_BYTES
        frame = read_with_spark(self.session, files, schema, layout, numbered)
        return SparkFrame(frame, is_spread, [scan] if files[0].location.is_local else [])

    def _task_count(self, scans: Sequence[Scan]) -> int:
        return self._cores * max(-(-total_bytes(scans) // (self._cores * _LARGEST_TASK_BYTES)), 2)

    def from_table(self, table: pa.Table) -> SparkFrame:
        row_bytes = max(table.nbytes / max(len(table), 1), 1)
        self.batch_limits.fit(row_bytes)
        rows = max(int(_CELL_BYTES / row_bytes), 1)
        cells = [(pack(as_portable(table.slice(start, rows))),) for start in range(0, len(table), rows)]
        return _unpacked(self.session.createDataFrame(cells, "cell string"), portable(table.schema))

    def split(
        self, frame: SparkFrame, function: SplitFunction, outputs: Outputs, folder: Location | None
    ) -> dict[str, Frame]:
        """One pass and one write give every table: the small ones ride, packed, in the large one's cells.

        On a mounted file system the workers write the rows themselves, which saves two conversions in the JVM.
        """
        workers_folder = folder if folder and folder.is_local else None
        large, large_schema = next(iter(outputs.rows.items()))
        cell = large_schema.names[0]
        given, read = self._spread(frame)
        mixed_schema = spark_schema(large_schema.append(pa.field(_TABLE, pa.string())))
        mixed = given.mapInArrow(_mixing(read, function, outputs, workers_folder), mixed_schema)
        with showing_progress(self._context):
            if folder:
                # Where the workers have written the rows, only cells are left, and nothing needs setting apart.
                mixed = mixed.select(cell, _TABLE) if workers_folder else mixed
                mixed.write.partitionBy(*[_TABLE] * (not workers_folder)).parquet(spark_uri(folder / _MIXED))
                mixed = self.session.read.schema(mixed.schema).parquet(spark_path(folder / _MIXED))
            else:
                mixed = mixed.persist(StorageLevel.DISK_ONLY)
                self._cached.append(mixed)
            table = sql.col(_TABLE)
            sizes: dict[str, int] = dict(
                mixed.where(table != large).groupBy(_TABLE).agg(sql.sum(sql.octet_length(cell))).collect()
            )
        small = [name for name in outputs.sums if sizes.get(name, 0) <= _DRIVER_BYTES]
        collected = mixed.where(table.isin([*small, WRITTEN])).select(_TABLE, cell).collect()
        if workers_folder:
            accept([unpack(row[1]) for row in collected if row[0] == WRITTEN], workers_folder)

        frames: dict[str, Frame] = {}
        for name, schema in {**outputs.rows, **outputs.sums}.items():
            rows = mixed.where(table == name).drop(_TABLE)
            if name in small:
                parts = [unpack(row[1]) for row in collected if row[0] == name]
                frames[name] = LocalFrame(summed([schema.empty_table(), *parts]))
            elif name in outputs.sums:
                pruning = outputs.pruning.get(name)
                frames[name] = summed_cells(rows.select(cell), schema, sizes[name], self._cores, pruning)
            elif workers_folder:
                (workers_folder / name).make_folder()
                reader = self.session.read.schema(spark_schema(schema))
                frames[name] = SparkFrame(reader.parquet(spark_path(workers_folder / name)), is_spread=True)
            elif name == large:
                frames[name] = SparkFrame(rows, is_spread=True)
            else:
                frames[name] = unpacked = _unpacked(rows.select(cell), schema)
                if folder and name in sizes:
                    unpacked.frame.write.parquet(spark_uri(folder / name))
        return frames

    def _spread(self, frame: SparkFrame) -> tuple[DataFrame, _Reading]:
        """Partitions that keep every core busy, and how a worker gets the frame's rows from their batches."""
        scans = frame.scans
        if scans and (tasks := self._task_count(scans)) <= _most_tasks(scans):
            return task_numbers(self.session, tasks), lambda numbers: (
                batch for table in scanned(scans, tasks, numbers) for batch in table.to_batches()
            )
        if frame.is_spread:
            return frame.frame, partial(whole_groups, keys=frame.groups)
        rows = frame.count()
        partitions = max(2 * self._cores, rows // _PARTITION_ROWS)
        # Dealing rows out in turn is even however few they are, but costs a sort.
        return frame.frame.repartition(partitions, *["utt_id"] * (rows > _DEALT_ROWS)), iter

    def files(self, folder: Location, table: str) -> Location:
        mixed = folder / _MIXED / f"{_TABLE}={table}"
        return mixed if mixed.exists() else folder / table

    def release(self) -> None:
        """Drop the scored rows of a run that wrote none."""
        while self._cached:
            with suppress(Exception):  # the session may have stopped
                self._cached.pop().unpersist()


def _most_tasks(scans: Sequence[Scan]) -> int:
    """A task decodes a row group from its start, so only a few can share one."""
    return math.ceil(_TASKS_A_ROW_GROUP * total_bytes(scans) / max(scan.row_group_bytes for scan in scans))


def _mixing(read: _Reading, function: SplitFunction, outputs: Outputs, folder: Location | None) -> Any:
    large, schema = next(iter(outputs.rows.items()))

    def apply(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        with collector_paused():
            tables = with_sums_merged(function, read(batches), outputs)
            for name, table in with_rows_written(tables, outputs.rows, folder) if folder else tables:
                if name != large:
                    cells = cells_of(table)
                    table = build_table(schema, {schema.names[0]: cells}, len(cells))
                yield from table.append_column(_TABLE, pa.repeat(strings([name])[0], len(table))).to_batches()

    # Spark would answer an equal plan from its cache, even after the files have changed.
    apply.__name__ = f"score_{os.urandom(6).hex()}"
    return apply


def _unpacked(cells: DataFrame, schema: pa.Schema) -> SparkFrame:
    return SparkFrame(cells).map(lambda batch: map(unpack, batch.column(0).to_pylist()), schema)
