"""Arrow arrays from Python values, without the import of pandas that `pa.array` and `pa.scalar` bring."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import pyarrow as pa

from asreval.inputs.words import WORD, Word
from asreval.support.arrays import offsets_of, text_array, to_arrow


def text_scalar(value: str | None, large: bool = False) -> pa.Scalar:
    return text_array([value], large)[0]


def flags(values: Sequence[bool]) -> pa.Array:
    return to_arrow(np.array(values, bool))


def number_array(values: Sequence[float | None]) -> pa.Array:
    numbers = np.array(values, np.float64)
    return to_arrow(numbers, np.array([value is not None for value in values]) if None in values else None)


def text_lists(lists: Sequence[list[str | None] | None]) -> pa.Array:
    return _lists(lists, text_array(list(chain.from_iterable(filter(None, lists)))))


def word_lists(lists: Sequence[list[Word] | None]) -> pa.Array:
    words = list(chain.from_iterable(filter(None, lists)))
    texts = text_array([word[0] for word in words])
    starts, ends = (number_array([word[edge] for word in words]) for edge in (1, 2))  # type: ignore[misc]
    return _lists(lists, pa.StructArray.from_arrays([texts, starts, ends], fields=list(WORD)))


def _lists(lists: Sequence[list | None], items: pa.Array) -> pa.Array:
    offsets = offsets_of(np.array([len(row or ()) for row in lists], np.int64)).astype(np.int32)
    return pa.ListArray.from_arrays(to_arrow(offsets), items, mask=flags([row is None for row in lists]))
