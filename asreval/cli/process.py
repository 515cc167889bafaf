"""How the command line's process starts and stops."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType


class Terminated(KeyboardInterrupt):
    """A scheduler's SIGTERM unwinds a run as Ctrl-C does, so that its workers and staged files go."""


@contextmanager
def terminated_gently() -> Iterator[None]:
    def terminate(number: int, frame: object) -> None:
        raise Terminated

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, terminate)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before or signal.SIG_DFL)


def import_quickly(name: str) -> ModuleType:
    if "numpy" in sys.modules:  # this process is someone else's
        return import_module(name)
    # BLAS threads take time to start, and the collector to walk new modules. Neither has work here.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Arrow's own allocator keeps handing memory back, and the system is slow to hand it out again.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    os.environ.setdefault("PYPINYIN_NO_PHRASES", "1")  # only single characters are looked up
    gc.disable()
    _keep_pandas_out()
    module = import_module(name)
    gc.freeze()
    gc.set_threshold(100_000)
    gc.enable()
    return module


def _keep_pandas_out() -> None:
    """Arrow imports pandas to see whether a value is a Series, which takes longer than scoring a test set.

    No command passes it one, so it is shown once that there is no pandas. Spark can still import it later.
    """
    import pyarrow

    sys.meta_path.insert(0, _NoPandas)
    try:
        pyarrow.scalar(0)
    finally:
        sys.meta_path.remove(_NoPandas)


class _NoPandas:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if name == "pandas":
            raise ImportError(name)
