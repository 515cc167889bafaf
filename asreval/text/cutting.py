"""Cutting a column of text into pieces: words and lone characters. This needs no lexicon, so any thread can do it."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.support.arrays import Array, bytes_of, slices_of, to_numpy

ROW_END_BYTES = b"\xc0"  # never part of UTF-8 text
ROW_ENDING = b" " + ROW_END_BYTES + b" "
_AFTER_A_ROW, _NOTHING = slices_of(ROW_ENDING, np.array([0, len(ROW_ENDING), len(ROW_ENDING)]))
_MANY_PIECES = 500
# By the first two bytes of a character: Thai to Myanmar, Khmer, and kana.
_IS_UNSPACED = np.zeros(1 << 16, bool)
_IS_UNSPACED[np.r_[0xE0B8:0xE183, 0xE19E:0xE1A0, 0xE381:0xE384]] = True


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
    return cut_bytes(data)


def cut_bytes(data: Array) -> Cut:
    """From rows that are each followed by `ROW_ENDING`."""
    bounds = _piece_bounds(data)
    pieces = slices_of(data, bounds, pa.binary())
    if len(pieces) < _MANY_PIECES:
        return Cut(data, bounds, pieces, None)
    encoded = pieces.dictionary_encode()
    return Cut(data, bounds, encoded.dictionary, to_numpy(encoded.indices, np.int32))


def _piece_bounds(data: Array) -> Array:
    """Cut after white space, and around the common characters that stand alone. A piece keeps the space after it."""
    space = data <= 32
    cuts = np.empty(len(data) + 1, bool)
    np.greater(space[:-1], space[1:], out=cuts[1:-1])
    highest = data.max()
    if highest > 0xE2 or (highest >= 0xE0 and (data - np.uint8(0xE0) < 2).any()):  # 0xE2 begins only punctuation
        alone = (data - np.uint8(0xE4)) < 6  # Han
        others = ((data - np.uint8(0xE0)) < 4).nonzero()[0]
        pairs = data[others].astype(np.uint16) << 8 | data[others + 1]
        alone[others] = _IS_UNSPACED.take(pairs)
        cuts[:-1] |= alone
        cuts[3:-1] |= alone[:-3] > space[3:]
        voicing_marks = others[(pairs == 0xE382) & (data[others + 2] - np.uint8(0x99) < 2)]
        cuts[voicing_marks] = space[voicing_marks - 1]  # they stay on their kana
    cuts[0] = cuts[-1] = True
    return cuts.nonzero()[0].astype(np.int32)
