"""Aligned rows of one language, as metrics are given them."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
import pyarrow as pa

from asreval.align.scorer import Compared, Scorer
from asreval.metrics.labels import Labels
from asreval.metrics.rows import Rows
from asreval.metrics.timed_rows import TimedRows
from asreval.support.arrays import Array
from asreval.support.values import filled

if TYPE_CHECKING:
    from asreval.metrics.outputs import ScoringPlan

SideName = Literal["ref", "hyp"]


@dataclass
class Scored:
    plan: "ScoringPlan"
    scorer: Scorer
    rows: Rows
    texts: dict[SideName, pa.Array]  # as given; a missing hypothesis is null
    compared: Compared
    timed: TimedRows | None

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.plan, self.rows, self.compared.token_counts["ref_tokens"], self.han_tokens)

    @cached_property
    def han_tokens(self) -> Array:
        alignment = self.compared.alignment
        is_han = self.compared.lexicon.tokens["han"].take(alignment.ref)
        return np.add.reduceat(is_han, alignment.ref_starts, dtype=np.int64)

    def written(self, side: SideName) -> tuple[Array, Array]:
        """The first byte of each of a side's forms and the byte after its last, in the rows' texts laid end to end."""
        source = getattr(self.compared, side).source
        source = source or self.scorer.tokenize(filled(self.texts[side]), self.rows.languages, with_source=True).source
        assert source
        return source
