"""The engine that works on Spark."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

import pyarrow as pa
from pyspark import StorageLevel
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

from asreval.engines.frames import (
    Frame,
    Outputs,
    SplitFunction,
    empty_table,
    stored_files,
    summed,
    with_sums_merged,
)
from asreval.engines.ipc import unpack
from asreval.engines.local.frame import LocalFrame
from asreval.engines.local.parts import parquet_parts
from asreval.engines.row_files import WRITTEN, accept, with_rows_written
from asreval.engines.spark import hadoop
from asreval.engines.spark.arrow import CELLS, as_portable, cells_of, spark_schema
from asreval.engines.spark.frame import SparkFrame
from asreval.engines.spark.jobs import watching_jobs
from asreval.engines.spark.mounted import MountedFrame
from asreval.engines.spark.parquet import Footers, read_with_spark, spark_can_read, spark_path, spark_uri, strict_reader
from asreval.engines.spark.session import BatchLimits, context_of, small_partitions_merged
from asreval.engines.spark.tasks import unpacked
from asreval.support import parquet, storage
from asreval.support.garbage import collector_paused
from asreval.support.storage import InputFile, Location

_DRIVER_BYTES = 8_000_000  # a table of sums that packs into less than this is finished on the driver
# Cells are large and compressed already. Spark holds a whole row group of them, and would look at its size too late.
_CELL_FILES = {"compression": "none", "parquet.block.size": "16000000", "parquet.page.size.row.check.min": "1"}


class SparkEngine:
    name = "spark"

    def __init__(self, session: SparkSession) -> None:
        self.session = session
        self._cached: list[DataFrame] = []
        self.batch_limits = BatchLimits(session)

    def locate(self, uri: str) -> Location:
        if (context := context_of(self.session)) is None:
            return storage.locate(uri)
        return hadoop.locate(context._jvm, self.session._jsparkSession.sessionState().newHadoopConf(), uri)

    def read_parquet(self, files: Sequence[InputFile], schema: pa.Schema, numbered: bool) -> SparkFrame:
        if all(file.location.is_local for file in files):
            parts = parquet_parts(files, schema, numbered)
            self.batch_limits.fit(max((part.size / part.rows for part in parts.members if part.rows), default=1))
            return MountedFrame(self.session, LocalFrame(parts))
        footers = Footers.of(files, schema.names)
        self.batch_limits.fit(footers.row_bytes)
        if not spark_can_read(files, schema, footers):  # only the driver can open them with Arrow
            return self.from_table(parquet_parts(files, schema, numbered).collect())
        return read_with_spark(self.session, files, schema, footers, numbered)

    def read_stored(self, files: Sequence[Location], schema: pa.Schema) -> SparkFrame:
        if all(file.is_local for file in files):
            return self.read_parquet(stored_files(files), schema, numbered=False)
        reader = strict_reader(self.session).schema(spark_schema(schema))
        return SparkFrame(reader.parquet(*map(spark_path, files)), is_spread=True)

    def read_table(self, name: str) -> DataFrame:
        return self.session.table(name)

    def from_table(self, table: pa.Table) -> SparkFrame:
        self.batch_limits.fit(table.nbytes / max(len(table), 1))
        table = as_portable(table)
        cells = [tuple(cell.values()) for cell in cells_of(table).to_pylist()]
        rows = unpacked(self.session.createDataFrame(cells, spark_schema(CELLS)), table.schema)
        return SparkFrame(rows, is_spread=True, counter=table.__len__)

    def split(
        self, frame: SparkFrame, function: SplitFunction, outputs: Outputs, folder: Location | None
    ) -> dict[str, Frame]:
        """One pass gives every table, as cells that are kept and then sorted out.

        On a mounted path the workers write the rows themselves, which saves a quarter of a run.
        """
        work = partial(_labelled_cells, function, outputs, folder if folder and folder.is_local else None)
        with watching_jobs(context_of(self.session)):
            cells = self._kept(frame.spread().in_tasks(work, CELLS), folder)
            sizes: dict[str, int] = dict(cells.groupBy("label").agg(sql.sum(sql.octet_length("cell"))).collect())
            small: dict[str, list[pa.Table]] = {
                name: [] for name in outputs.sums if sizes.get(name, 0) <= _DRIVER_BYTES
            }
            small[WRITTEN] = []
            for row in cells.where(cells.label.isin(list(small))).collect():
                small[row.label].append(unpack(row.cell))

            def rows_of(name: str, schema: pa.Schema) -> SparkFrame:
                return SparkFrame(unpacked(cells.where(cells.label == name), schema), is_spread=True)

            def sums_of(name: str, schema: pa.Schema) -> Frame:
                if name in small:
                    return LocalFrame(summed([empty_table(schema), *small[name]]))
                return rows_of(name, schema).summed()

            def written(name: str, schema: pa.Schema, place: Location) -> SparkFrame:
                if name in sizes:
                    rows_of(name, schema).frame.write.parquet(spark_uri(place))
                return self.read_stored(parquet.files_in(place), schema)

            if folder:
                accept(small[WRITTEN], folder)
            frames = {name: sums_of(name, schema) for name, schema in outputs.sums.items()}
            for name, schema in outputs.rows.items():
                frames[name] = written(name, schema, folder / name) if folder else rows_of(name, schema)
            return frames

    def _kept(self, cells: DataFrame, folder: Location | None) -> DataFrame:
        """In the folder, or else on the executors' disks."""
        if folder:
            cells.write.options(**_CELL_FILES).parquet(spark_uri(folder / "cells"))
            return strict_reader(self.session).schema(cells.schema).parquet(spark_path(folder / "cells"))
        # Serverless Spark refuses, and then works them out for each use.
        with small_partitions_merged(self.session), suppress(PySparkException):
            self._cached.append(cells.persist(StorageLevel.DISK_ONLY))
        return cells

    def release(self) -> None:
        """Drop the scored rows of a run that wrote none."""
        while self._cached:
            with suppress(Exception):  # the session may have stopped
                self._cached.pop().unpersist()


def _labelled_cells(
    function: SplitFunction, outputs: Outputs, folder: Location | None, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.Table]:
    with collector_paused():
        tables = with_sums_merged(function, batches, outputs)
        for name, table in with_rows_written(tables, outputs.rows, folder) if folder else tables:
            yield cells_of(table, label=name)
