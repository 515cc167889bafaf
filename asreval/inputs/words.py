"""The one parser of timed words, for the many shapes in which tools write them."""

from collections.abc import Sequence
from itertools import chain, repeat
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.metrics.rows import TIMED_WORDS
from asreval.support.arrays import Array, is_valid, offsets_of, text_array, to_arrow, to_numpy
from asreval.support.values import as_floats, as_text, filled, rescaled

# What each part of a word may be called, in any letter case. The first name that holds a value wins.
_TEXT = ("word", "text", "symbol", "token")
_START = ("start", "start_time", "starttime", "start_s", "begin", "start_ms")
_END = ("end", "end_time", "endtime", "end_s", "end_ms")
_SPEAKER = ("speaker", "speaker_id", "speaker_label")
_BOTH_EDGES, _LENGTH = "timestamp", "duration"
_KNOWN = frozenset([*_TEXT, *_START, *_END, *_SPEAKER, _BOTH_EDGES, _LENGTH])
_BY_POSITION = ("word", "start", "end", "speaker")


class WordError(ValueError):
    """An item that is no word, in the list of one row."""

    def __init__(self, row: int, problem: str) -> None:
        super().__init__(problem)
        self.row = row


def is_list(kind: pa.DataType) -> bool:
    return pa.types.is_list(kind) or pa.types.is_large_list(kind)


def holds_words(kind: pa.DataType) -> bool:
    """Whether `timed_words` can read a column of this type without losing times under names that it does not know."""
    if not is_list(kind) or not pa.types.is_struct(kind.value_type):
        return is_list(kind) and not pa.types.is_nested(kind.value_type)
    names = {field.name.lower() for field in kind.value_type}
    return bool(names & set(_TEXT)) and bool(names & {*_START, *_END, _BOTH_EDGES} or names <= _KNOWN)


def may_name_speakers(kind: pa.DataType) -> bool:
    return is_list(kind) and any(
        kind.value_type.field(i).name.lower() in _SPEAKER for i in range(kind.value_type.num_fields)
    )


def timed_words(lists: pa.Array, per_second: float = 1) -> pa.Array:
    """Lists of words or of structs as TIMED_WORDS, in seconds. A time that is no number becomes NaN."""
    if lists.null_count == len(lists):
        return pa.nulls(len(lists), TIMED_WORDS)
    items = lists.flatten()
    fields = {"word": items}
    if pa.types.is_struct(items.type):
        fields = {field.name.lower(): values for field, values in zip(items.type, items.flatten(), strict=True)}
    word, start, end, speaker = _parts(fields, len(items))
    return listed([word, rescaled(start, per_second), rescaled(end, per_second), speaker], *_shape(lists))


def shifted(lists: pa.Array, seconds: pa.Array) -> pa.Array:
    """TIMED_WORDS with each row's times later by that row's number, if it has one."""
    counts, given = _shape(lists)
    word, *edges, speaker = lists.flatten().flatten()
    shifts = np.nan_to_num(to_numpy(seconds, np.float64)).repeat(counts)
    start, end = (to_arrow(to_numpy(edge, np.float64) + shifts, is_valid(edge)) for edge in edges)
    return listed([word, start, end, speaker], counts, given)


def listed(parts: list[pa.Array], counts: Array, given: Array, kind: pa.DataType = TIMED_WORDS) -> pa.Array:
    """Lists of structs from the flat values of their fields. A row that is not `given` is null."""
    items = pa.StructArray.from_arrays(parts, fields=list(kind.value_type))
    offsets = to_arrow(offsets_of(counts).astype(np.int32))
    return pa.ListArray.from_arrays(offsets, items, type=kind, mask=to_arrow(~given))


