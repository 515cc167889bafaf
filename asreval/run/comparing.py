"""Comparing and gating: the systems of a run as it is made, and finished runs with one another."""

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from asreval.engines.frames import Engine, Frame
from asreval.metrics.plan import ScoringPlan
from asreval.run.engine_choice import open_engine
from asreval.run.parsing import as_crossed, as_number, as_text, each
from asreval.run.settings import Settings, load_settings
from asreval.support.errors import AsrevalError, UsageError
from asreval.support.storage import locate, without_credentials
from asreval.tables.store import open_run
from asreval.text.profiles import read_toml

if TYPE_CHECKING:
    import pandas as pd

    # The gate is imported where it is used, since most runs compare nothing.
    from asreval.gate.rules import Gate
    from asreval.gate.verdict import Verdict

# The settings of `run` that `compare` has too.
SHARED = ("max_regression", "max_timing_regression", "gate_by", "json", "markdown", "junit", "engine", "master")
_OWN: dict[str, Callable[[Any], Any]] = {
    "run_id": str,
    "baseline_run": str,
    "baseline": as_text,
    "system": each(as_text),
    "worst": as_number(int),
    "max_drift": as_number(float),
}


class Compared:
    """What `compare` found.

    `passed` says whether the gate passed, `failures` why not, and `notes` what else bears on the figures.
    `comparisons`, `measure_comparisons`, `changes`, `slices` and `worst` are pandas frames.
    """

    def __init__(self, run_id: str, verdict: "Verdict") -> None:
        self.run_id, self.baseline_run = run_id, verdict.baseline_run
        self.passed, self.failures, self.notes = verdict.passed, verdict.failures, verdict.notes
        self._verdict = verdict

    def table(self, name: str) -> pa.Table:
        """One of the frames, as an Arrow table."""
        if name not in self._verdict.TABLES:
            raise KeyError(f"no table {name!r}; the tables are {', '.join(self._verdict.TABLES)}")
        return getattr(self._verdict, name)

    def __getattr__(self, name: str) -> "pd.DataFrame":
        if name.startswith("_") or name not in self._verdict.TABLES:
            raise AttributeError(name)
        return self.table(name).to_pandas()

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._verdict.TABLES]

    def __repr__(self) -> str:
        from asreval.views.verdict import verdict_text

        return f"{self.run_id} against {self.baseline_run}\n\n{verdict_text(self._verdict)}"


def compare(
    out: "str | os.PathLike[str]", *, config: "str | os.PathLike[str] | None" = None, **options: Any
) -> Compared:
    """Do what `asreval compare` does: compare a finished run with an earlier one, and gate it if a limit is given.

    Args:
        out: the folder that the runs were written to. A gate adds its verdict to the table `verdicts` there.
        config: a TOML file whose `[compare]` table holds any of the options below.
        run_id: the run to judge; by default the latest.
        baseline_run: an id; by default "previous", the latest earlier run that failed no gate or was accepted.
        baseline: the baseline run's system; by default each system's namesake.
        system: a name or several, to compare only those.
        max_regression: the gate fails if `wer` rises by more than this; so do `cpwer` and `tcpwer`.
        max_timing_regression: the same for `mae_ms`.
        max_drift: as `max_regression`, against the best passing run since the last `accept`.
        gate_by: a column or several, whose slices are gated like `dataset` and `lang`.
        worst: how many utterances to list for each system; by default 10.
        json, markdown, junit: files to write the verdict to.
        engine, master: as for `evaluate`.

    >>> import asreval, tempfile, pandas as pd
    >>> with tempfile.TemporaryDirectory() as out:
    ...     for heard in ("a good quarter", "a good corner"):
    ...         _ = asreval.evaluate(pd.DataFrame({"ref": ["a good quarter"], "hyp": [heard]}), out=out)
    ...     result = asreval.compare(out, max_regression=0.002)
    >>> result.passed, result.failures
    (False, ["default, overall: wer is 0.3333 above the baseline's (limit 0.002)"])
    >>> result.changes[["ref_token", "hyp_token", "count"]].values.tolist()
    [['quarter', 'corner', 1]]
    """
    from asreval.gate.history import PREVIOUS, baseline_run
    from asreval.gate.nights import compare_runs

    settings, own = _load(options, config)
    gate = _gate(settings, own.get("max_drift"))
    if gate.gate_by and not gate.is_set:
        raise UsageError("--gate-by needs a limit, such as --max-regression")
    with open_engine(settings.engine, settings.master) as engine:
        run = open_run(engine.locate(os.fspath(out)), own.get("run_id"))
        baseline = baseline_run(run, own.get("baseline_run", PREVIOUS))
        systems, worst = own.get("system", ()), own.get("worst", 10)
        verdict = compare_runs(run, baseline, gate, systems, own.get("baseline"), worst, engine)
        engine.release()
        if gate.is_set:
            try:
                run.append("verdicts", verdict.record())
            except (AsrevalError, OSError) as error:  # whoever may only read the folder still gets an answer
                note = f"The verdict is not stored, so it cannot steer later comparisons: {error}"
                verdict.notes.append(without_credentials(note))
    write_verdict(verdict, run.run_id, settings)
    return Compared(run.run_id, verdict)


