"""One finished run against earlier ones."""

from collections.abc import Sequence

import pyarrow as pa

from asreval.engines.frames import Engine
from asreval.engines.local.engine import LocalEngine
from asreval.gate.drift import drift_checks
from asreval.gate.pairs import Pairs, with_columns
from asreval.gate.rescoring import Rescoring
from asreval.gate.rules import Gate
from asreval.gate.run_pairs import NO_COMMON_SYSTEM, RunPair
from asreval.gate.verdict import Verdict, judge, row_notes
from asreval.metrics.columns import KEY
from asreval.metrics.plan import ScoringPlan
from asreval.metrics.slicing import places_in
from asreval.support.errors import AsrevalError
from asreval.tables.store import Run

_NO_GATE = Gate()


def compare_runs(
    run: Run,
    baseline: Run,
    gate: Gate = _NO_GATE,
    systems: Sequence[str] = (),
    baseline_system: str | None = None,
    worst: int = 10,
    engine: Engine | None = None,
) -> Verdict:
    """Each system, or each of `systems`, against its namesake or `baseline_system`. Nothing is written."""
    engine = engine or LocalEngine()
    runs = RunPair(run, baseline, systems, baseline_system)
    runs.require_named_systems()
    if not runs.baseline_of and not gate.is_set:
        raise AsrevalError(NO_COMMON_SYSTEM)
    plan = runs.plan(gate, worst)
    comparison = runs.compare(engine, plan)
    if not len(comparison.comparisons) and not gate.is_set:
        raise AsrevalError(f"{run.run_id} and {baseline.run_id} have no utterance in common")
    checks = [*judge(comparison, gate, run.summary, plan.baseline_of), *runs.checks(gate)]
    if gate.max_drift is not None:
        checks += drift_checks(engine, runs, comparison, gate)
    notes = [*runs.notes(), *row_notes(comparison, run.summary, "the baseline was scored again against the new ones")]
    if any(check.failure for check in checks) and any(comparison.totals["absent"].to_pylist()):
        notes.append("If those rows were retired, or their ids or segment times changed, `asreval accept` this run.")
    return Verdict(
        **vars(comparison),
        baseline_run=baseline.run_id,
        baseline_system=baseline_system,
        baseline_of=plan.baseline_of,
        measure_comparisons=runs.compare_measures(engine, plan),
        gate=gate,
        checks=checks,
        notes=notes,
    )


def baseline_utterances(run: Run, baseline: Run, rows: pa.Table, stored: pa.Table) -> pa.Table:
    """For each of these `rows` of the run's `utterances`, the baseline's as it is compared; null if it has none.

    `stored` holds at least the baseline's rows with the same ids.
    """
    runs = RunPair(run, baseline)
    own = _with_dataset(rows)
    rescoring = Rescoring(ScoringPlan(runs.scoring.profile), runs.rules_differ)
    pairs = rescoring(Pairs.of(own, _with_dataset(stored), runs.baseline_of))
    return with_columns(pairs.base.take(places_in(own, pairs.own, KEY)), {"dataset": rows["dataset"]})


def _with_dataset(rows: pa.Table) -> pa.Table:
    """A null would equal nothing in a join."""
    return with_columns(rows, {"dataset": rows["dataset"].fill_null("")})
