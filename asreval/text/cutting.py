"""Cutting a column of text into pieces: words and Han characters. This needs no lexicon, so any thread can do it."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.support.arrays import Array, bytes_of, slices_of, to_numpy

ROW_END_BYTES = b"\xc0"  # never part of UTF-8 text
ROW_ENDING = b" " + ROW_END_BYTES + b" "
_AFTER_A_ROW, _NOTHING = slices_of(ROW_ENDING, np.array([0, len(ROW_ENDING), len(ROW_ENDING)]))
_MANY_PIECES = 500


class Cut(NamedTuple):
    data: Array  # the rows' bytes, each row followed by `ROW_ENDING`
    bounds: Array  # where each piece starts, then where the last one ends
    distinct: pa.Array
    which: Array | None  # each piece's place in `distinct`; None where they are too few to look for repeats


def cut(texts: pa.Array | list[str]) -> Cut:
    """`texts` are strings without nulls."""
    if isinstance(texts, list):
        data = np.frombuffer(b"".join([text.encode() + ROW_ENDING for text in texts]), np.uint8)
    else:
        data = bytes_of(pc.binary_join_element_wise(texts, _AFTER_A_ROW, _NOTHING))
    bounds = _piece_bounds(data)
    pieces = slices_of(data, bounds, pa.binary())
    if len(pieces) < _MANY_PIECES:
        return Cut(data, bounds, pieces, None)
    encoded = pieces.dictionary_encode()
    return Cut(data, bounds, encoded.dictionary, to_numpy(encoded.indices, np.int32))


def _piece_bounds(data: Array) -> Array:
    """Cut after white space and around each common Han character. A piece keeps the space that follows it."""
    space = data <= 32
    cuts = np.empty(len(data) + 1, bool)
    np.greater(space[:-1], space[1:], out=cuts[1:-1])
    if data.max() >= 0xE4:
        han = (data - np.uint8(0xE4)) < 6
        cuts[:-1] |= han
        cuts[3:-1] |= han[:-3] > space[3:]
    cuts[0] = cuts[-1] = True
    return cuts.nonzero()[0].astype(np.int32)
