"""Which engine a run works on."""

import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from asreval.engines.cores import core_count
from asreval.engines.frames import Engine
from asreval.engines.local.engine import LocalEngine
from asreval.engines.local.workers import worker_count
from asreval.run.settings import Settings
from asreval.run.sources import is_spark_frame
from asreval.support import parquet
from asreval.support.errors import UsageError
from asreval.support.storage import InputFile, is_uri, list_files, locate, table_name

# On one machine the local engine is the faster at any size, unless it cannot fork and so has one core of several.
# Then Spark makes up for its start at about this much decoded input.
SPARK_ABOVE_BYTES = 500_000_000
_ROW_FORMATS = (".jsonl", ".ndjson", ".json", ".csv", ".tsv")
_GZIP_RATIO = 4  # of transcripts, about


def given_inputs(settings: Settings) -> list:
    named = [data for _, data in settings.manifests + settings.hyp]
    return [data for data in (settings.ref, *named, settings.metadata) if data is not None]


def engine_for(settings: Settings) -> AbstractContextManager[Engine]:
    return open_engine(settings.engine, settings.master, given_inputs(settings), settings.out)


@contextmanager
def open_engine(name: str, master: str | None, inputs: Sequence[Any] = (), out: str | None = None) -> Iterator[Engine]:
    """`name` may be "auto", which goes by the inputs."""
    frames = list(filter(is_spark_frame, inputs))
    needs_spark = frames or master or any(map(table_name, inputs))
    if name == "local" and needs_spark:
        raise UsageError("the local engine takes no Spark DataFrame, table:NAME or --master")
    is_chosen = name == "spark" or needs_spark or "PYSPARK_GATEWAY_PORT" in os.environ
    if name == "local" or not (is_chosen or _gains_from_spark(inputs, out)):
        yield LocalEngine()
        return
    from asreval.engines.spark.engine import SparkEngine
    from asreval.engines.spark.errors import clear_errors
    from asreval.engines.spark.session import open_session

    with clear_errors():
        engine = SparkEngine(frames[0].sparkSession if frames else open_session(master))
        try:
            yield engine
        except BaseException:
            engine.release()
            raise
        finally:
            engine.batch_limits.restore()


def _gains_from_spark(inputs: Sequence[Any], out: str | None) -> bool:
    """A local Spark has no connectors for object stores, so what touches one stays in process."""
    paths = [data for data in inputs if isinstance(data, str)]
    if worker_count() == core_count() or any(is_uri(p) and not p.startswith("file:") for p in (*paths, out or "")):
        return False
    if sum(_decoded_bytes(file) for path in paths for file in list_files(locate(path))) <= SPARK_ABOVE_BYTES:
        return False
    from asreval.engines.spark.session import works_on_this_machine

    return works_on_this_machine()


def _decoded_bytes(file: InputFile) -> int:
    """Of a file that Spark's workers would read."""
    name = file.location.name
    if name.endswith((".parquet", ".parq", ".pq")):
        return parquet.extent(file.location).size
    return file.size * (_GZIP_RATIO if name.endswith(".gz") else 1) * name.removesuffix(".gz").endswith(_ROW_FORMATS)
