"""Parquet files that need the cluster's connectors, read by Spark so as to give what Arrow would."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa
from pyspark.sql import DataFrame, DataFrameReader, SparkSession
from pyspark.sql import functions as sql

from asreval.engines.frames import ROW_NUMBER
from asreval.engines.spark.arrow import spark_schema
from asreval.engines.spark.frame import SparkFrame
from asreval.engines.spark.session import cores_of
from asreval.support import parquet
from asreval.support.storage import InputFile, Location

_SAMPLED_FILES = 64
_SMALLEST_SHARE_BYTES = 8_000_000
_GLOB_CHARACTERS = re.compile(r"([\\*?\[\]{}])")


def spark_uri(location: Location) -> str:
    return f"file:/{location.path.lstrip('/')}" if location.is_local else str(location)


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
    row_bytes: float  # once decoded, in the file with the longest rows

    @classmethod
    def of(cls, files: Sequence[InputFile], used: Sequence[str]) -> "Footers":
        largest = sorted(files, key=lambda file: -file.size)[:_SAMPLED_FILES]
        extents = [parquet.extent(file.location, used) for file in largest]
        return cls(
            extents[0].names,
            max(file.size / max(extent.row_groups, 1) for file, extent in zip(largest, extents, strict=True)),
            max(extent.size / max(extent.rows, 1) for extent in extents),
        )


def spark_can_read(files: Sequence[InputFile], schema: pa.Schema, footers: Footers) -> bool:
    """Spark ignores the case of columns, and lacks some types."""
    lowered = [name.lower() for name in footers.names]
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
    session: SparkSession, files: Sequence[InputFile], schema: pa.Schema, footers: Footers, numbered: bool
) -> SparkFrame:
    # A row group is one task, and many writers leave a single one.
    share = sum(file.size for file in files) / cores_of(session)
    is_spread = footers.row_group_bytes <= 0.6 * share and share > _SMALLEST_SHARE_BYTES

    def read(members: Sequence[InputFile], columns: pa.Schema, **options: str) -> DataFrame:
        # The schema comes from the footers, so no name is misspelt, and unused columns cannot fail the read.
        reader = strict_reader(session).schema(spark_schema(columns)).options(**options)
        frame = reader.parquet(*(spark_path(file.location) for file in members))
        return frame.withColumn(ROW_NUMBER, sql.col("_metadata.row_index") + 1) if numbered else frame

    if files[0].partitions and all(_has_plain_partitions(file, footers) for file in files):
        return SparkFrame(
            read(files, schema, basePath=spark_uri(files[0].location.at(files[0].partition_root))), is_spread
        )
    own = pa.schema([field for field in schema if field.name in footers.names])
    groups: dict[tuple, list[InputFile]] = {}
    for file in files:
        added = tuple(pair for pair in file.partitions.items() if pair[0] not in footers.names)
        groups.setdefault(added, []).append(file)
    frames = [
        SparkFrame(read(members, own).select("*", *(sql.lit(value).cast("string").alias(key) for key, value in added)))
        for added, members in groups.items()
    ]
    return SparkFrame(frames[0].union(frames[1:]).frame, is_spread)


def _has_plain_partitions(file: InputFile, footers: Footers) -> bool:
    """Spark garbles escaped UTF-8, needs a value in every folder, and lets folders override columns."""
    folders = file.location.path[len(file.partition_root) + 1 :].split("/")[:-1]
    own = {name.lower() for name in footers.names}
    return all(re.fullmatch(r"[^=%]+=[^=%]+", folder) for folder in folders) and not any(
        key.lower() in own for key in file.partitions
    )
