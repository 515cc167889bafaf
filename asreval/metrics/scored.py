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
from asreval.metrics.written import Written
from asreval.support.arrays import Array
from asreval.support.values import filled
from asreval.text.forms import Kind

if TYPE_CHECKING:
    from asreval.metrics.plan import ScoringPlan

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

    def written(self, side: SideName) -> Written:
        text, tokenized = filled(self.texts[side]), getattr(self.compared, side)
        if not tokenized.source:  # its times came from words that are written in another way
            tokenized = self.scorer.tokenize(text, self.rows.languages, with_source=True)
        return Written(text, tokenized)

    def marked_names(self) -> tuple[Array, Array]:
        """The first reference token of each `{name}`, and the one after its last."""
        ref = self.compared.ref
        marks = (ref.kinds >= Kind.NAME_START).nonzero()[0]
        closed = (ref.kinds[marks[:-1]] == Kind.NAME_START) & (ref.kinds[marks[1:]] == Kind.NAME_END)
        starts, ends = marks[:-1][closed], marks[1:][closed]
        return (ref.form_offsets[starts], ref.form_offsets[ends]) if len(starts) else (starts, ends)
