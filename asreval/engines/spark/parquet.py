"""Parquet files as a Spark DataFrame that holds what Arrow would read from them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa
from pyspark.sql import DataFrame, DataFrameReader, SparkSession
from pyspark.sql import functions as sql

from asreval.engines.frames import ROW_NUMBER
from asreval.engines.spark.arrow import as_portable, portable, spark_schema
from asreval.engines.spark.frame import SparkFrame
from asreval.engines.spark.scans import Scan, read_task
from asreval.support import parquet
from asreval.support.storage import InputFile, Location

_SAMPLED_FILES = 64
_SAMPLED_ROW_GROUPS = 8
_GLOB_CHARACTERS = re.compile(r"([\\*?\[\]{}])")


def spark_uri(location: Location) -> str:
    return f"file:{location.path}" if location.is_local else str(location)


def spark_path(location: Location) -> str:
    """Spark reads every path as a glob."""
    return _GLOB_CHARACTERS.sub(r"\\\1", spark_uri(location))


def strict_reader(session: SparkSession) -> DataFrameReader:
    """A session that skips bad files would leave their rows unscored."""
    return session.read.options(ignoreCorruptFiles=False, ignoreMissingFiles=False)


def spark_can_open(file: InputFile) -> bool:
    """Spark passes over some file names in silence, even when they are given in full, and fails on others."""
    return not file.location.name.startswith(("_", ".")) and ":" not in file.location.name


@dataclass(frozen=True)
class Footers:
    """What the footers of the largest files tell."""

    names: list[str]  # the columns that the files themselves hold
    row_group_bytes: float  # the largest, on disk
    row_bytes: float  # once decoded, in the row group with the longest rows

    @classmethod
    def of(cls, files: Sequence[InputFile], used: Sequence[str]) -> "Footers":
        group_bytes, row_bytes = [], [0.0]
        for file in sorted(files, key=lambda file: -file.size)[:_SAMPLED_FILES]:
            with parquet.opened(file.location) as opened:
                names, footer = opened.schema_arrow.names, opened.metadata
            count = footer.num_row_groups
            group_bytes.append(file.size / max(count, 1))
            sampled = map(footer.row_group, range(0, count, count // _SAMPLED_ROW_GROUPS + 1))
            row_bytes += [parquet.row_bytes(group, used) for group in sampled]
        return cls(names, max(group_bytes), max(row_bytes))


def spark_can_read(files: Sequence[InputFile], schema: pa.Schema, layout: Footers) -> bool:
    """Spark ignores the case of columns, and lacks some types."""
    lowered = [name.lower() for name in layout.names]
    return (
        all(map(spark_can_open, files))
        and all(lowered.count(name.lower()) < 2 for name in schema.names)
        and all(_is_readable(field.type) for field in schema)
    )


def _is_readable(kind: pa.DataType) -> bool:
    if isinstance(kind, pa.BaseExtensionType):
        return False
    if pa.types.is_timestamp(kind):
        return kind.unit != "ns"
    # Spark would take a duration for microseconds, whatever its unit.
    if pa.types.is_duration(kind) or pa.types.is_time(kind) or pa.types.is_float16(kind):
        return False
    return all(_is_readable(kind.field(index).type) for index in range(kind.num_fields))


def read_with_spark(
    session: SparkSession, files: Sequence[InputFile], schema: pa.Schema, layout: Footers, numbered: bool
) -> DataFrame:
    def read(members: Sequence[InputFile], columns: pa.Schema, **options: str) -> DataFrame:
        # The schema comes from the footers, so no name is misspelt, and unused columns cannot fail the read.
        reader = strict_reader(session).schema(spark_schema(columns)).options(**options)
        frame = reader.parquet(*(spark_path(file.location) for file in members))
        return frame.withColumn(ROW_NUMBER, sql.col("_metadata.row_index") + 1) if numbered else frame

    if files[0].partitions and all(_has_plain_partitions(file, layout) for file in files):
        return read(files, schema, basePath=spark_uri(files[0].location.at(files[0].partition_root)))
    own = pa.schema([field for field in schema if field.name in layout.names])
    groups: dict[tuple, list[InputFile]] = {}
    for file in files:
        added = tuple(pair for pair in file.partitions.items() if pair[0] not in layout.names)
        groups.setdefault(added, []).append(file)
    frames = [
        SparkFrame(read(members, own).select("*", *(sql.lit(value).cast("string").alias(key) for key, value in added)))
        for added, members in groups.items()
    ]
    return frames[0].union(frames[1:]).frame


def _has_plain_partitions(file: InputFile, layout: Footers) -> bool:
    """Spark garbles escaped UTF-8, needs a value in every folder, and lets folders override columns."""
    folders = file.location.path[len(file.partition_root) + 1 :].split("/")[:-1]
    own = {name.lower() for name in layout.names}
    return all(re.fullmatch(r"[^=%]+=[^=%]+", folder) for folder in folders) and not any(
        key.lower() in own for key in file.partitions
    )


def read_with_arrow(session: SparkSession, scan: Scan, tasks: int) -> DataFrame:
    """The executors must be able to open the files without Hadoop."""
    columns = portable(scan.schema.append(pa.field(ROW_NUMBER, pa.int64())) if scan.numbered else scan.schema)

    def read(numbers: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for table in scanned([scan], tasks, numbers):
            yield from as_portable(table.select(columns.names)).to_batches()

    return task_numbers(session, tasks).mapInArrow(read, spark_schema(columns))


def task_numbers(session: SparkSession, tasks: int) -> DataFrame:
    return session.range(0, tasks, 1, tasks)


def scanned(scans: Sequence[Scan], tasks: int, numbers: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    """The rows of the tasks that these batches of `task_numbers` name."""
    for batch in numbers:
        for task in batch.column(0).to_pylist():
            yield from read_task(scans, task, tasks)
