"""The tables in which the lexicon keeps what it knows of each id."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from asreval.support.arrays import Array


class GrowingColumns:
    """Integer columns that take rows one at a time and are read as whole arrays."""

    def __init__(self, **dtypes: Any) -> None:
        self._columns = {name: np.zeros(256, dtype) for name, dtype in dtypes.items()}
        self._stored = 0
        self._pending: list[tuple[int, ...]] = []
        self.append = self._pending.append

    def __len__(self) -> int:
        return self._stored + len(self._pending)

    def __getitem__(self, name: str) -> Array:
        """The column, with unused room at its end."""
        if self._pending:
            self._store_pending()
        return self._columns[name]

    def extend(self, size: int, *columns: Any) -> None:
        """Add many rows. A column may be one value for all of them."""
        if self._pending:
            self._store_pending()
        self._store(size, columns)

    def _store_pending(self) -> None:
        self._store(len(self._pending), zip(*self._pending, strict=True))
        self._pending.clear()

    def _store(self, size: int, columns: Iterable[Any]) -> None:
        end = self._stored + size
        for (key, column), values in zip(self._columns.items(), columns, strict=True):
            if end > len(column):
                column = self._columns[key] = np.resize(column, 2 * end)
            column[self._stored : end] = values
        self._stored = end
