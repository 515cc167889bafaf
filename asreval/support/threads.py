"""Work that Arrow, NumPy or rapidfuzz do outside Python's lock, put on a second core."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_LEAD = 4


def ahead(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, but a thread works on the next items while the caller makes more, or uses a result."""
    from concurrent.futures import Future, ThreadPoolExecutor

    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(1) as thread:
        for item in items:
            pending.append(thread.submit(work, item))
            if len(pending) > _LEAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
