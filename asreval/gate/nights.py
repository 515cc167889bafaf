"""One finished run against earlier ones."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

from asreval.engines.frames import Engine, Frame
from asreval.engines.local.engine import LocalEngine
from asreval.gate.comparisons import Comparison, ComparisonPlan, compare_rows
from asreval.gate.history import passing_since_accept
from asreval.gate.labelled import Measured, compare_measures
from asreval.gate.measures import ERROR_RATES
from asreval.gate.pairs import Pairs, with_columns
from asreval.gate.rescoring import Rescoring
from asreval.gate.rules import Check, Gate
from asreval.gate.verdict import Verdict, has_enough, judge, overall_totals, row_notes
from asreval.metrics.columns import KEY
from asreval.metrics.outputs import ScoringPlan
from asreval.metrics.slicing import places_in
from asreval.support.errors import AsrevalError
from asreval.tables.schemas import SCHEMAS
from asreval.tables.store import Run
from asreval.text.profiles import load_profile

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
    nights = _Nights(run, baseline, systems, baseline_system)
    nights.require_named_systems()
    if not nights.baseline_of and not gate.is_set:
        raise AsrevalError("the runs have no system in common; name the baseline's with --baseline SYSTEM")
    plan = nights.plan(gate, worst)
    comparison = nights.compare(engine, plan)
    if not len(comparison.comparisons) and not gate.is_set:
        raise AsrevalError(f"{run.run_id} and {baseline.run_id} have no utterance in common")
    checks = [*judge(comparison, gate, run.summary, plan.baseline_of), *nights.checks(gate)]
    if gate.max_drift is not None:
        checks += _drift_checks(engine, nights, comparison, gate)
    return Verdict(
        **vars(comparison),
        baseline_run=baseline.run_id,
        baseline_system=baseline_system,
        baseline_of=plan.baseline_of,
        measure_comparisons=nights.compare_measures(engine, plan),
        gate=gate,
        checks=checks,
        notes=[*nights.notes(), *row_notes(comparison, run.summary, "the baseline was scored again against the new")],
    )


def baseline_utterances(run: Run, baseline: Run, rows: pa.Table, stored: pa.Table) -> pa.Table:
    """For each of these `rows` of the run's `utterances`, the baseline's as it is compared; null if it has none.

    `stored` holds at least the baseline's rows with the same ids.
    """
    nights = _Nights(run, baseline)
    own = _with_dataset(rows)
    rescoring = Rescoring(ScoringPlan(nights.scoring.profile), nights.rules_differ)
    pairs = rescoring(Pairs.of(own, _with_dataset(stored), nights.baseline_of))
    return with_columns(pairs.base.take(places_in(own, pairs.own, KEY)), {"dataset": rows["dataset"]})


def _with_dataset(rows: pa.Table) -> pa.Table:
    """A null would equal nothing in a join."""
    return with_columns(rows, {"dataset": rows["dataset"].fill_null("")})


def _frame(engine: Engine, run: Run, table: str) -> Frame:
    return engine.read_stored(run.files(table), SCHEMAS[table])


@dataclass(frozen=True)
class _Nights:
    run: Run
    baseline: Run
    chosen: Sequence[str] = ()
    baseline_system: str | None = None

    def require_named_systems(self) -> None:
        for side, wanted in ((self.run, self.chosen), (self.baseline, filter(None, [self.baseline_system]))):
            if unknown := [name for name in wanted if name not in side.systems]:
                raise AsrevalError(
                    f"{side.run_id} has no system {unknown[0]!r}; its systems are {', '.join(side.systems)}"
                )

    @cached_property
    def baseline_of(self) -> dict[str, str]:
        ours, theirs = self.chosen or self.run.systems, self.baseline.systems
        if self.baseline_system or len(ours) == len(theirs) == 1:
            return dict.fromkeys(ours, self.baseline_system or theirs[0])
        return {name: name for name in ours if name in theirs}

    @property
    def dropped(self) -> list[str]:
        are_named = self.chosen or self.baseline_system
        return [] if are_named else [name for name in self.baseline.systems if name not in self.baseline_of.values()]

    @cached_property
    def scoring(self) -> ScoringPlan:
        settings = self.run.settings
        speakers = all(side.settings.get("speakers") for side in (self.run, self.baseline))
        return ScoringPlan(load_profile(settings["profile"]), speakers=speakers, collar=settings.get("collar", 0))

    @property
    def rules_differ(self) -> bool:
        collar_differs = self.scoring.speakers and self.scoring.collar != self.baseline.settings["collar"]
        return collar_differs or self.run.record["signature"] != self.baseline.record["signature"]

    @property
    def measures(self) -> set[str]:
        return set(self.run.settings.get("measure", ())) & set(self.baseline.settings.get("measure", ()))

    def plan(self, gate: Gate, worst: int) -> ComparisonPlan:
        rescoring = Rescoring(self.scoring, self.rules_differ)
        together = "recording" if self.scoring.speakers else "utt_id"
        by = _slices(self.run, gate.gate_by)
        return ComparisonPlan(
            self.baseline_of,
            by,
            self.scoring.speakers,
            worst,
            self.baseline.run_id,
            rescoring,
            rescoring.columns,
            together,
        )

    def compare(self, engine: Engine, plan: ComparisonPlan) -> Comparison:
        own, base = (_frame(engine, side, "utterances") for side in (self.run, self.baseline))
        return compare_rows(engine, own, base, plan)

    def compare_measures(self, engine: Engine, plan: ComparisonPlan) -> pa.Table:
        """The spans of entities are not stored, so these cannot be scored again."""
        if self.rules_differ or not self.measures:
            return SCHEMAS["measure_comparisons"].empty_table()
        own, base = (
            Measured(
                _frame(engine, side, "utterances"), _frame(engine, side, "utterance_measures"), side.read("formatting")
            )
            for side in (self.run, self.baseline)
        )
        return compare_measures(own, base, plan, self.measures)

    def checks(self, gate: Gate) -> Iterator[Check]:
        """What the baseline judged must still be judged."""
        if not gate.is_set:
            return
        if not self.baseline_of:
            failure = "the runs have no system in common; name the baseline's with --baseline SYSTEM"
            yield Check(self.run.run_id, "enough to judge", failure)
        for system in self.dropped:
            yield Check(system, "scored", f"{system} was not scored; to leave it out, name the others with --system")
        gates_errors = gate.max_regression is not None or gate.max_drift is not None
        if gates_errors and self.baseline.settings.get("speakers") and not self.scoring.speakers:
            failure = f"{self.baseline.run_id} judged speakers, and {self.run.run_id} does not; run it with --speakers"
            yield Check(self.run.run_id, "speakers", failure)

    def notes(self) -> Iterator[str]:
        ours, theirs = self.run.run_id, self.baseline.run_id
        if self.rules_differ:
            yield f"The rules differ, so the hypotheses of {theirs} were scored again by those of {ours}."
        if self.rules_differ and self.measures:
            yield f"Under other rules, {' and '.join(sorted(self.measures))} cannot be compared."
        if bool(self.run.settings.get("speakers")) != bool(self.baseline.settings.get("speakers")):
            yield "Only one of the runs judged speakers, so cpwer and tcpwer are not compared."
        yield from (f"{theirs} has the system {system}, and {ours} does not." for system in self.dropped)
        for system in self.chosen or self.run.systems:
            if system not in self.baseline_of:
                yield f"{theirs} has no system {system}, so it is not compared."


def _slices(run: Run, gate_by: Sequence[str]) -> tuple[tuple[str, ...], ...]:
    """Those of the run, and any that the gate asks for among their columns."""
    by = [tuple(name.split(",")) for name in run.read("slices", ["slice"])["slice"].unique().to_pylist()]
    known = {"dataset", *(name for crossed in by for name in crossed)}
    wanted = [tuple(name.split(",")) for name in gate_by]
    if unknown := [name for crossed in wanted for name in crossed if name not in known]:
        raise AsrevalError(
            f"{run.run_id} was not sliced by {unknown[0]!r}; run it with --by {unknown[0]} to gate on that"
        )
    return tuple(dict.fromkeys(by + wanted))


def _drift_checks(engine: Engine, nights: _Nights, known: Comparison, gate: Gate) -> Iterator[Check]:
    for best, systems in _best_runs(nights):
        comparison = (
            known if best.baseline.run_id == nights.baseline.run_id else best.compare(engine, best.plan(gate, 0))
        )
        # An older run may have had another test set, and then it says nothing of drift.
        judged = systems & has_enough(overall_totals(comparison), nights.run.summary)
        checks = gate.drift_checks(comparison.charges, best.baseline.run_id)
        yield from (check for check in checks if check.system in judged)


def _best_runs(nights: _Nights) -> Iterator[tuple[_Nights, set[str]]]:
    """The passing runs in which a system was at its best, each with those systems.

    Stored rates can be ranked only under the same rules and references, so each version of those has a best run.
    """
    others = [
        _Nights(nights.run, run, nights.chosen, nights.baseline_system) for run in passing_since_accept(nights.run)
    ]
    rates: dict[tuple[str, ...], list[tuple[float, int]]] = {}
    for index, other in enumerate(others):
        version = (other.baseline.record["signature"], other.baseline.record["fingerprints"])
        summary: Mapping[str, dict] = {row["system"]: row for row in other.baseline.summary.to_pylist()}
        for system, name in other.baseline_of.items():
            for measure in ERROR_RATES:
                if (rate := summary.get(name, {}).get(measure.name)) is not None:
                    rates.setdefault((system, measure.name, *version), []).append((rate, index))
    best: dict[int, set[str]] = {}
    for (system, *_), found in rates.items():
        best.setdefault(min(found)[1], set()).add(system)
    return ((others[index], systems) for index, systems in sorted(best.items()))
