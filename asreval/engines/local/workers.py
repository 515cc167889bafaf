"""Tasks spread over forked processes, which share this one's memory and so need no input sent."""

import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from asreval.engines.progress import progress_bar
from asreval.support.errors import AsrevalError

Task = TypeVar("Task")
Result = TypeVar("Result")

_job: tuple[Callable[[Any], Any], Sequence[Any]] | None = None


def core_count() -> int:
    """1 where forking is not safe: off Linux, or beside other threads, as in a notebook or a server."""
    if sys.platform != "linux" or threading.active_count() > 1:
        return 1
    return len(os.sched_getaffinity(0))


def in_workers(work: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[Result]:
    """The results, in order."""
    workers = min(core_count(), len(tasks))
    results = _forked(work, tasks, workers) if workers > 1 else map(work, tasks)
    with progress_bar(len(tasks)) as show:
        for done, result in enumerate(results, 1):
            show(done, len(tasks))
            yield result


def _forked(work: Callable[[Task], Result], tasks: Sequence[Task], workers: int) -> Iterator[Result]:
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    if multiprocessing.current_process().daemon:  # it may have no children
        yield from map(work, tasks)
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start, (work, tasks))
    try:
        with warnings.catch_warnings():
            # Python warns of Arrow's idle threads, which Arrow itself restarts after a fork.
            warnings.simplefilter("ignore", DeprecationWarning)
            results = pool.map(_run, range(len(tasks)))
        yield from results
    except BrokenProcessPool:
        raise AsrevalError("a worker process died; if memory ran out, use --engine spark") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start(work: Callable[[Any], Any], tasks: Sequence[Any]) -> None:
    import gc
    import multiprocessing
    import signal

    global _job
    _job = work, tasks
    # Scoring leaves no cycles, and a collection that is asked for must not copy the parent's pages.
    gc.disable()
    gc.freeze()
    signal.signal(signal.SIGINT, signal.SIG_DFL)

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


def _run(index: int) -> Any:
    assert _job
    return _job[0](_job[1][index])
