"""Tasks spread over forked processes, which share this one's memory and so need no input sent."""

import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import pyarrow as pa

from asreval.engines.cores import core_count
from asreval.engines.frames import WORKER_KILLED
from asreval.engines.local.parts import Parts
from asreval.engines.progress import progress_bar
from asreval.support.errors import AsrevalError

Result = TypeVar("Result")

_MOST_TASKS_A_WORKER = 8  # a task decodes a row group from its start, so few should share one

_work: Callable[[int], Any]  # in a worker


def worker_count() -> int:
    """1 where forking is not safe: off Linux, or beside other threads, as in a notebook or a server."""
    return core_count() if sys.platform == "linux" and threading.active_count() == 1 else 1


def in_workers(
    parts: Parts, work: Callable[[Iterator[pa.RecordBatch]], Result], shows_progress: bool = False
) -> list[Result]:
    """What `work` gives for each task's share of the rows, in order."""
    workers = worker_count()
    tasks = min(parts.task_count(workers), _MOST_TASKS_A_WORKER * workers)
    results = []
    with (
        _running(lambda task: work(parts.batches(task, tasks)), tasks, min(workers, tasks)) as finished,
        progress_bar(tasks if shows_progress else 0) as show,
    ):
        for result in finished:
            results.append(result)
            show(len(results), tasks)
    return results


@contextmanager
def _running(work: Callable[[int], Result], tasks: int, workers: int) -> Iterator[Iterator[Result]]:
    """No worker outlives the block."""
    multiprocessing = sys.modules.get("multiprocessing")
    if workers == 1 or (multiprocessing and multiprocessing.current_process().daemon):  # a daemon may have no children
        yield map(work, range(tasks))
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import active_children, get_context

    others = active_children()
    pool = ProcessPoolExecutor(workers, get_context("fork"), _start, (work,))
    try:
        with warnings.catch_warnings():
            # Python warns of Arrow's idle threads, which Arrow itself restarts after a fork.
            warnings.simplefilter("ignore", DeprecationWarning)
            futures = [pool.submit(_run, task) for task in range(tasks)]
        yield (future.result() for future in futures)
    except BrokenProcessPool:
        raise AsrevalError(WORKER_KILLED) from None
    except KeyboardInterrupt:
        for worker in set(active_children()).difference(others):
            worker.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _start(work: Callable[[int], Any]) -> None:
    import gc
    import multiprocessing
    import signal

    global _work
    _work = work
    # Scoring leaves no cycles, and a collection that is asked for must not copy the parent's pages.
    gc.disable()
    gc.freeze()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


def _run(task: int) -> Any:
    return _work(task)
