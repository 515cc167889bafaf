"""The engine that works on Spark."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

import pyarrow as pa
from pyspark import StorageLevel
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

from asreval.engines.frames import Frame, Outputs, SplitFunction, empty_table, stored_files, summed, with_sums_merged
from asreval.engines.local.frame import LocalFrame
from asreval.engines.local.operations import constant
from asreval.engines.local.parts import parquet_parts
from asreval.engines.row_files import WRITTEN, accept, with_rows_written
from asreval.engines.spark import hadoop
from asreval.engines.spark.arrow import CELLS, as_portable, cells_of, spark_schema, unpack
from asreval.engines.spark.frame import SparkFrame, in_tasks
from asreval.engines.spark.jobs import watching_jobs
from asreval.engines.spark.mounted import MountedFrame
from asreval.engines.spark.parquet import Footers, read_with_spark, spark_can_read, spark_path, spark_uri, strict_reader
from asreval.engines.spark.session import BatchLimits, context_of
from asreval.support import parquet, storage
from asreval.support.garbage import collector_paused
from asreval.support.storage import InputFile, Location

_NAMED_CELLS = CELLS.append(pa.field("output", pa.string()))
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
        cells = [(cell,) for cell in cells_of(as_portable(table))["cell"].to_pylist()]
        rows = _unpacked(self.session.createDataFrame(cells, spark_schema(CELLS)), table.schema)
        return SparkFrame(rows, is_spread=True, counter=table.__len__)

    def split(
        self, frame: SparkFrame, function: SplitFunction, outputs: Outputs, folder: Location | None
    ) -> dict[str, Frame]:
        """One pass gives every table, as cells that are kept and then sorted out.

        On a mounted path the workers write the rows themselves, which saves a quarter of a run.
        """
        workers_folder = folder if folder and folder.is_local else None
        output = sql.col("output")
        with watching_jobs(context_of(self.session)):
            cells = self._kept(
                frame.in_tasks(partial(_named_cells, function, outputs, workers_folder), _NAMED_CELLS), folder
            )
            sizes: dict[str, int] = dict(cells.groupBy(output).agg(sql.sum(sql.octet_length("cell"))).collect())
            small = {
                name: [empty_table(schema)]
                for name, schema in outputs.sums.items()
                if sizes.get(name, 0) <= _DRIVER_BYTES
            }
            listings: list[pa.Table] = []
            for row in cells.where(output.isin([*small, WRITTEN])).collect():
                small.get(row.output, listings).append(unpack(row.cell))

            def rows_of(name: str, schema: pa.Schema) -> SparkFrame:
                if name not in sizes:
                    return self.read_stored([], schema)
                return SparkFrame(_unpacked(cells.where(output == name).select("cell"), schema), is_spread=True)

            frames: dict[str, Frame] = {
                name: LocalFrame(summed(small[name])) if name in small else rows_of(name, schema).summed()
                for name, schema in outputs.sums.items()
            }
            if not folder:
                return frames | {name: rows_of(name, schema) for name, schema in outputs.rows.items()}
            accept(listings, folder)
            for name, schema in outputs.rows.items():
                if name in sizes:
                    rows_of(name, schema).frame.write.parquet(spark_uri(folder / name))
                frames[name] = self.read_stored(parquet.files_in(folder / name), schema)
            return frames

    def _kept(self, cells: DataFrame, folder: Location | None) -> DataFrame:
        """In the folder, or else on the executors' disks."""
        if folder:
            cells.write.options(**_CELL_FILES).parquet(spark_uri(folder / "cells"))
            return strict_reader(self.session).schema(cells.schema).parquet(spark_path(folder / "cells"))
        with suppress(PySparkException):  # serverless Spark refuses, and then works them out for each use
            self._cached.append(cells.persist(StorageLevel.DISK_ONLY))
        return cells

    def files(self, folder: Location, table: str) -> Location:
        return folder / table

    def release(self) -> None:
        """Drop the scored rows of a run that wrote none."""
        while self._cached:
            with suppress(Exception):  # the session may have stopped
                self._cached.pop().unpersist()


def _named_cells(
    function: SplitFunction, outputs: Outputs, folder: Location | None, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.Table]:
    with collector_paused():
        tables = with_sums_merged(function, batches, outputs)
        for name, table in with_rows_written(tables, outputs.rows, folder) if folder else tables:
            cells = cells_of(table)
            yield cells.append_column("output", constant(name, len(cells)))


def _unpacked(cells: DataFrame, schema: pa.Schema) -> DataFrame:
    return in_tasks(
        cells, lambda batches: (unpack(cell.as_py()) for batch in batches for cell in batch["cell"]), schema
    )
