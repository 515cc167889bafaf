"""NumPy and Arrow side by side.

The conversions here go through buffers. pyarrow's own import pandas on first use, which takes longer than
scoring a test set.
"""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

_MAX_STRING_BYTES = 2**31 - 1  # in one array; Arrow makes chunks of more


def offsets_of(counts: Array) -> Array:
    """Where each of a series of runs starts, then where the last one ends."""
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.add.accumulate(counts, dtype=np.int64, out=offsets[1:])
    return offsets


def ranges(starts: Array, counts: Array) -> Array:
    """The indices of every run, one run after another."""
    offsets = offsets_of(counts)
    return (starts - offsets[:-1]).repeat(counts) + np.arange(offsets[-1])


def sums_between(values: Array, starts: Array, ends: Array) -> Array:
    totals = offsets_of(values)
    return totals[ends] - totals[starts]


def run_starts(*keys: Array) -> Array:
    """True where any key differs from the one before it."""
    starts = np.zeros(len(keys[0]), bool)
    starts[:1] = True
    for key in keys:
        starts[1:] |= key[1:] != key[:-1]
    return starts


def value_counts(values: Array) -> tuple[Array, Array]:
    """The distinct values, sorted, and how often each occurs. `np.unique` imports masked arrays on first use."""
    values = np.sort(values)
    starts = run_starts(values).nonzero()[0]
    return values[starts], np.diff(starts, append=len(values))


def merge_intervals(starts: Array, ends: Array) -> tuple[Array, Array]:
    """Half-open intervals, sorted, with those that overlap made one."""
    if len(starts) < 2:
        return starts, ends
    order = starts.argsort(kind="stable")
    starts, ends = starts[order], np.maximum.accumulate(ends[order])
    apart = starts[1:] >= ends[:-1]
    return starts[np.r_[True, apart]], ends[np.r_[apart, True]]


def is_among(values: Array, others: Array) -> Array:
    """Like `np.isin`, where `others` is sorted."""
    if not len(others):
        return np.zeros(len(values), bool)
    return others.take(others.searchsorted(values), mode="clip") == values


def code_points(values: Array) -> str:
    """A string whose code points are the values, which must be above 0."""
    return values.astype(np.uint32).view(f"U{len(values)}").item() if len(values) else ""


def to_arrow(values: Array, valid: Array | None = None) -> pa.Array:
    data = np.packbits(values, bitorder="little") if values.dtype == bool else np.ascontiguousarray(values)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [_bitmap(valid), pa.py_buffer(data)])


def _bitmap(valid: Array | None) -> pa.Buffer | None:
    return None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))


def is_valid(array: pa.Array) -> Array:
    if array.null_count in (0, len(array)):
        return np.full(len(array), array.null_count == 0)
    bits = np.unpackbits(np.frombuffer(array.buffers()[0], np.uint8), bitorder="little")
    return bits[array.offset : array.offset + len(array)].view(bool)


def to_numpy(array: pa.Array, dtype: Any, null: float = 0) -> Array:
    """The values of a numeric array whose type is `dtype`."""
    if not len(array):
        return np.zeros(0, dtype)
    values = np.frombuffer(array.buffers()[1], dtype, array.offset + len(array))[array.offset :]
    return np.where(is_valid(array), values, null).astype(dtype) if array.null_count else values


def slices_of(data: Any, offsets: Array, kind: pa.DataType | None = None) -> pa.Array:
    """The strings that the offsets cut from a buffer of bytes."""
    buffers = [None, pa.py_buffer(offsets.astype(np.int32, copy=False)), pa.py_buffer(data)]
    return pa.Array.from_buffers(kind or pa.string(), len(offsets) - 1, buffers)


def value_offsets(array: pa.Array) -> Array:
    """Where each string or list of an array starts in its data."""
    if not len(array):  # Spark 3.5 sends an empty one without offsets
        return np.zeros(1, np.int32)
    return np.frombuffer(array.buffers()[1], np.int32, array.offset + len(array) + 1)[array.offset :]


def bytes_of(texts: pa.Array) -> Array:
    """The strings of an array, end to end."""
    offsets = value_offsets(texts)
    return np.frombuffer(texts.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]


def strings(values: Sequence[str]) -> pa.Array:
    """For names and tokens, which are never null."""
    return _packed([value.encode(errors="replace") for value in values], pa.string())


def text_array(values: Sequence[str | None], large: bool = False) -> pa.Array:
    """For users' text. Python and JSON can hold half of a surrogate pair, which UTF-8 cannot: that text is null."""
    try:
        encoded = [b"" if value is None else value.encode() for value in values]
    except UnicodeError:
        return text_array([value if is_unicode(value or "") else None for value in values], large)
    valid = np.array([value is not None for value in values]) if None in values else None
    return _packed(encoded, pa.large_string() if large else pa.string(), valid)


def is_unicode(text: str) -> bool:
    return text.isascii() or text.encode(errors="replace").decode() == text


def _packed(encoded: list[bytes], kind: pa.DataType, valid: Array | None = None) -> pa.Array:
    offsets = offsets_of(np.fromiter(map(len, encoded), np.int64, len(encoded)))
    if kind == pa.string():
        if offsets[-1] > _MAX_STRING_BYTES:
            return pa.array(encoded, kind, mask=None if valid is None else ~valid)
        offsets = offsets.astype(np.int32)
    buffers = [_bitmap(valid), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(kind, len(encoded), buffers)


def null_unless(kept: Array, values: pa.Array) -> pa.Array:
    return values if kept.all() else values.take(to_arrow(np.arange(len(values)), kept))


def one_chunk(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(column, pa.Array):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def in_halves(name: str, values: Array) -> dict[str, Array]:
    """Large whole numbers, held as floats, as two int64 columns whose sums cannot wrap."""
    high = np.floor(values / 2**32)
    return {f"{name}_high": high.astype(np.int64), f"{name}_low": (values - high * 2**32).astype(np.int64)}


def from_halves(sums: Mapping[str, Array], name: str) -> Array:
    return sums[f"{name}_high"] * 2.0**32 + sums[f"{name}_low"]


def ratio(numerator: Array, denominator: Array) -> Array:
    """NaN where the denominator is 0."""
    return np.divide(numerator, denominator, out=np.full(len(denominator), np.nan), where=denominator != 0)


def build_table(schema: pa.Schema, columns: Mapping[str, Any], size: int) -> pa.Table:
    """A table from NumPy and Arrow columns. NaN, and any column that is not given, becomes null."""
    if unknown := columns.keys() - set(schema.names):
        raise KeyError(f"the schema has no column {min(unknown)!r}")

    def column(field: pa.Field) -> pa.Array:
        values = columns.get(field.name)
        if values is None:
            return pa.nulls(size, field.type)
        if isinstance(values, np.ndarray):
            values = to_arrow(values, ~np.isnan(values) if values.dtype.kind == "f" else None)
        return values if values.type == field.type else values.cast(field.type)

    return pa.Table.from_arrays([column(field) for field in schema], schema=schema)


def numeric_columns(table: pa.Table) -> dict[str, Array]:
    """The int64 columns, with 0 for null."""
    names = [field.name for field in table.schema if field.type == pa.int64()]
    return {name: to_numpy(one_chunk(table[name]), np.int64) for name in names}


def in_order(table: pa.Table, *keys: str) -> pa.Table:
    """Sorted; a minus before a name is for descending order."""
    return table.sort_by([(key.lstrip("-"), "descending" if key[0] == "-" else "ascending") for key in keys])
