"""The progress bar, fed by Spark's count of finished tasks."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from asreval.engines.progress import progress_bar


@contextmanager
def showing_progress(context: Any) -> Iterator[None]:
    """`context` is None under Spark Connect, which shows its own."""
    if context is None or not sys.stderr.isatty():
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
