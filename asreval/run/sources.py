"""One input of a run, which may be files in any format or data in memory, as shards of one schema each."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pyarrow as pa

from asreval import inputs
from asreval.engines.frames import ROW_NUMBER, Engine, Frame, Selection, Text, keep
from asreval.engines.local.engine import LocalFrame
from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.reading import notes_of
from asreval.inputs.roles import Side, find_roles
from asreval.support import parquet
from asreval.support.arrays import to_arrow
from asreval.support.errors import AsrevalError, UsageError
from asreval.support.storage import InputFile, list_files, without_credentials

_EXECUTOR_BYTES = 64_000_000  # larger text input is read by Spark's executors
_FOOTER_THREADS = 16
_NEED_THE_OTHER_SIDE = {"trn", "stm", "ctm"}


@dataclass(frozen=True)
class Shard:
    name: str
    schema: pa.Schema
    select: Callable[[Selection], Frame]
    table: pa.Table | None = None  # where it is in memory


@dataclass(frozen=True)
class Input:
    name: str
    shards: list[Shard]
    format: str = ""

    def collect(self) -> pa.Table:
        tables = [
            shard.select(keep(*shard.schema.names)).collect() if shard.table is None else shard.table
            for shard in self.shards
        ]
        table = pa.concat_tables(tables, promote_options="permissive")
        return table.replace_schema_metadata(self.shards[0].schema.metadata)

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name.removesuffix(".gz")).stem


def is_spark_frame(data: Any) -> bool:
    return type(data).__module__.startswith("pyspark.") and hasattr(data, "mapInArrow")


def open_input(engine: Engine, data: Any, side: Side, options: ReadOptions) -> Input:
    if not isinstance(data, str):
        name = f"the {type(data).__name__}"
        shard = _spark_shard(name, data) if is_spark_frame(data) else table_shard(engine, name, _as_table(data))
        return Input(name, [shard])
    name = without_credentials(data)
    kind, files = inputs.detect(list_files(engine.locate(data)), options)
    if kind == "parquet":
        shards = _parquet_shards(engine, name, files, side, options)
        # A converted file remembers the format that it came from.
        return Input(name, shards, notes_of(pa.Table.from_batches([], shards[0].schema)).get("format", kind))
    if engine.name == "spark" and sum(file.size for file in files) > _EXECUTOR_BYTES:
        from asreval.engines.spark.text import read_on_executors

        frame = read_on_executors(engine.session, kind, files, side, options)  # type: ignore[attr-defined]
        if frame is not None:
            return Input(name, [_spark_shard(name, frame)], kind)
    return Input(name, [table_shard(engine, name, inputs.read(kind, files, side, options))], kind)


def _as_table(data: Any) -> pa.Table:
    pandas = sys.modules.get("pandas")
    try:
        if pandas and isinstance(data, pandas.DataFrame):
            data = data.reset_index(drop=not any(data.index.names) or bool(set(data.index.names) & set(data.columns)))
            return pa.Table.from_arrays([_column(values) for _, values in data.items()], list(map(str, data.columns)))
        return pa.table(data)
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise UsageError(f"expected a path, a pandas frame, an Arrow table or a Spark DataFrame: {error}") from None


def _column(values: Any) -> pa.Array:
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, UnicodeError, OverflowError):
        # Mixed types, such as a transcript that pandas took for a number.
        texts = values.map(lambda value: str(value).encode(errors="surrogatepass"), na_action="ignore")
        return pa.array(texts, pa.binary(), from_pandas=True)


def table_shard(engine: Engine, name: str, table: pa.Table) -> Shard:
    if not len(table):
        raise AsrevalError(f"{name}: no rows; columns found: {', '.join(table.schema.names) or 'none'}")

    def select(selection: Selection) -> Frame:
        numbered = table.append_column(ROW_NUMBER, to_arrow(np.arange(len(table)) + 1))
        return engine.from_table(LocalFrame(numbered).select(selection).table)

    return Shard(name, table.schema, select, table)


def _spark_shard(name: str, data: Any) -> Shard:
    from asreval.engines.spark.frame import SparkFrame

    frame = SparkFrame(data)
    return Shard(name, frame.schema, frame.numbered().select)


def _parquet_shards(engine: Engine, name: str, files: list[InputFile], side: Side, options: ReadOptions) -> list[Shard]:
    """Files with one schema are read together, unless their rows need numbers."""
    if len(files) > _FOOTER_THREADS and not files[0].location.is_local:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(_FOOTER_THREADS) as pool:
            footers = list(pool.map(_footer, files))
    else:
        footers = list(map(_footer, files))
    groups: dict[tuple, list[InputFile]] = {}
    for file, (schema, rows) in zip(files, footers, strict=True):
        if rows:
            groups.setdefault((schema, file.partition_root if file.partitions else ""), []).append(file)
    if not groups:
        raise AsrevalError(f"{name}: no rows; columns found: {', '.join(footers[0][0].names)}")

    def select(members: list[InputFile], schema: pa.Schema, numbered: bool, selection: Selection) -> Frame:
        paths = [wanted.path if isinstance(wanted, Text) else wanted for wanted in selection.values()]
        used = {path[0] for path in paths if path} | set(members[0].partitions)
        read = pa.schema([field for field in schema if field.name in used])
        return engine.read_parquet(members, read, numbered).select(selection)

    shards = []
    for (schema, _), members in groups.items():
        numbered = "utt_id" not in find_roles(schema, side, options.columns, str(members[0]))
        for part in [[file] for file in members] if numbered else [members]:
            shards.append(Shard(str(part[0]), schema, partial(select, part, schema, numbered)))
    return shards


def _footer(file: InputFile) -> tuple[pa.Schema, int]:
    with parquet.opened(file.location) as opened:
        own = [pa.field(field.name, field.type) for field in opened.schema_arrow]
        partitions = [pa.field(name, pa.string()) for name in file.partitions if name not in opened.schema_arrow.names]
        return pa.schema(own + partitions, opened.schema_arrow.metadata), opened.metadata.num_rows


def fitted(engine: Engine, ref: Input, hyp: Input) -> Input:
    """Some formats need the reference to know their rows: a CTM's words fall into an STM's segments."""
    kinds = {ref.format, hyp.format}
    in_memory = all(source.shards[0].table is not None for source in (ref, hyp))
    if not (in_memory or kinds & _NEED_THE_OTHER_SIDE):
        return hyp
    table = inputs.match_sides(ref.collect(), hyp.collect())[1]
    return replace(hyp, shards=[table_shard(engine, hyp.name, table)])
