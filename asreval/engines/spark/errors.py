"""Spark's failures and warnings, as our users should see them."""

import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from asreval.engines.frames import WORKER_KILLED
from asreval.support.errors import AsrevalError
from asreval.support.storage import without_credentials


@contextmanager
def clear_errors() -> Iterator[None]:
    """Spark's failures as one message: ours if a worker raised it, or else the deepest cause."""
    try:
        with warnings.catch_warnings(), _without_logs():
            warnings.filterwarnings("ignore", message=".*pandas.*")
            yield
    except Exception as error:
        if not type(error).__module__.startswith(("pyspark", "py4j")):
            raise
        text = str(error)
        if ours := re.search(r"asreval\.support\.errors\.\w+Error: (.*)", text):
            raise AsrevalError(without_credentials(ours[1])) from None
        if "Python worker exited unexpectedly" in text:
            raise AsrevalError(f"{WORKER_KILLED}; on a cluster, raise spark.executor.memoryOverhead") from error
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        causes = [line for line in lines if re.match(r"Caused by: |\w+Error: ", line)]
        files = [line for line in lines if "while reading file" in line.lower()]
        cause = without_credentials(" ".join([*files[:1], *(causes[-1:] or lines[:2])]))
        raise AsrevalError(f"Spark failed: {cause[:1000]}") from error


@contextmanager
def _without_logs() -> Iterator[None]:
    """Py4J logs a Ctrl-C, with its stack, before it raises it."""

    def is_shown(record: logging.LogRecord) -> bool:
        return "py4j" not in record.pathname

    logging.root.addFilter(is_shown)
    try:
        yield
    finally:
        logging.root.removeFilter(is_shown)
