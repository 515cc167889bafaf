"""The systems of one run against one of them."""

from collections.abc import Mapping, Sequence

import pyarrow as pa

from asreval.engines.frames import Engine, Frame
from asreval.gate.comparisons import ComparisonPlan, compare_rows
from asreval.gate.labelled import Measured, compare_measures
from asreval.gate.rules import Check, Gate
from asreval.gate.verdict import Verdict, judge, row_notes
from asreval.metrics.plan import ScoringPlan
from asreval.support.errors import AsrevalError
from asreval.tables.schemas import SCHEMAS


def compare_systems(
    engine: Engine,
    scoring: ScoringPlan,
    frames: Mapping[str, Frame],
    tables: Mapping[str, pa.Table],
    baseline: str,
    gate: Gate,
) -> Verdict:
    """`frames` are the run's tables of rows, and `tables` the others."""
    summary = tables["summary"]
    systems: Sequence[str] = summary["system"].to_pylist()
    if baseline not in systems:
        raise AsrevalError(f"no system {baseline!r} to use as --baseline; the systems are {', '.join(systems)}")
    plan = ComparisonPlan({system: baseline for system in systems if system != baseline}, scoring.by, scoring.speakers)
    rows = frames["utterances"]
    comparison = compare_rows(engine, rows, rows.where("system", baseline), plan)
    measures = SCHEMAS["measure_comparisons"].empty_table()
    if scoring.measures:
        own = Measured(rows, frames["utterance_measures"], tables.get("formatting"))
        base = Measured(
            rows.where("system", baseline), own.utterance_measures.where("system", baseline), own.formatting
        )
        measures = compare_measures(own, base, plan, scoring.measures)
    checks = list(judge(comparison, gate, summary, plan.baseline_of))
    if gate.is_set and not plan.baseline_of:
        checks.append(Check(baseline, "enough to judge", f"no system stands beside the baseline, {baseline}"))
    return Verdict(
        **vars(comparison),
        baseline_run=None,
        baseline_system=baseline,
        baseline_of=plan.baseline_of,
        measure_comparisons=measures,
        gate=gate,
        checks=checks,
        notes=list(row_notes(comparison, summary, "they are not compared, and a gate counts them as all deletions")),
    )
