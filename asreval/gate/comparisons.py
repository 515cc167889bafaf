"""Systems against their baselines, overall and by slice, in one pass over the rows of both."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.engines.frames import Engine, Frame, Outputs
from asreval.engines.local.frame import LocalFrame
from asreval.gate import changes, rules
from asreval.gate.differences import UNITS, differences, sums_by_slice, unit_sums
from asreval.gate.measures import MAE, OF_SPEAKERS, SPEAKER_SUMS, UNTIMED, WER, Measure
from asreval.gate.pairs import LABELS, TIME_SUMS, Pairs, both_sides, counts, sides_of, with_same_references
from asreval.metrics.columns import KEY, SLICE_KEY, sums_schema
from asreval.metrics.slicing import Slice, places_in, slices_of_rows
from asreval.support.arrays import build_table, in_order, numeric_columns, one_chunk, ratio, strings, to_arrow
from asreval.tables.schemas import SCHEMAS

_COLUMNS = (
    *LABELS, "ref_norm", "hyp_norm", "ops", "ref_times",
    "ref_tokens", "errors", "hits", "substitutions", "missing", *TIME_SUMS,
)  # fmt: skip
_COMPARED_SUMS = ("utterances", "ref_tokens", "errors", "baseline_errors")
_TOTALS = sums_schema(SLICE_KEY, ("paired", *_COMPARED_SUMS, "left_out", "absent", "edited", "untimeable"))
_WORST = sums_schema(("system", "dataset", "utt_id"), ("ref_tokens", "errors", "baseline_errors", "change"))


@dataclass(frozen=True)
class ComparisonPlan:
    baseline_of: Mapping[str, str]  # for each system, the baseline's system
    by: tuple[tuple[str, ...], ...]
    speakers: bool = False  # both sides judged them
    worst: int = 10  # utterances to list for each system
    baseline_run: str | None = None  # unless the baselines are systems of the same run
    # What is done about differing references, the further columns that it needs, and the rows that it needs at once.
    reconcile: Callable[[Pairs], Pairs] = with_same_references
    columns: tuple[str, ...] = ()
    together: str = "utt_id"

    @property
    def measures(self) -> tuple[Measure, ...]:
        return (WER, MAE, UNTIMED, *OF_SPEAKERS * self.speakers)

    def baseline_names(self, systems: pa.ChunkedArray) -> pa.Array:
        prefix = f"{self.baseline_run}/" if self.baseline_run else ""
        return strings([prefix + self.baseline_of[system] for system in systems.to_pylist()])

    def groups(self, pairs: Pairs) -> tuple[list[Slice], pa.Array]:
        """The slices and the cluster of each pair.

        A later run's labels are the better ones. Within a run the baseline's count, so that what a system says of a
        row cannot move the row to another slice.
        """
        sides = (pairs.own, pairs.base) if self.baseline_run else (pairs.base, pairs.own)

        def label(name: str) -> pa.Array:
            if name in KEY:
                return one_chunk(pairs.own[name])
            labels = (side[name] if name == "lang" else pc.map_lookup(side["slices"], name, "first") for side in sides)
            return one_chunk(pc.coalesce(*labels))

        labels = {name: label(name) for crossed in self.by for name in crossed}
        return list(slices_of_rows(label("system"), labels, self.by)), one_chunk(sides[0]["cluster"])


@dataclass
class Comparison:
    comparisons: pa.Table  # over the utterances that both sides have
    changes: pa.Table  # the confusions whose counts moved most
    worst: pa.Table  # the utterances whose errors grew most
    totals: pa.Table  # counts of rows, by slice
    charges: pa.Table  # what a gate judges


def compare_rows(engine: Engine, own: Frame, base: Frame, plan: ComparisonPlan) -> Comparison:
    """`own` and `base` hold `utterances`."""
    rows = both_sides(own, base, (*_COLUMNS, *SPEAKER_SUMS * plan.speakers, *plan.columns))
    sums = {"totals": _TOTALS, "units": UNITS, "charges": rules.CHARGES, "changes": changes.CHANGES}
    outputs = Outputs({"worst": _WORST}, sums)
    frames = engine.split(rows.together(("dataset", plan.together)), partial(_tally, plan), outputs, None)
    totals = in_order(frames["totals"].collect(), *SLICE_KEY)
    worst = frames["worst"].top(["system"], "change", plan.worst).collect() if plan.worst else _WORST.empty_table()
    return Comparison(
        _comparisons(plan, totals, differences(frames["units"])),
        changes.moved_most(frames["changes"]),
        in_order(worst, "-change", "system", "dataset", "utt_id"),
        totals,
        in_order(frames["charges"].collect(), *SLICE_KEY, "measure"),
    )


def _tally(plan: ComparisonPlan, batch: pa.RecordBatch) -> Iterator[tuple[str, pa.Table]]:
    pairs = plan.reconcile(Pairs.of(*sides_of(pa.table(batch)), plan.baseline_of))
    if not len(pairs.base):
        return
    (slices, cluster), compared = plan.groups(pairs), pairs.compared
    text = WER.ratios(pairs)
    own = {"ref_tokens": text.y * compared, "errors": text.x * compared, "baseline_errors": text.base_x * compared}
    marks = {
        "paired": np.ones_like(compared),
        "utterances": compared,
        "left_out": pairs.left_out,
        "absent": ~compared & ~pairs.edited,
        "edited": pairs.edited,
        "untimeable": pairs.untimeable,
    }
    yield from (("totals", part) for part in sums_by_slice(_TOTALS, slices, np.arange(len(compared)), own | marks))
    for measure in plan.measures:
        ratios = measure.ratios(pairs)
        rows = measure.covers(pairs.base).nonzero()[0]
        charges = {"measure": pa.repeat(measure.name, len(rows))} | rules.charges(measure, ratios.at(rows))
        yield from (("charges", part) for part in sums_by_slice(rules.CHARGES, slices, rows, charges))
        rows = rows[measure.covers(pairs.own)[rows]]
        names = {"measure": pa.repeat(measure.name, len(rows))}
        yield from (("units", part) for part in unit_sums(slices, cluster, rows, ratios.at(rows), names))
    yield from (("changes", part) for part in changes.confusion_sums(pairs))
    change = own["errors"] - own["baseline_errors"]
    grown = build_table(_WORST, {name: pairs.own[name] for name in KEY} | own | {"change": change}, len(change))
    yield "worst", LocalFrame(grown.filter(to_arrow(change > 0))).top(["system"], "change", plan.worst or 1).collect()


def _comparisons(plan: ComparisonPlan, totals: pa.Table, deltas: pa.Table) -> pa.Table:
    schema = SCHEMAS["comparisons"]
    totals = totals.filter(to_arrow(counts(totals, "utterances") > 0))
    sums = numeric_columns(totals)
    columns = {name: totals[name] for name in (*SLICE_KEY, *_COMPARED_SUMS, "left_out")} | {
        "baseline": plan.baseline_names(totals["system"]),
        "wer": ratio(sums["errors"], sums["ref_tokens"]),
        "baseline_wer": ratio(sums["baseline_errors"], sums["ref_tokens"]),
    }
    for measure in plan.measures:
        own = deltas.filter(pc.equal(deltas["measure"], measure.name))
        own = own.take(places_in(totals, own))
        figures = {
            measure.prefix + name: own[name] for name in ("clusters", "delta", "delta_low", "delta_high", "p_value")
        }
        columns |= {name: column for name, column in figures.items() if name in schema.names}
    return build_table(schema, columns, len(totals))
