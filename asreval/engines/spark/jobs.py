"""Spark's jobs while they run: a progress bar, and an end to them on Ctrl-C."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from asreval.engines.progress import progress_bar


@contextmanager
def watching_jobs(context: Any) -> Iterator[None]:
    """`context` is None under Spark Connect, which has its own progress bar and ends a job with its client."""
    if context is None:
        yield
        return
    tag = f"asreval-{os.urandom(6).hex()}"
    context.addJobTag(tag)
    try:
        with _showing_progress(context):
            yield
    except KeyboardInterrupt:
        with suppress(Exception):  # the JVM may have had the signal too
            context.cancelJobsWithTag(tag)  # or its tasks would write on, after their folder is cleared
        raise
    finally:
        with suppress(Exception):
            context.removeJobTag(tag)


@contextmanager
def _showing_progress(context: Any) -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    finished = threading.Event()

    def follow() -> None:
        tracker = context.statusTracker()
        with progress_bar(100) as show:
            while not finished.wait(0.5):
                stages = [stage for stage in map(tracker.getStageInfo, tracker.getActiveStageIds()) if stage]
                if stages:
                    show(stages[0].numCompletedTasks, stages[0].numTasks)

    thread = threading.Thread(target=follow, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
