"""Large JSON Lines, CSV and TSV files, parsed on Spark's executors by the code that parses them in process.

There are two passes. The first checks every line and finds the schema, so that a column which appears only
late in a file is not lost; the second makes the rows.
"""

import io
from collections.abc import Iterator
from functools import partial, reduce

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from asreval.engines.spark.frame import SparkFrame
from asreval.engines.spark.parquet import spark_can_open, spark_path, strict_reader
from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.reading import roles_if_clear
from asreval.inputs.readers.source import RowError, line_error, opened
from asreval.inputs.readers.stacking import common_schema
from asreval.inputs.readers.tabular.line_batches import LineParser, NotLineByLine, line_parser
from asreval.inputs.roles import Side
from asreval.support.errors import AsrevalError
from asreval.support.storage import InputFile

# Each group of files is a branch of the query plan.
_MAX_GROUPS = 200
_FINDINGS = pa.schema([("schema", pa.binary()), ("bad_line", pa.binary()), ("problem", pa.string())])
_Group = tuple[LineParser, tuple[tuple[str, str | None], ...]]


def read_on_executors(
    spark: SparkSession, format: str, files: list[InputFile], side: Side, options: ReadOptions
) -> DataFrame | None:
    """The rows that `inputs.read` gives, or None for input that only the driver can read."""
    groups = _groups(format, files, side, options)
    if not groups or len(groups) > _MAX_GROUPS:
        return None
    lines = {group: _lines(spark, members) for group, members in groups.items()}
    schema = _survey(lines, groups)
    # Without an id, rows are numbered in order, which the executors do not know.
    if schema is None or "utt_id" not in roles_if_clear(schema, side, options.columns):
        return None
    frames = []
    for (parser, partitions), frame in lines.items():
        frame = frame.mapInArrow(partial(_rows, parser, schema), from_arrow_schema(schema))
        added = {name: F.lit(value).cast("string") for name, value in partitions if name not in schema.names}
        frames.append(SparkFrame(frame.withColumns(added) if added else frame))
    return frames[0].union(frames[1:]).frame


def _groups(
    format: str, files: list[InputFile], side: Side, options: ReadOptions
) -> dict[_Group, list[InputFile]] | None:
    groups: dict[_Group, list[InputFile]] = {}
    for file in files:
        if not spark_can_open(file) or file.location.name.endswith((".zst", ".lz4")):
            return None
        if (parser := line_parser(format, file, side, options)) is None:
            return None
        groups.setdefault((parser, tuple(file.partitions.items())), []).append(file)
    return groups


def _lines(spark: SparkSession, files: list[InputFile]) -> DataFrame:
    paths = [spark_path(file.location) for file in files]
    # Spark lets invalid UTF-8 through as if it were text.
    return strict_reader(spark).text(paths, recursiveFileLookup=True).select(F.col("value").cast("binary"))


def _survey(lines: dict[_Group, DataFrame], groups: dict[_Group, list[InputFile]]) -> pa.Schema | None:
    """The schema of all the lines. Raises for a malformed one."""
    frames = [
        frame.mapInArrow(partial(_findings, parser), from_arrow_schema(_FINDINGS)).withColumn("group", F.lit(index))
        for index, ((parser, _), frame) in enumerate(lines.items())
    ]
    findings = reduce(lambda first, second: first.union(second), frames).collect()
    # A cell that spans lines makes its other lines look malformed, so this comes first.
    if not findings or any(row.schema is None and row.problem is None for row in findings):
        return None
    for row in findings:
        if row.problem is not None:
            raise _located(list(groups.values())[row.group], bytes(row.bad_line), row.problem)
    schemas = [pa.ipc.read_schema(pa.py_buffer(data)) for data in dict.fromkeys(bytes(r.schema) for r in findings)]
    return common_schema(schemas).remove_metadata()


def _findings(parser: LineParser, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """The distinct schemas in a partition and its first fault. A row of nulls asks for the driver."""
    schemas: dict[bytes, None] = {}
    faults: list[dict[str, object]] = []
    for batch in batches:
        lines = batch.column(0).to_pylist()
        try:
            schemas[parser.parse(lines).schema.serialize().to_pybytes()] = None
        except RowError as error:
            faults = faults or [{"bad_line": lines[error.row], "problem": str(error)}]
        except NotLineByLine:
            faults = [{}]
            break
    yield pa.RecordBatch.from_pylist([{"schema": schema} for schema in schemas] + faults, _FINDINGS)


def _rows(parser: LineParser, schema: pa.Schema, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        try:
            yield from parser.parse(batch.column(0).to_pylist(), schema).to_batches()
        except RowError as error:
            raise AsrevalError(f"a line of the input cannot be read: {error}") from None


def _located(files: list[InputFile], bad_line: bytes, problem: str) -> AsrevalError:
    """Spark does not number lines, so the driver streams through the files to find this one."""
    wanted = bad_line.decode("latin-1")
    for file in files:
        with opened(file) as stream:
            for number, line in enumerate(io.TextIOWrapper(stream, "latin-1"), 1):
                if wanted in (line.rstrip("\n"), line.rstrip("\n").removeprefix("\xef\xbb\xbf")):
                    return line_error(file, number, problem)
    return AsrevalError(f"{files[0].root}: {problem}")
