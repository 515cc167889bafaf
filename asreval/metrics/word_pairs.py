"""The `words` table: a row for each column of each alignment."""

import numpy as np
import pyarrow as pa

from asreval.align.alignment import DELETION, INSERTION
from asreval.align.word_times import NO_TIME
from asreval.metrics.columns import COUNT, KEY, RATE, TEXT, Columns, columns
from asreval.metrics.metric import Measured, Metric
from asreval.metrics.scored import Scored
from asreval.metrics.timed_rows import TimedRows
from asreval.support.arrays import Array, ranges, slices_of, to_arrow

_WORDS = pa.schema(
    [
        *columns(TEXT, *KEY),
        pa.field("position", COUNT),
        *columns(TEXT, "op", "ref_token", "hyp_token"),
        *columns(COUNT, "ref_start_ms", "ref_end_ms", "hyp_start_ms", "hyp_end_ms", "start_error_ms", "end_error_ms"),
        pa.field("iou", RATE),
    ]
)
_TABLES = {"words": _WORDS}


class WordPairs(Metric):
    row_tables = _TABLES

    @property
    def is_on(self) -> bool:
        return self.plan.word_table

    def measure(self, scored: Scored) -> Measured:
        alignment = scored.compared.alignment
        ops, is_pair = alignment.ops, alignment.ops > 0
        said, heard = (np.where(ops != op, (ops != op).cumsum() - 1, -1)[is_pair] for op in (INSERTION, DELETION))
        rows = (~is_pair).cumsum()[is_pair]
        pairs: Columns = {name: column.take(to_arrow(rows)) for name, column in scored.labels.key.items()}
        pairs["position"] = np.arange(len(rows)) - rows.searchsorted(rows)
        pairs["op"] = slices_of(ops[is_pair], np.arange(len(rows) + 1))
        for name, tokens, places in (("ref_token", alignment.ref, said), ("hyp_token", alignment.hyp, heard)):
            pairs[name] = scored.compared.lexicon.tokens.texts(tokens).take(to_arrow(places, places >= 0))
        return Measured(tables=[("words", pairs | (_times(scored.timed, said, heard) if scored.timed else {}))])


def _times(timed: TimedRows, said: Array, heard: Array) -> Columns:
    """For pairs of tokens; -1 is no token. A span's edge errors stand on its first and last pair."""
    found: Columns = {}
    for side, times, tokens in (("ref", timed.ref, said), ("hyp", timed.hyp, heard)):
        for edge, values in (("start", times.start[tokens]), ("end", times.end[tokens])):
            found[f"{side}_{edge}_ms"] = to_arrow(values, values != NO_TIME)
    spans, alignment = timed.spans, timed.compared.alignment
    first = alignment.match[spans.first_hyp]
    for name, token in (("start", first), ("end", first + spans.size - 1)):
        errors = np.full(len(alignment.ref), np.nan)
        errors[token] = np.where(spans.edges[name].counted, spans.edges[name].error, np.nan)
        found[f"{name}_error_ms"] = errors[said]
    iou = np.full(len(alignment.ref), np.nan)
    iou[ranges(first, spans.size)] = spans.iou().repeat(spans.size)
    return found | {"iou": iou[said]}
