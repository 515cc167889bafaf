"""Each system's utterances beside its baseline's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.engines.frames import Frame, Text, keep
from asreval.metrics.columns import KEY
from asreval.support.arrays import Array, is_valid, null_unless, one_chunk, strings, to_arrow, to_numpy

LABELS = ("lang", "cluster", "slices")
TIME_SUMS = ("timed_ref_tokens", "timed_hits", "start_edges", "end_edges", "start_absolute_ms", "end_absolute_ms")
_SIDE, _OWN, _BASE = "side", "own", "base"


def both_sides(own: Frame, base: Frame, names: Sequence[str]) -> Frame:
    """The key and these columns of both, in one frame that `sides_of` takes apart again."""
    selection = keep(*KEY, *names) | {"dataset": Text(("dataset",), "")}
    ours, theirs = (rows.select(selection | {_SIDE: Text(None, side)}) for side, rows in ((_OWN, own), (_BASE, base)))
    return ours.union([theirs])


def sides_of(rows: pa.Table) -> tuple[pa.Table, pa.Table]:
    own, base = (rows.filter(pc.equal(rows[_SIDE], side)).drop_columns(_SIDE) for side in (_OWN, _BASE))
    return own, base


def counts(rows: pa.Table, *names: str) -> Array:
    """The sum of these columns in each row, with 0 for null."""
    return np.sum([to_numpy(one_chunk(rows[name]).cast(pa.int64()), np.int64) for name in names], axis=0)


def has(rows: pa.Table, name: str) -> Array:
    return is_valid(one_chunk(rows[name]))


def differ(first: pa.Table, second: pa.Table, *names: str) -> Array:
    """The rows in which both have one of these columns, with different values."""
    marks = pa.table({name: pc.not_equal(first[name], second[name]) for name in names})
    return counts(marks, *names) > 0


def numbered(keys: pa.Table, name: str) -> pa.Table:
    return keys.append_column(name, to_arrow(np.arange(len(keys))))


def with_columns(rows: pa.Table, columns: Mapping[str, pa.Array | pa.ChunkedArray]) -> pa.Table:
    return pa.table({name: columns.get(name, rows[name]) for name in rows.column_names})


def blanked(rows: pa.Table, where: Array, names: Sequence[str]) -> pa.Table:
    return with_columns(rows, {name: null_unless(~where, one_chunk(rows[name])) for name in names})


@dataclass(frozen=True)
class Pairs:
    """A pair for each system and each row of its baseline. Where the system lacks the row, `own` has just the key."""

    own: pa.Table
    base: pa.Table
    edited: Array  # the two were given different references
    untimeable: Array  # the system's word times have none to be compared with

    @classmethod
    def of(cls, own: pa.Table, base: pa.Table, baseline_of: Mapping[str, str]) -> "Pairs":
        systems = pa.table({"system": strings(list(baseline_of)), "baseline": strings(list(baseline_of.values()))})
        theirs = numbered(base.select(KEY).rename_columns({"system": "baseline"}), _BASE)
        expected = theirs.join(systems, "baseline", join_type="inner", use_threads=False)
        places = expected.join(numbered(own.select(KEY), _OWN), list(KEY), use_threads=False).sort_by(_BASE)
        own = with_columns(own.take(places[_OWN]), {name: places[name] for name in KEY})
        nowhere = np.zeros(len(places), bool)
        return cls(own.combine_chunks(), base.take(places[_BASE]).combine_chunks(), nowhere, nowhere)

    @property
    def compared(self) -> Array:
        return has(self.own, "ref_norm")

    @property
    def left_out(self) -> Array:
        """The baseline has a hypothesis, and the system has none."""
        return ~self.compared | (counts(self.own, "missing") > counts(self.base, "missing"))


def with_same_words(pairs: Pairs) -> Pairs:
    """A row with another reference than the baseline's is no evidence, so the system counts as lacking it."""
    edited = differ(pairs.own, pairs.base, "ref_norm")
    scores = [name for name in pairs.own.column_names if name not in (*KEY, *LABELS)]
    return replace(pairs, own=blanked(pairs.own, edited, scores), edited=edited)


def with_same_references(pairs: Pairs) -> Pairs:
    """As `with_same_words`, and the same for word times."""
    pairs = with_same_words(pairs)
    untimeable = differ(pairs.own, pairs.base, "ref_times") | only_own_are_timed(pairs)
    return replace(pairs, own=blanked(pairs.own, untimeable, TIME_SUMS), untimeable=untimeable)


def only_own_are_timed(pairs: Pairs) -> Array:
    return (counts(pairs.own, "timed_ref_tokens") > 0) & ~has(pairs.base, "ref_times")
