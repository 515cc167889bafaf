"""What each row is found and grouped by."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from asreval.metrics.columns import KEY
from asreval.metrics.rows import Rows
from asreval.metrics.slicing import LENGTH, Coded, Slice, range_labels, slices_of_rows
from asreval.support.arrays import Array, run_starts, strings, to_arrow
from asreval.support.values import null_if_empty
from asreval.text.languages.codes import UNKNOWN, language_code
from asreval.text.languages.registry import SCRIPT_LABELS

if TYPE_CHECKING:
    from asreval.metrics.plan import ScoringPlan

_SCRIPTS = strings(SCRIPT_LABELS)


@dataclass
class Labels:
    plan: "ScoringPlan"
    rows: Rows
    ref_tokens: Array
    han_tokens: Array

    @cached_property
    def key(self) -> dict[str, pa.Array]:
        key = {name: self.rows.label(name) for name in KEY}
        return key | {"dataset": null_if_empty(key["dataset"])}

    @cached_property
    def cluster(self) -> pa.Array:
        return null_if_empty(self.rows.label("cluster"))

    @cached_property
    def slices(self) -> list[Slice]:
        """The whole corpus comes first."""
        return list(slices_of_rows(self.key["system"], self.key | {"lang": self._lang} | self._own, self.plan.by))

    @property
    def system(self) -> Coded:
        return self.slices[0].system

    @cached_property
    def test_set(self) -> dict[str, Coded]:
        """The keys of sums that are judged for each system and dataset."""
        return {"system": self.system, "dataset": Coded.of(self.key["dataset"])}

    @cached_property
    def grouping(self) -> dict[str, pa.Array]:
        """The columns of `GROUPING`."""
        size, width = self.rows.size, len(self._own)
        cells = np.arange(size * width)
        own = pa.MapArray.from_arrays(
            to_arrow(np.arange(size + 1, dtype=np.int32) * width),
            strings(list(self._own)).take(to_arrow(cells % max(width, 1))),
            pa.concat_arrays([strings([]), *self._own.values()]).take(to_arrow(cells.reshape(width, size).T.ravel())),
        )
        return self.key | {"lang": self._lang, "cluster": self.cluster, "slices": own}

    @cached_property
    def _lang(self) -> pa.Array:
        """Without a label, the reference's script tells the language."""
        languages = self.rows.languages
        codes = np.array(sorted(set(languages[run_starts(languages)].tolist())))
        by_script = len(codes) + (self.han_tokens < self.ref_tokens) + 2 * (self.han_tokens > 0)
        names = pa.concat_arrays([strings(list(map(language_code, codes.tolist()))), _SCRIPTS])
        return names.take(to_arrow(np.where(languages == UNKNOWN, by_script, codes.searchsorted(languages))))

    @cached_property
    def _own(self) -> dict[str, pa.Array]:
        """The user's columns to slice by."""
        labels = {}
        for name in self.plan.slice_columns:
            if name in self.plan.ranges:
                values = self.ref_tokens.astype(float) if name == LENGTH else self.rows.slice_numbers(name)
                labels[name] = range_labels(values, self.plan.ranges[name])
            else:
                labels[name] = self.rows.slice_labels(name)
        return labels
