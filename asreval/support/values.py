"""Columns of any type as text or as numbers."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.support.arrays import Array, is_valid, null_unless, strings, to_arrow, to_numpy

_NUMBER = r"^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity|nan)$"
_CLOCK = r"^(?:(?P<hours>\d+):)?(?P<minutes>\d+):(?P<seconds>\d+(?:[.,]\d+)?)$"
_NO_VALUE = r"^(|null|none|na|n/a|\*|-)$"


def filled(texts: pa.Array, value: str = "") -> pa.Array:
    return pc.coalesce(texts, strings([value])[0]) if texts.null_count else texts


def null_if_empty(texts: pa.Array) -> pa.Array:
    return null_unless(to_numpy(pc.binary_length(texts), np.int32) > 0, texts)


def valid_utf8(texts: pa.Array) -> tuple[pa.Array, Array]:
    invalid = np.zeros(len(texts), bool)
    try:
        texts.validate(full=True)
    except pa.ArrowInvalid:
        for row, value in enumerate(texts.view(pa.binary()).to_pylist()):
            invalid[row] = value is not None and value != value.decode(errors="ignore").encode()
        texts = null_unless(~invalid, texts)
    return texts, invalid


def as_floats(array: pa.Array) -> pa.Array:
    """Numbers, or seconds for `1.5s` and `00:00:01,500`. Text that is neither is NaN, or null if it means no value."""
    array = decoded(array)
    if pa.types.is_duration(array.type):
        return rescaled(array.cast(pa.duration("ns")).cast(pa.int64()).cast(pa.float64(), safe=False), 1e9)
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return array.cast(pa.float64(), safe=False)
    text = pc.ascii_lower(pc.ascii_trim_whitespace(pc.utf8_normalize(valid_utf8(as_text(array))[0], "NFKC")))
    text = pc.replace_substring_regex(text, r"^(-?\d+)(?:,(\d+)|(\.\d+)?) ?s?$", r"\1\3.\2")
    text = pc.replace_substring_regex(text, r"\.$", "")
    numbers = pc.if_else(pc.match_substring_regex(text, _NUMBER), text, strings(["nan"])[0]).cast(pa.float64())
    numbers = pc.coalesce(_clock_seconds(text), numbers)
    return pc.if_else(pc.match_substring_regex(text, _NO_VALUE), pa.nulls(len(text), pa.float64()), numbers)


def _clock_seconds(text: pa.Array) -> pa.Array:
    found = pc.extract_regex(text, _CLOCK)
    hours, minutes, seconds = (
        to_numpy(null_if_empty(pc.replace_substring(part, ",", ".")).cast(pa.float64()), np.float64)
        for part in found.flatten()
    )
    return to_arrow(3600 * hours + 60 * minutes + seconds, is_valid(found))


def rescaled(floats: pa.Array, divisor: float) -> pa.Array:
    return floats if divisor == 1 else to_arrow(to_numpy(floats, np.float64) / divisor, is_valid(floats))


def decoded(array: pa.Array) -> pa.Array:
    return array.dictionary_decode() if pa.types.is_dictionary(array.type) else array


def as_text(array: pa.Array) -> pa.Array:
    array = decoded(array)
    if array.type == pa.uuid():
        return pa.array([value and str(value) for value in array.to_pylist()], pa.string())
    if isinstance(array, pa.ExtensionArray):
        return as_text(array.storage)
    if pa.types.is_duration(array.type):  # in seconds, since the engines differ in the unit
        array = as_floats(array)
    if pa.types.is_binary(array.type) or pa.types.is_large_binary(array.type):
        return array.cast(pa.binary()).view(pa.string())
    if pa.types.is_timestamp(array.type):  # Spark hands these over in its own unit and zone
        array = array.cast(pa.timestamp("us", array.type.tz), safe=False).cast(pa.timestamp("us"))
    if pa.types.is_floating(array.type):
        array = pc.if_else(pc.is_nan(array), pa.nulls(len(array), array.type), array)
    if pa.types.is_large_string(array.type):
        # A slice of a large array can lie beyond the reach of small offsets.
        array = pa.concat_arrays([array]) if array.buffers()[2] and array.buffers()[2].size >= 2**31 else array
    return array if array.type == pa.string() else array.cast(pa.string())


def is_true(flags: pa.Array) -> Array:
    """False for null."""
    return to_numpy(flags.cast(pa.int8()), np.int8) > 0


def codes(labels: pa.Array) -> Array:
    """A number for each distinct label, null included."""
    return to_numpy(labels.dictionary_encode(null_encoding="encode").indices, np.int32)


def ranks(labels: pa.Array) -> Array:
    """Numbers that sort as the labels do."""
    return to_numpy(pc.rank(labels, tiebreaker="min"), np.uint64)


def joined(texts: pa.Array, offsets: Array, separators: pa.Array | None = None) -> pa.Array:
    """The strings between each two offsets as one, with nothing between them or with that row's separator."""
    lists = pa.LargeListArray.from_arrays(to_arrow(offsets), texts)
    return pc.binary_join(lists, strings([""])[0] if separators is None else separators)
