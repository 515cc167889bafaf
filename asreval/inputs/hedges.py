"""A hypothesis must commit itself: of its alternatives, only the first is scored."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.inputs.words import listed
from asreval.metrics.rows import TIMED_WORDS
from asreval.support.arrays import bytes_of, is_valid, to_arrow, to_numpy
from asreval.support.values import is_true
from asreval.text.alternatives import BEGIN, END, OR

_ALTERNATIVES = f"{BEGIN} ?([^{OR}{END}]*?) ?({OR}[^{END}]*)?({END}|$)"


def without_hedges(columns: dict[str, pa.Array]) -> dict[str, pa.Array]:
    columns = dict(columns)
    if "hyp" in columns and _has_markers(texts := columns["hyp"].cast(pa.string())):
        columns["hyp"] = pc.replace_substring_regex(texts, _ALTERNATIVES, r"\1")
    if "hyp_words" in columns:
        lists = columns["hyp_words"].cast(TIMED_WORDS)
        if _has_markers(lists.flatten().field("word")):
            columns["hyp_words"] = _first_words(lists)
    return columns


def _has_markers(texts: pa.Array) -> bool:
    """Looking at the bytes is many times quicker than a search."""
    data, (first, second, _) = bytes_of(texts), BEGIN.encode()  # the markers differ in their last byte
    return bool((data[(data[:-1] == first).nonzero()[0] + 1] == second).any())


def _first_words(lists: pa.Array) -> pa.Array:
    parts = lists.flatten().flatten()
    row = np.arange(len(lists)).repeat(to_numpy(lists.value_lengths(), np.int32))
    begins, others, ends = (is_true(pc.starts_with(parts[0], marker)) for marker in (BEGIN, OR, END))
    places = np.arange(len(row))
    last_marker = np.maximum.accumulate(np.where(begins | others | ends, places, row.searchsorted(row)))
    kept = ~(begins | ends | others[last_marker])
    parts = [part.filter(to_arrow(kept)) for part in parts]
    parts[0] = pc.replace_substring_regex(parts[0], _ALTERNATIVES, r"\1")
    return listed(parts, np.bincount(row[kept], minlength=len(lists)), is_valid(lists))