def word_lists(rows: Sequence[Sequence[Any] | None]) -> pa.Array:
    """Python's lists as TIMED_WORDS. Raises WordError.

    An item is a word, an object, (word, start, end), (start, end, word) or (word, start, end, speaker).
    """
    counts = np.array([len(row or ()) for row in rows], np.int64)
    items = list(chain.from_iterable(filter(None, rows)))
    parts, faulty = _parsed(items)
    if len(faulty):
        turned = items.copy()
        for index in faulty.tolist():
            if isinstance(item := items[index], list | tuple) and len(item) == 3:
                turned[index] = (item[2], item[0], item[1])
        parts, faulty = _parsed(turned)
    if len(faulty):
        row = int(counts.cumsum().searchsorted(faulty[0], "right"))
        raise WordError(row, f"{items[faulty[0]]!r:.120} is not a word with its start and end in seconds")
    return listed(parts, counts, np.array([row is not None for row in rows], bool))


def _shape(lists: pa.Array) -> tuple[Array, Array]:
    return to_numpy(pc.list_value_length(lists).cast(pa.int32()), np.int32), is_valid(lists)


def _parts(fields: dict[str, pa.Array], size: int) -> list[pa.Array]:
    """The word, start, end and speaker of each item."""

    def texts(names: tuple[str, ...]) -> pa.Array:
        return _first([as_text(fields[name]) for name in names if name in fields], size, pa.string())

    def edge(names: tuple[str, ...], place: int) -> list[pa.Array]:
        given = [rescaled(as_floats(fields[n]), 1000 if n.endswith("_ms") else 1) for n in names if n in fields]
        pairs = fields.get(_BOTH_EDGES)
        if pairs is not None and is_list(pairs.type):
            lengths = _shape(pairs)[0]
            given.append(as_floats(pairs.flatten().take(to_arrow(offsets_of(lengths)[:-1] + place, lengths == 2))))
        return given

    start, ends = _first(edge(_START, 0), size, pa.float64()), edge(_END, 1)
    if _LENGTH in fields:
        sums = pc.add(start, as_floats(fields[_LENGTH]))
        ends.append(to_arrow(to_numpy(sums, np.float64).round(9), is_valid(sums)))
    return [filled(texts(_TEXT)), start, _first(ends, size, pa.float64()), texts(_SPEAKER)]


def _first(candidates: list[pa.Array], size: int, kind: pa.DataType) -> pa.Array:
    return pc.coalesce(*candidates) if candidates else pa.nulls(size, kind)


def _parsed(items: list[Any]) -> tuple[list[pa.Array], Array]:
    """The parts of Python's items, and the places of those that are no words."""
    objects = [item if type(item) is dict else _as_object(item) for item in items]
    columns: dict[str, list[Any]] = {}
    layouts = dict.fromkeys(map(tuple, objects))
    for key in dict.fromkeys(chain.from_iterable(layouts)):
        if (name := str(key).lower()) in _KNOWN:
            columns[name] = list(map(dict.get, objects, repeat(key), columns.get(name, repeat(None))))
    fields = {name: (_pairs if name == _BOTH_EDGES else _spelled)(values) for name, values in columns.items()}
    parts = _parts(fields, len(items))
    faulty = np.isnan(to_numpy(parts[1], np.float64) + to_numpy(parts[2], np.float64))
    if wordless := {keys for keys in layouts if not any(str(key).lower() in _TEXT for key in keys)}:
        faulty |= np.array([tuple(item) in wordless for item in objects])
    return parts, faulty.nonzero()[0]


def _as_object(item: Any) -> dict[str, Any]:
    if isinstance(item, list | tuple) and len(item) in (3, 4):
        return dict(zip(_BY_POSITION, item, strict=False))
    return {"word": item} if isinstance(item, str) else {}


def _spelled(values: list[Any]) -> pa.Array:
    try:
        return pa.array(values, pa.string())
    except (pa.ArrowTypeError, UnicodeError):
        return text_array([None if value is None else str(value) for value in values])


def _pairs(values: list[Any]) -> pa.Array:
    pairs = [value if isinstance(value, list | tuple) and len(value) == 2 else (None, None) for value in values]
    offsets = to_arrow(2 * np.arange(len(pairs) + 1, dtype=np.int32))
    return pa.ListArray.from_arrays(offsets, _spelled(list(chain.from_iterable(pairs))))
