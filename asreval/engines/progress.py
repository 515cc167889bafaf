"""A progress bar for long work, when stderr is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_FEWEST_STEPS = 3


@contextmanager
def progress_bar(steps: int) -> Iterator[Callable[[int, int], None]]:
    """Gives a function to call with the steps done and the steps in all."""
    if steps < _FEWEST_STEPS or not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # its thread would rule out forking
    with tqdm(total=steps, desc="scoring", unit="part", leave=False, delay=1) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield show
