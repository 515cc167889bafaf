"""The ids of the pieces that were met first, which are the common ones, looked up without leaving Arrow.

On punctuated text under the profile `none`, this saves about a sixth of the time to score.
"""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.support.arrays import Array, to_arrow, to_numpy

_MOST_PIECES = 120_000
_PASS_PAYS = 0.05  # a lookup passes over all of them, which is too much for fewer pieces than this share


class CommonPieces:
    def __init__(self) -> None:
        self._pieces = pa.nulls(0, pa.binary())
        self._ids = np.zeros(0, np.int32)

    def ids(self, distinct: pa.Array, read: Callable[[pa.Array], Array]) -> Array:
        """`read` gives the ids, all above 0, of those that are not here."""
        if len(distinct) < _PASS_PAYS * len(self._ids):
            return read(distinct)
        places = pc.index_in(self._pieces, value_set=distinct)
        ids = np.zeros(len(distinct) + 1, np.int32)  # the last takes those that are not among `distinct`
        ids[to_numpy(places, np.int32, null=-1)] = self._ids
        new = (ids[:-1] == 0).nonzero()[0]
        if len(new):
            pieces = distinct.take(to_arrow(new))
            ids[new] = read(pieces)
            if room := _MOST_PIECES - len(self._ids):
                self._pieces = pa.concat_arrays([self._pieces, pieces[:room]])
                self._ids = np.concatenate([self._ids, ids[new[:room]]])
        return ids[:-1]
