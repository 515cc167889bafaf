"""One side of some rows as it is written, for metrics that look at more than its tokens."""

import numpy as np
import pyarrow as pa

from asreval.support.arrays import Array, bytes_of, offsets_of, ranges, slices_of, value_offsets
from asreval.text.tokenizer import Tokenized


class Written:
    """A place is a byte in `data`, the rows' texts laid end to end."""

    def __init__(self, texts: pa.Array, side: Tokenized) -> None:
        assert side.source
        self.side, self.data = side, bytes_of(texts)
        self.row_starts = value_offsets(texts) - value_offsets(texts)[0]  # and the end of the last row
        self.starts, self.ends = (edges.copy() for edges in side.source)  # of each form
        self.starts[side.row_end_forms] = self.ends[side.row_end_forms] = self.row_starts[1:]
        # One row ends where the next begins, so a search adds the row's number to tell them apart.
        self._form_rows = np.arange(len(texts)).repeat(np.diff(side.row_end_forms, prepend=-1))

    def rows_of(self, places: Array) -> Array:
        return self.row_starts.searchsorted(places, "right") - 1

    def forms_begun(self, rows: Array, places: Array) -> Array:
        """How many forms begin before each place."""
        return (self.starts + self._form_rows).searchsorted(places + rows)

    def forms_ended(self, rows: Array, places: Array) -> Array:
        """How many forms lie wholly before each place."""
        return (self.ends + self._form_rows).searchsorted(places + rows, "right")

    def texts(self, starts: Array, ends: Array) -> pa.Array:
        return slices_of(self.data.take(ranges(starts, ends - starts)), offsets_of(ends - starts))
