"""Text that is too large to be a transcript."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from asreval.support.arrays import value_offsets
from asreval.support.errors import AsrevalError
from asreval.text.cutting import cut

MAX_TEXT_BYTES = 10_000_000
MAX_WORD_BYTES = 100_000


def require_within_limits(texts: pa.Array, name_of: Callable[[int], str]) -> None:
    """Call this before tokenizing, which takes a hundred times a word's size. `name_of` names a row's text."""
    sizes = np.diff(value_offsets(texts)) if len(texts) else np.zeros(0)
    for row in (sizes > MAX_WORD_BYTES).nonzero()[0].tolist():
        if not texts[row].is_valid:
            continue
        if sizes[row] > MAX_TEXT_BYTES:
            raise AsrevalError(f"{name_of(row)} has {sizes[row]:,} bytes, and the limit is {MAX_TEXT_BYTES:,}")
        if (longest := np.diff(cut(texts.slice(row, 1)).bounds).max() - len(" ")) > MAX_WORD_BYTES:
            raise AsrevalError(f"{name_of(row)} has a word of {longest:,} bytes, and the limit is {MAX_WORD_BYTES:,}")
