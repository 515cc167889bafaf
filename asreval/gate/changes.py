"""The confusions whose counts moved, counted from the rows' alignments and so exact."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.engines.frames import Frame
from asreval.gate.pairs import Pairs, counts, differ
from asreval.metrics.columns import sums_schema
from asreval.support.arrays import Array, build_table, bytes_of, in_order, one_chunk, strings, to_arrow, value_offsets
from asreval.support.values import null_if_empty

MOST_CHANGES = 100  # rises for each system, and as many falls
_KEY = ("system", "op", "ref_token", "hyp_token")
_ALIGNMENT = ["ops", "ref_norm", "hyp_norm"]
CHANGES = sums_schema(_KEY, ("count", "baseline_count"))
_RANKED = sums_schema((*_KEY, "direction"), ("count", "baseline_count", "change", "size"))
_OPS, _DIRECTIONS = strings(["substitution", "deletion", "insertion"]), strings(["fall", "rise"])


def split_at_spaces(texts: pa.Array | pa.ChunkedArray) -> pa.ListArray:
    """Null for an empty text."""
    return pc.split_pattern(null_if_empty(one_chunk(texts)), " ")


def confusion_sums(pairs: Pairs) -> Iterator[pa.Table]:
    """A batch's share of `CHANGES`. A row that is the same on both sides is read once."""
    changed = differ(pairs.own, pairs.base, *_ALIGNMENT)
    for side, rows, *weights in ((pairs.own, ~changed, 1, 1), (pairs.own, changed, 1, 0), (pairs.base, changed, 0, 1)):
        wrong = to_arrow(rows & pairs.compared & (counts(side, "errors") > 0))
        errors = _errors(side.select(_ALIGNMENT).append_column("system", pairs.own["system"]).filter(wrong))
        size = len(errors["op"])
        sums = {name: np.full(size, weight) for name, weight in zip(("count", "baseline_count"), weights, strict=True)}
        yield build_table(CHANGES, errors | sums, size)


def _errors(rows: pa.Table) -> dict[str, pa.Array]:
    letters = one_chunk(rows["ops"])
    ops = bytes_of(letters)
    wrong = (ops != ord("C")).nonzero()[0]
    is_deletion, is_insertion = ops == ord("D"), ops == ord("I")

    def tokens(name: str, is_gap: Array) -> pa.Array:
        places = wrong - is_gap[wrong].cumsum()
        return split_at_spaces(rows[name]).flatten().take(to_arrow(places, ~is_gap[wrong]))

    offsets = value_offsets(letters)
    return {
        "system": one_chunk(rows["system"]).take(to_arrow((offsets - offsets[0]).searchsorted(wrong, "right") - 1)),
        "op": _OPS.take(to_arrow(is_deletion[wrong] + 2 * is_insertion[wrong])),
        "ref_token": tokens("ref_norm", is_insertion),
        "hyp_token": tokens("hyp_norm", is_deletion),
    }


def moved_most(sums: Frame) -> pa.Table:
    """Each system's largest rises and falls, the largest rise first."""
    moved = sums.map(_ranked, _RANKED).top(("system", "direction"), "size", MOST_CHANGES).collect()
    return in_order(moved, "-change", *_KEY).select(CHANGES.names)


def _ranked(batch: pa.RecordBatch) -> Iterator[pa.Table]:
    change = counts(pa.table(batch), "count") - counts(pa.table(batch), "baseline_count")
    direction = _DIRECTIONS.take(to_arrow((change > 0).astype(np.int8)))
    ranks = {"direction": direction, "change": change, "size": np.abs(change)}
    ranked = build_table(_RANKED, {name: batch[name] for name in CHANGES.names} | ranks, len(batch))
    yield ranked.filter(to_arrow(change != 0))
