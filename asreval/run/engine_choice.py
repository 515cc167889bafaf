"""Which engine a run works on."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from asreval.engines.frames import Engine
from asreval.engines.local.engine import LocalEngine
from asreval.run.settings import Settings
from asreval.run.sources import is_spark_frame
from asreval.support.errors import UsageError
from asreval.support.storage import is_uri, list_files, locate

# The local engine is the faster on one machine at any size, but holds its input in memory.
SPARK_ABOVE_BYTES = 500_000_000


def given_inputs(settings: Settings) -> list:
    named = [data for _, data in settings.manifests + settings.hyp]
    return [data for data in (settings.ref, *named, settings.metadata) if data is not None]


@contextmanager
def engine_for(settings: Settings) -> Iterator[Engine]:
    frames = list(filter(is_spark_frame, given_inputs(settings)))
    if settings.engine == "local" and (frames or settings.master):
        raise UsageError("the local engine takes neither a Spark DataFrame nor --master")
    is_implied = frames or settings.master or "PYSPARK_GATEWAY_PORT" in os.environ
    if settings.engine == "local" or (settings.engine == "auto" and not is_implied and not _is_large(settings)):
        yield LocalEngine()
        return
    from asreval.engines.spark.engine import SparkEngine
    from asreval.engines.spark.errors import clear_errors
    from asreval.engines.spark.session import open_session

    with clear_errors():
        engine = SparkEngine(frames[0].sparkSession if frames else open_session(settings.master))
        try:
            yield engine
        except BaseException:
            engine.release()
            raise
        finally:
            engine.batch_limits.restore()


def _is_large(settings: Settings) -> bool:
    """A local Spark has no connectors for object stores, so what touches one stays in process."""
    paths = [data for data in given_inputs(settings) if isinstance(data, str)]
    if any(is_uri(path) and not path.startswith("file:") for path in (*paths, settings.out or "")):
        return False
    files = [file for path in paths for file in list_files(locate(path))]
    scalable = (".parquet", ".jsonl", ".csv", ".tsv")
    return (
        sum(file.size for file in files if file.location.path.removesuffix(".gz").endswith(scalable))
        > SPARK_ABOVE_BYTES
    )
