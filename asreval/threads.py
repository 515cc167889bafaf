"""Work that Arrow, NumPy or rapidfuzz do outside Python's lock, put on a second core."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_LEAD = 2


def ahead(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Like `map`, but a thread works on the next items while the caller uses this one's result."""
    if len(items) < 2:
        yield from map(work, items)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as thread:
        pending = deque(thread.submit(work, item) for item in items[:_LEAD])
        for item in items[_LEAD:]:
            pending.append(thread.submit(work, item))
            yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