def _load(given: Mapping[str, Any], config: "str | os.PathLike[str] | None") -> tuple[Settings, dict[str, Any]]:
    """The settings that `compare` shares with `run`, and its own."""
    table = read_toml(config).get("compare") if config else {}
    if not isinstance(table, dict):
        raise UsageError(f"{config} has no [compare] table")
    options = {name.replace("-", "_"): value for name, value in table.items()}
    options |= {name: value for name, value in given.items() if value is not None}
    settings = load_settings({name: options.pop(name, None) for name in SHARED})
    for name, value in options.items():
        if name not in _OWN:
            raise UsageError(f"compare has no setting {name!r}; its settings are {', '.join((*_OWN, *SHARED))}")
        try:
            options[name] = _OWN[name](value)
        except (ValueError, TypeError, OverflowError) as error:
            raise UsageError(f"bad {name.replace('_', '-')} {value!r}: {error}") from None
    return settings, options


def _gate(settings: Settings, max_drift: float | None = None) -> "Gate":
    from asreval.gate.rules import Gate

    gate_by = tuple(",".join(as_crossed(name)) for name in settings.gate_by)
    return Gate(settings.max_regression, settings.max_timing_regression, max_drift, gate_by)


def require_baseline(settings: Settings) -> None:
    """For a run, before anything is scored."""
    wanted = (settings.max_regression, settings.max_timing_regression, settings.json, settings.markdown, settings.junit)
    if not settings.baseline and any(value is not None for value in wanted):
        raise UsageError("a regression limit or a verdict needs --baseline SYSTEM; across runs, use asreval compare")


def against_baseline(
    engine: Engine, settings: Settings, plan: ScoringPlan, frames: Mapping[str, Frame], tables: Mapping[str, pa.Table]
) -> tuple["Verdict | None", dict[str, pa.Table]]:
    """What `run --baseline` finds, and the tables that it adds to the run."""
    if not settings.baseline:
        return None, {}
    from asreval.gate.systems import compare_systems

    verdict = compare_systems(engine, plan, frames, tables, settings.baseline, _gate(settings))
    added = {"comparisons": verdict.comparisons}
    if plan.measures:
        added["measure_comparisons"] = verdict.measure_comparisons
    if verdict.gate.is_set:
        added["verdicts"] = verdict.record()
    return verdict, added


def write_verdict(verdict: "Verdict", run_id: str, settings: Settings) -> None:
    from asreval.views.verdict import verdict_markdown
    from asreval.views.verdict_files import verdict_json, verdict_junit

    forms = ((settings.json, verdict_json), (settings.markdown, verdict_markdown), (settings.junit, verdict_junit))
    for path, form in forms:
        if path:
            locate(path).write_bytes(form(verdict, run_id).encode())
