"""Which rows of `utterances` a user asked for."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.metrics.slicing import NO_VALUE
from asreval.support.arrays import Array, bytes_of, slices_of, strings

SLICE_COLUMNS = ("lang", "dataset", "system", "utt_id", "cluster")  # other slices are in the map
FLAG_COLUMNS = ("hallucination", "loop", "long_deletion", "missing")
_SIDES = ("ref_norm", "hyp_norm")


@dataclass(frozen=True)
class RowFilter:
    """A row must be of one of the systems and meet all the rest."""

    systems: tuple[str, ...] = ()
    slices: tuple[tuple[str, str], ...] = ()
    flags: tuple[str, ...] = ()
    phrases: tuple[str, ...] = ()  # tokens with spaces between them, on either side

    @property
    def columns(self) -> list[str]:
        names = [name if name in SLICE_COLUMNS else "slices" for name, _ in self.slices]
        return ["system"] * bool(self.systems) + names + [*self.flags, *(_SIDES if self.phrases else ())]

    def among(self, batch: pa.RecordBatch, rows: Array) -> Array:
        """Those of these rows that are selected."""
        if self.systems:
            rows = rows[as_mask(pc.is_in(batch["system"].take(rows), strings(self.systems)))]
        for name, value in self.slices:
            values = batch[name if name in SLICE_COLUMNS else "slices"].take(rows)
            if name not in SLICE_COLUMNS:
                values = pc.map_lookup(values, name, "first")
            rows = rows[as_mask(pc.is_in(values, pa.array([value] + ["", None] * (value == NO_VALUE))))]
        for flag in self.flags:
            rows = rows[as_mask(batch[flag].take(rows))]
        for phrase in self.phrases:
            rows = rows[np.logical_or(*(_holds(batch[side], rows, phrase) for side in _SIDES))]
        return rows


def as_mask(marks: pa.Array) -> Array:
    return marks.fill_null(False).to_numpy(zero_copy_only=False)


def _holds(texts: pa.Array, rows: Array, phrase: str) -> Array:
    # One search of all the bytes is far quicker than a search of each row, and a rare phrase needs no more.
    pattern, data = re.escape(phrase), bytes_of(texts)
    everything = slices_of(data, np.array([0, len(data)]))
    if len(rows) > len(texts) // 8 and not pc.match_substring_regex(everything, pattern)[0].as_py():
        return np.zeros(len(rows), bool)
    return as_mask(pc.match_substring_regex(texts.take(rows), f"(^| ){pattern}( |$)"))
