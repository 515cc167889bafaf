"""A run and an earlier one: what of them can be compared, and how."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

from asreval.engines.frames import Engine, Frame
from asreval.gate.comparisons import Comparison, ComparisonPlan, compare_rows
from asreval.gate.labelled import Measured, compare_measures, unrated_kinds
from asreval.gate.rescoring import Rescoring
from asreval.gate.rules import Check, Gate
from asreval.metrics.plan import ScoringPlan
from asreval.support.errors import AsrevalError
from asreval.tables.schemas import SCHEMAS
from asreval.tables.store import Run
from asreval.text.profiles import load_profile

NO_COMMON_SYSTEM = "the runs have no system in common; name the baseline's with --baseline SYSTEM"


@dataclass(frozen=True)
class RunPair:
    """By default every system of the run is paired with its namesake."""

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
            yield Check(self.run.run_id, "enough to judge", NO_COMMON_SYSTEM)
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
        if "formatting" in self.measures:
            now, before = (unrated_kinds(side.read("formatting")) for side in (self.run, self.baseline))
            for system, base in self.baseline_of.items():
                if kinds := sorted(kind for name, kind in now if name == system and (base, kind) not in before):
                    yield f"{system} no longer writes these at all, so they are not compared: {', '.join(kinds)}."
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


def _frame(engine: Engine, run: Run, table: str) -> Frame:
    return engine.read_stored(run.files(table), SCHEMAS[table])
