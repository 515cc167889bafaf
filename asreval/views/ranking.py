"""Choosing the few rows of a table that a view has room for."""

from collections.abc import Hashable, Iterable
from itertools import chain, zip_longest
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.metrics.slicing import Coded
from asreval.support.arrays import one_chunk, strings, to_arrow

Row = dict[str, Any]
Item = TypeVar("Item", bound=Hashable)


def having(table: pa.Table, column: str, values: Iterable[str]) -> pa.Table:
    return table.filter(pc.is_in(table[column], strings(list(values))))


def highest(table: pa.Table, score: str, limit: int, per: str = "system") -> pa.Table:
    """For each value of `per`, the rows with the highest score, highest first. Earlier rows win ties."""
    scored = table.filter(table[score].is_valid())
    order = pc.array_sort_indices(one_chunk(scored[score]), order="descending")
    groups = Coded.of(one_chunk(scored[per].take(order))).codes
    by_group = groups.argsort(kind="stable")
    ranks = np.arange(len(groups)) - groups[by_group].searchsorted(groups[by_group])
    return scored.take(order.take(to_arrow(np.sort(by_group[ranks < limit]))))


def in_turn(rankings: Iterable[Iterable[Item]]) -> list[Item]:
    """The first of each ranking, then the second of each, and so on, so that none crowds out the others."""
    return [item for item in dict.fromkeys(chain.from_iterable(zip_longest(*rankings))) if item is not None]


def grouped(rows: Iterable[Row], column: str) -> dict[Any, list[Row]]:
    groups: dict[Any, list[Row]] = {}
    for row in rows:
        groups.setdefault(row[column], []).append(row)
    return groups
