"""Slices: which group of each `--by` a row falls in, and sums per group."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.metrics.columns import SLICE_KEY
from asreval.support.arrays import Array, one_chunk, run_starts, strings, to_arrow, to_numpy
from asreval.support.values import filled, null_if_empty

ALL = "all"
NO_VALUE = "(none)"
LENGTH = "ref_tokens"
_STEPS = [step * 10.0**power for power in range(-1, 7) for step in (1, 2, 5)]
# Edges that suit any scale without a look at the data: ... -1, 0, 0.1, 0.2, 0.5, 1, 2, 5, 10 ...
ANY_SCALE = tuple([-step for step in reversed(_STEPS)] + [0.0] + _STEPS)
WHOLE_SCALE = tuple(edge for edge in ANY_SCALE if edge == int(edge))


def all_slices(by: Sequence[Sequence[str]], binned: Iterable[str], has_dataset: bool) -> tuple[tuple[str, ...], ...]:
    """The user's slices, after those that every run has. A column with bins is sliced by even if not asked for."""
    slices = [("lang",), *[("dataset",)] * has_dataset, *map(tuple, by)]
    slices += [(name,) for name in binned if not any(name in crossed for crossed in by)]
    return tuple(dict.fromkeys(slices))


def places_in(table: pa.Table, other: pa.Table, keys: Sequence[str] = SLICE_KEY) -> pa.Array:
    """For each row of `table`, the row of `other` with its key, or null."""
    own, theirs = (pc.binary_join_element_wise(*(t[key] for key in keys), strings(["\0\1"])[0]) for t in (table, other))
    return one_chunk(pc.index_in(own, value_set=one_chunk(theirs)))


def is_overall(table: pa.Table) -> Array:
    marks = pc.and_(*(pc.equal(table[key], strings([ALL])[0]) for key in ("slice", "value")))
    return to_numpy(one_chunk(marks.cast(pa.int8())), np.int8) > 0


def range_labels(values: Array, edges: Sequence[float]) -> pa.Array:
    """The half-open range that each value lies in, such as `[5, 10)`; null for NaN."""
    names = ["-inf", *(f"{edge:.12g}" for edge in edges), "inf"]
    labels = strings([f"[{low}, {high})" for low, high in pairwise(names)])
    return labels.take(to_arrow(np.searchsorted(edges, values, "right"), ~np.isnan(values)))


@dataclass
class Coded:
    """A column of strings as small numbers."""

    codes: Array
    values: pa.Array

    @classmethod
    def of(cls, labels: pa.Array) -> "Coded":
        encoded = labels.dictionary_encode(null_encoding="encode")
        return cls(to_numpy(encoded.indices, np.int32).astype(np.int64), encoded.dictionary)

    def at(self, rows: Array) -> pa.Array:
        return self.values.take(to_arrow(self.codes[rows]))

    def of_entries(self, rows: Array) -> "Coded":
        """For things found in rows, such as keywords; `rows` has the row of each."""
        return Coded(self.codes[rows], self.values)


class Groups:
    """Entries with equal keys, in a batch."""

    def __init__(self, *keys: Array) -> None:
        self._order = keys[0].argsort(kind="stable") if len(keys) == 1 else np.lexsort(keys)
        self._starts = run_starts(*(key[self._order] for key in keys)).nonzero()[0]
        self.first = self._order[self._starts]  # one entry of each group
        self.sizes = np.diff(self._starts, append=len(self._order))

    @property
    def of_entries(self) -> Array:
        """The number of each entry's group."""
        return np.arange(len(self.sizes)).repeat(self.sizes)[self._order.argsort()]

    def sums(self, columns: Mapping[str, Array]) -> dict[str, Array]:
        return {
            name: np.add.reduceat(values.take(self._order), self._starts, dtype=np.int64)
            for name, values in columns.items()
        }


def slices_of_rows(
    system: pa.Array, columns: Mapping[str, pa.Array], by: Sequence[tuple[str, ...]]
) -> Iterator["Slice"]:
    """The whole corpus, then each slice. Crossed columns have commas between their names and their values."""
    systems = Coded.of(system)
    yield Slice(ALL, systems, Coded(np.zeros(len(system), np.int64), strings([ALL])))
    for names in by:
        values = [filled(null_if_empty(columns[name]), NO_VALUE) for name in names]
        if len(values) > 1:
            escaped = [pc.replace_substring_regex(value, r"([\\,])([^ ]|$)", r"\\\1\2") for value in values]
            values = [pc.binary_join_element_wise(*escaped, strings([","])[0])]
        yield Slice(",".join(names), systems, Coded.of(values[0]))


@dataclass
class Slice:
    name: str
    system: Coded
    value: Coded
    label: Coded | None = None

    def of_entries(self, rows: Array, label: Coded) -> "Slice":
        """For things found in rows, such as entities, which are grouped by their labels too."""
        return Slice(self.name, self.system.of_entries(rows), self.value.of_entries(rows), label)

    @property
    def codes(self) -> Array:
        codes = self.system.codes * len(self.value.values) + self.value.codes
        return codes * len(self.label.values) + self.label.codes if self.label else codes

    def keys(self, rows: Array) -> dict[str, pa.Array]:
        name = strings([self.name]).take(to_arrow(np.zeros(len(rows), np.int32)))
        keys = {"system": self.system.at(rows), "slice": name, "value": self.value.at(rows)}
        return keys | {"label": self.label.at(rows)} if self.label else keys
