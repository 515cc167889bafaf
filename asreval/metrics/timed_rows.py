"""Aligned rows together with their times."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from asreval.align.alignment import DELETION, INSERTION
from asreval.align.scorer import Compared, Counts
from asreval.align.ties import closest_in_time
from asreval.align.word_times import NO_TIME, TimedSide, TokenTimes, words_under_respelled
from asreval.metrics.timing import Spans, rows_with_times, timing_sums
from asreval.support.arrays import Array, null_unless, ranges, slices_of, to_arrow


class TimedRows:
    def __init__(self, compared: Compared, ref: TimedSide, hyp: TimedSide) -> None:
        first, last, forms = words_under_respelled(compared, hyp)
        self._ref, self._hyp = (TokenTimes.of(ref.words, *ref.under_tokens), TokenTimes.of(hyp.words, first, last))
        self.has_times = rows_with_times(ref.words)
        self._bad_times = ref.words.bad_times + hyp.words.bad_times
        alignment = closest_in_time(compared.alignment, self._ref, self._hyp, self.has_times)
        self.compared = replace(compared, aligned=alignment)
        self.spans = Spans.of(alignment, self._ref, self._hyp, forms)

    def sums(self, tolerances: tuple[int, ...]) -> Counts:
        sums = timing_sums(self.compared.alignment, self.spans, self._ref, self.has_times, tolerances)
        return sums | {"bad_times": self._bad_times}

    def texts(self) -> dict[str, pa.Array]:
        alignment = self.compared.alignment
        return {
            "ref_times": null_unless(self.has_times, self._ref.as_text(alignment.ref_ends)),
            "hyp_times": null_unless(self.has_times, self._hyp.as_text(alignment.hyp_ends)),
        }

    def word_columns(self, said: Array, heard: Array) -> dict[str, pa.Array]:
        """Times for pairs of tokens; -1 is no token. A span's edge errors stand on its first and last pair."""
        columns = {}
        for side, times, tokens in (("ref", self._ref, said), ("hyp", self._hyp, heard)):
            for edge, values in (("start", times.start[tokens]), ("end", times.end[tokens])):
                columns[f"{side}_{edge}_ms"] = to_arrow(values, values != NO_TIME)
        spans, alignment = self.spans, self.compared.alignment
        first = alignment.match[spans.first_hyp]
        for name, token in (("start", first), ("end", first + spans.size - 1)):
            errors = np.full(len(alignment.ref), np.nan)
            errors[token] = np.where(spans.edges[name].counted, spans.edges[name].error, np.nan)
            columns[f"{name}_error_ms"] = errors[said]
        iou = np.full(len(alignment.ref), np.nan)
        iou[ranges(first, spans.size)] = spans.iou().repeat(spans.size)
        return columns | {"iou": iou[said]}


def word_pairs(compared: Compared, timed: TimedRows | None) -> tuple[Array, dict[str, pa.Array]]:
    """The row of each aligned pair, and the columns of the `words` table."""
    alignment, ops = compared.alignment, compared.alignment.ops
    is_pair = ops > 0
    said, heard = (np.where(ops != op, (ops != op).cumsum() - 1, -1)[is_pair] for op in (INSERTION, DELETION))
    rows = (~is_pair).cumsum()[is_pair]
    columns = {
        "position": np.arange(len(rows)) - rows.searchsorted(rows),
        "op": slices_of(ops[is_pair], np.arange(len(rows) + 1)),
    }
    for name, tokens, places in (("ref_token", alignment.ref, said), ("hyp_token", alignment.hyp, heard)):
        columns[name] = compared.lexicon.tokens.texts(tokens).take(to_arrow(places, places >= 0))
    return rows, columns | (timed.word_columns(said, heard) if timed else {})
