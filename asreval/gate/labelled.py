"""Paired comparisons of the measures that have a figure for each label: entities and formatting."""

from collections.abc import Collection, Iterator
from functools import partial
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from asreval.engines.frames import Frame
from asreval.gate.comparisons import ComparisonPlan
from asreval.gate.differences import UNITS, differences, unit_sums
from asreval.gate.measures import Ratios
from asreval.gate.pairs import LABELS, Pairs, both_sides, counts, numbered, sides_of, with_same_words
from asreval.metrics.columns import KEY
from asreval.support.arrays import in_order, one_chunk, to_arrow
from asreval.tables.schemas import SCHEMAS

_NAMES = ("measure", "label")
_SUMS = ("numerator", "denominator")


class Measured(NamedTuple):
    """One side of a comparison."""

    utterances: Frame
    utterance_measures: Frame
    formatting: pa.Table | None


def compare_measures(own: Measured, base: Measured, plan: ComparisonPlan, measures: Collection[str]) -> pa.Table:
    """`measure_comparisons`, over the utterances that both sides have with the same reference."""
    utterances = both_sides(own.utterances, base.utterances, (*LABELS, "ref_norm"))
    figures = both_sides(own.utterance_measures, base.utterance_measures, (*_NAMES, *_SUMS))
    rows = utterances.union([figures]).together(("dataset", "utt_id"))
    table = differences(rows.map(partial(_tally, plan, sorted(measures)), UNITS).summed())
    ours, theirs = unrated_kinds(own.formatting), unrated_kinds(base.formatting)
    is_rated = [
        measure != "formatting" or not ((system, label) in ours or (plan.baseline_of[system], label) in theirs)
        for system, measure, label in zip(*table.select(["system", *_NAMES]).to_pydict().values(), strict=True)
    ]
    table = table.append_column("baseline", plan.baseline_names(table["system"])).filter(pa.array(is_rated, pa.bool_()))
    return in_order(table.select(SCHEMAS["measure_comparisons"].names), "system", *_NAMES, "slice", "value")


def unrated_kinds(formatting: pa.Table | None) -> set[tuple[str, str]]:
    """The systems that write no punctuation or no capitals at all, with the kinds that they have no F1 for."""
    rows = formatting.to_pylist() if formatting else []
    return {(row["system"], row["kind"]) for row in rows if row["f1"] is None}


def _tally(plan: ComparisonPlan, measures: list[str], batch: pa.RecordBatch) -> Iterator[pa.Table]:
    rows = pa.table(batch)
    pairs = with_same_words(Pairs.of(*sides_of(rows.filter(rows["measure"].is_null())), plan.baseline_of))
    figures = sides_of(rows.filter(pc.is_in(rows["measure"], pa.array(measures))))
    own, base = (
        numbered(side.select(KEY), "row")
        .filter(to_arrow(pairs.compared))
        .join(sums.select([*KEY, *_NAMES, *_SUMS]), list(KEY), join_type="inner")
        .drop_columns(list(KEY))
        for side, sums in zip((pairs.own, pairs.base), figures, strict=True)
    )
    both = own.join(base, ["row", *_NAMES], join_type="full outer", right_suffix="_base")
    ratios = Ratios(*(counts(both, name + suffix) for suffix in ("", "_base") for name in _SUMS))
    names = {name: one_chunk(both[name]) for name in _NAMES}
    yield from unit_sums(*plan.groups(pairs), counts(both, "row"), ratios, names)
