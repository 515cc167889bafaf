"""One input of a run, which may be files in any format or data in memory, as shards of one schema each."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath
from typing import Any

import pyarrow as pa

from asreval import inputs
from asreval.engines.frames import ROW_NUMBER, Engine, Frame, Selection, Text, keep
from asreval.engines.local.frame import LocalFrame
from asreval.inputs.in_memory import as_table
from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.reading import notes_of, read_pieces
from asreval.inputs.roles import Side, find_roles
from asreval.inputs.segments import ignored_rows
from asreval.support import parquet
from asreval.support.errors import AsrevalError
from asreval.support.storage import InputFile, list_files, table_name, without_credentials

_EXECUTOR_BYTES = 64_000_000  # larger text input is read by Spark's executors
_FOOTER_THREADS = 16


@dataclass(frozen=True)
class Shard:
    name: str
    schema: pa.Schema
    select: Callable[[Selection], Frame]  # which may ask for ROW_NUMBER


@dataclass(frozen=True)
class Input:
    name: str
    shards: list[Shard]
    files: list[InputFile] = field(default_factory=list)

    def collect(self) -> pa.Table:
        tables = [shard.select(keep(*shard.schema.names)).collect() for shard in self.shards]
        table = pa.concat_tables(tables, promote_options="permissive")
        return table.replace_schema_metadata(self.shards[0].schema.metadata)

    def count(self) -> int:
        return sum(shard.select(keep(shard.schema.names[0])).count() for shard in self.shards)

    @property
    def format(self) -> str | None:
        """A converted file remembers the one that it came from."""
        return notes_of(self.shards[0].schema).get("format")

    @property
    def stem(self) -> str:
        return table_name(self.name) or PurePosixPath(self.name.removesuffix(".gz")).stem


def is_spark_frame(data: Any) -> bool:
    return type(data).__module__.startswith("pyspark.") and hasattr(data, "mapInArrow")


def open_input(engine: Engine, data: Any, side: Side, options: ReadOptions) -> Input:
    if not isinstance(data, str):
        name = f"the {type(data).__name__}"
        is_remote = is_spark_frame(data)
        return Input(
            name, [_spark_shard(name, data) if is_remote else _local_shard(engine, name, LocalFrame(as_table(data)))]
        )
    name = without_credentials(data)
    if table := table_name(data):
        return Input(name, [_spark_shard(name, engine.read_table(table))])
    kind, files = inputs.detect(list_files(engine.locate(data)), options)
    if kind != "parquet":
        shards = [_text_shard(engine, name, kind, files, side, options)]
    else:
        shards = _parquet_shards(engine, files, side, options)
    # Earlier versions of `convert` kept an STM's ignored stretches beside its rows.
    if side == "ref" and (spans := notes_of(shards[0].schema).get("ignored")):
        shards.append(_local_shard(engine, name, LocalFrame(ignored_rows(spans))))
    return Input(name, shards, files)


def _text_shard(
    engine: Engine, name: str, kind: str, files: list[InputFile], side: Side, options: ReadOptions
) -> Shard:
    if engine.name == "spark" and sum(file.size for file in files) > _EXECUTOR_BYTES:
        from asreval.engines.spark.text import read_on_executors

        frame = read_on_executors(engine.session, kind, files, side, options)  # type: ignore[attr-defined]
        if frame is not None:
            return _spark_shard(name, frame)
    return _local_shard(engine, name, LocalFrame.of_stream(read_pieces(kind, files, side, options)))


def _local_shard(engine: Engine, name: str, frame: LocalFrame) -> Shard:
    if not frame.count():
        raise _no_rows(name, frame.schema)

    def select(selection: Selection) -> Frame:
        selected = frame.numbered().select(selection)
        return selected if engine.name == "local" else engine.from_table(selected.collect())

    return Shard(name, frame.schema, select)


def _spark_shard(name: str, data: Any) -> Shard:
    from asreval.engines.spark.frame import SparkFrame

    frame = SparkFrame(data)
    if data.isEmpty():
        raise _no_rows(name, frame.schema)
    return Shard(name, frame.schema, frame.numbered().select)


def _no_rows(name: object, schema: pa.Schema) -> AsrevalError:
    return AsrevalError(f"{name}: no rows; columns found: {', '.join(schema.names) or 'none'}")


def _parquet_shards(engine: Engine, files: list[InputFile], side: Side, options: ReadOptions) -> list[Shard]:
    """Files with one schema are read together, unless their rows are to be named by file and number."""
    if len(files) > _FOOTER_THREADS and not files[0].location.is_local:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(_FOOTER_THREADS) as pool:
            footers = list(pool.map(_footer, files))
    else:
        footers = list(map(_footer, files))
    groups: dict[tuple, tuple[pa.Schema, list[InputFile]]] = {}
    filled = {_series(file) for file, (_, rows) in zip(files, footers, strict=True) if rows}
    for file, (schema, rows) in zip(files, footers, strict=True):
        if rows:
            key = schema.remove_metadata(), file.partition_root if file.partitions else ""
            groups.setdefault(key, (schema, []))[1].append(file)
        elif _series(file) not in filled:
            raise _no_rows(file, schema)

    def select(members: list[InputFile], schema: pa.Schema, selection: Selection) -> Frame:
        paths = [wanted.path if isinstance(wanted, Text) else wanted for wanted in selection.values()]
        used = {path[0] for path in paths if path} | set(members[0].partitions)
        read = pa.schema([column for column in schema if column.name in used])
        return engine.read_parquet(members, read, ROW_NUMBER in used).select(selection)

    shards = []
    for schema, members in groups.values():
        roles = find_roles(schema, side, options.columns, str(members[0]))
        has_names = "utt_id" in roles or (side != "paired" and "recording" in roles)
        for part in [members] if has_names else [[file] for file in members]:
            shards.append(Shard(str(part[0]), schema, partial(select, part, schema)))
    return shards


def _series(file: InputFile) -> tuple[str, str]:
    """The numbered parts of one job's output share this. Some of those may be empty, but no other file."""
    return file.location.parent.path, re.sub(r"^part-.*|\d+", "", file.location.name)


def _footer(file: InputFile) -> tuple[pa.Schema, int]:
    with parquet.opened(file.location) as opened:
        own = [pa.field(column.name, column.type) for column in opened.schema_arrow]
        partitions = [pa.field(name, pa.string()) for name in file.partitions if name not in opened.schema_arrow.names]
        return pa.schema(own + partitions, opened.schema_arrow.metadata), opened.metadata.num_rows
