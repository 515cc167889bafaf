"""The Spark session to work in: the caller's, spark-submit's, or a local one of our own."""

import os
import shutil
import signal
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import pyspark
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from asreval.engines.cores import core_count
from asreval.support.errors import AsrevalError

_ASSUMED_CORES = 16  # Spark Connect does not tell
_LOOPBACK = "127.0.0.1"
_MERGES_PERSISTED = "spark.sql.optimizer.canChangeCachedPlanOutputPartitioning"
_BATCH_BYTES = 16_000_000
# Spark's defaults, in rows.
_BATCH_ROWS = {
    "spark.sql.execution.arrow.maxRecordsPerBatch": 10_000,
    "spark.sql.parquet.columnarReaderBatchSize": 4096,
}


class BatchLimits:
    """Spark counts a batch in rows, and thousands of hour-long rows do not fit in memory.

    For long rows, the limits that the user has not set are lowered until `restore`.
    """

    def __init__(self, session: SparkSession) -> None:
        self._conf = session.conf
        self._lowered: dict[str, int] = {}

    def fit(self, row_bytes: float) -> None:
        rows = max(int(_BATCH_BYTES / max(row_bytes, 1)), 1)
        for key, default in _BATCH_ROWS.items():
            if rows >= self._lowered.get(key, default):
                continue
            with suppress(PySparkException):  # managed services lock their settings
                if key in self._lowered or self._conf.get(key, None) is None:
                    self._conf.set(key, str(rows))
                    self._lowered[key] = rows

    def restore(self) -> None:
        while self._lowered:
            self._conf.unset(self._lowered.popitem()[0])


@contextmanager
def small_partitions_merged(session: SparkSession) -> Iterator[None]:
    """Spark leaves all 200 partitions to a plan that is persisted, and each costs a Python task in every pass."""
    with ExitStack() as stack:
        with suppress(PySparkException):  # managed services lock their settings
            if session.conf.get(_MERGES_PERSISTED, None) is None:
                session.conf.set(_MERGES_PERSISTED, "true")
                stack.callback(session.conf.unset, _MERGES_PERSISTED)
        yield


def context_of(session: SparkSession) -> Any:
    """None under Spark Connect."""
    return None if "connect" in type(session).__module__ else session.sparkContext


def cores_of(session: SparkSession) -> int:
    context = context_of(session)
    return context.defaultParallelism if context else _ASSUMED_CORES


def _has_java() -> bool:
    home = os.environ.get("JAVA_HOME")
    return shutil.which("java", path=str(Path(home, "bin")) if home else None) is not None


def is_submitted() -> bool:
    return "PYSPARK_GATEWAY_PORT" in os.environ


def open_session(master: str | None) -> SparkSession:
    """A session that is already running is used as it is."""
    if master and master.startswith("sc://"):
        return SparkSession.builder.remote(master).getOrCreate()
    with suppress(PySparkException):
        return SparkSession.active()  # also one that another thread started
    handler = signal.getsignal(signal.SIGINT)
    is_configured = "SPARK_REMOTE" in os.environ or is_submitted()
    session = SparkSession.builder.getOrCreate() if is_configured else _start(master or "local[*]")
    # PySpark's own handler of Ctrl-C calls the JVM in the middle of another call, and fails.
    if handler is not None and signal.getsignal(signal.SIGINT) != handler:
        signal.signal(signal.SIGINT, handler)
    return session


def works_on_this_machine() -> bool:
    """Whether the session that `open_session` gives would find this machine's files at their plain paths."""
    if "SPARK_REMOTE" in os.environ or not _has_java():
        return False
    context = context_of(open_session(None))
    if context is None or not context.master.startswith("local"):
        return False
    return context._jsc.hadoopConfiguration().get("fs.defaultFS").startswith("file:")


def _start(master: str) -> SparkSession:
    if not _has_java():
        versions = "8, 11 or 17" if pyspark.__version__.startswith("3.") else "17 or 21"
        raise AsrevalError(
            f"Spark {pyspark.__version__} needs Java {versions}: install it (apt install openjdk-17-jre-headless, "
            "or brew install openjdk@17) and put it on PATH or in JAVA_HOME. Or use --engine local"
        )
    settings = {
        "spark.app.name": "asreval",
        "spark.master": master,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
    }
    if master.startswith("local"):
        cores = core_count()
        os.environ.setdefault("SPARK_LOCAL_IP", _LOOPBACK)
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        settings |= {
            "spark.driver.bindAddress": _LOOPBACK,
            "spark.driver.host": _LOOPBACK,
            "spark.driver.memory": f"{2048 + 512 * cores}m",
            "spark.driver.extraJavaOptions": "-XX:+UseParallelGC",
            "spark.sql.shuffle.partitions": str(8 * cores),
        }
    builder = SparkSession.Builder()
    for key, value in settings.items():
        builder = builder.config(key, value)
    with _quiet_start() as log:
        try:
            return builder.getOrCreate()
        except Exception as error:
            raise AsrevalError(f"Spark did not start: {log() or error}") from None


@contextmanager
def _quiet_start() -> Iterator[Callable[[], str]]:
    """The JVM inherits stderr and talks before its logging can be set, so it gets a file instead."""
    with tempfile.TemporaryFile() as log, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        sys.stderr.flush()
        saved = os.dup(2)
        os.dup2(log.fileno(), 2)

        def logged() -> str:
            log.seek(0)
            return log.read(2000).decode(errors="replace").strip()

        try:
            yield logged
        finally:
            os.dup2(saved, 2)
            os.close(saved)
