"""One finished run against another."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.engines.local.engine import LocalFrame
from asreval.gate.comparisons import BASE, Gate, comparison_table, pair_with_baseline
from asreval.metrics.slicing import all_slices
from asreval.support import parquet
from asreval.support.arrays import to_arrow
from asreval.support.errors import AsrevalError
from asreval.tables.schemas import SCHEMAS
from asreval.tables.store import Run, list_runs, open_run

PREVIOUS = "previous"


@dataclass
class RunComparison:
    comparisons: pa.Table  # over the utterances that both runs have, with the same reference
    worst: pa.Table  # the utterances whose errors grew most
    notes: list[str]
    failures: list[str]


def baseline_run(run: Run, wanted: str) -> Run:
    """`previous` goes by the day that runs stand for, so a backfill is compared with the day before it."""
    if wanted != PREVIOUS:
        return open_run(run.out, wanted)

    def order(other: Run) -> tuple:
        return other.record["date"], other.record["time"]

    earlier = [other for other in list_runs(run.out) if order(other) < order(run)]
    if not earlier:
        raise AsrevalError(f"{run.out} has no run before {run.run_id!r} to compare it with")
    return max(earlier, key=order)


def compare_runs(
    run: Run,
    baseline: Run,
    gate: Gate,
    systems: Sequence[str] = (),
    baseline_system: str | None = None,
    worst: int = 10,
) -> RunComparison:
    if run.record["signature"] != baseline.record["signature"]:
        ours, theirs = (set(side.record["signature"].split("|")) for side in (run, baseline))
        raise AsrevalError(
            f"the signatures differ, so the scores cannot be compared: {run.run_id} has "
            f"{', '.join(sorted(ours - theirs))}; "
            f"{baseline.run_id} has {', '.join(sorted(theirs - ours))}. Score the baseline again with today's rules"
        )
    baseline_of, dropped = _pair_systems(run, baseline, systems, baseline_system)
    rows, base_rows = (LocalFrame(partial(_utterances, side)) for side in (run, baseline))
    table = pair_with_baseline(rows, base_rows, baseline_of, charge_absent=True, extra=["ref_norm"]).collect()
    is_absent = table["errors"].is_null()
    is_same = pc.equal(table["ref_norm"], table[BASE + "ref_norm"])
    table = table.drop_columns(BASE + "ref_norm")
    common = table.filter(is_same)
    if not len(common):
        raise AsrevalError(f"{run.run_id} and {baseline.run_id} have no utterance in common with the same reference")

    has_dataset = bool(pc.max(pc.binary_length(table["dataset"])).as_py())
    by = all_slices(baseline.settings["by"], baseline.settings["bins"], has_dataset)
    labels = {system: f"{baseline.run_id}/{base}" for system, base in baseline_of.items()}
    comparisons = comparison_table(LocalFrame(common), by, labels)
    absent = pc.sum(is_absent).as_py()
    changed = len(table) - len(common) - absent
    notes = [f"{baseline.run_id} has the system {system}, and {run.run_id} does not." for system in dropped]
    if changed:
        notes.append(
            f"The references changed in {changed:,} of {len(table):,} rows; those are left out of the comparison."
        )
    elif run.record["fingerprints"] != baseline.record["fingerprints"]:
        notes.append("The references changed, but not in the scored text of the rows that are compared.")
    if absent:
        notes.append(f"{absent:,} of the baseline's rows are not in this run; a gate counts them as all deletions.")
    charged = comparisons
    if absent and gate.is_set:
        charged = comparison_table(LocalFrame(table.filter(pc.or_kleene(is_absent, is_same))), by, labels)
    failures = gate.failures(charged)
    if gate.is_set:
        failures += [f"{system} was not scored; to leave it out, name the others with --system" for system in dropped]
    return RunComparison(comparisons, _worst(common, worst), notes, failures)


def _utterances(run: Run, names: Sequence[str] | None) -> pa.Table:
    """With a hash in the place of `ref_norm`, since all the references of a large run would fill the memory."""
    tables = []
    for file in run.files("utterances"):
        table = parquet.read_all([file], SCHEMAS["utterances"], names)
        hashes = np.fromiter(map(hash, table["ref_norm"].cast(pa.binary()).to_pylist()), np.int64, len(table))
        tables.append(table.drop_columns("ref_norm").append_column("ref_norm", to_arrow(hashes)))
    return pa.concat_tables(tables)


def _pair_systems(
    run: Run, baseline: Run, chosen: Sequence[str], baseline_system: str | None
) -> tuple[dict[str, str], list[str]]:
    """The baseline of each system, and the baseline's systems that the run lacks."""
    ours, theirs = (side.read("summary", ["system"])["system"].to_pylist() for side in (run, baseline))
    for wanted, side, names in ((chosen, run, ours), ([baseline_system] if baseline_system else [], baseline, theirs)):
        if unknown := [name for name in wanted if name not in names]:
            raise AsrevalError(f"{side.run_id} has no system {unknown[0]!r}; its systems are {', '.join(names)}")
    ours = list(chosen) or ours
    if baseline_system or len(ours) == len(theirs) == 1:
        return dict.fromkeys(ours, baseline_system or theirs[0]), []
    if not (common := {name: name for name in ours if name in theirs}):
        raise AsrevalError(
            f"the runs have no system in common ({', '.join(ours)} against {', '.join(theirs)}); "
            "name the baseline's with --baseline SYSTEM"
        )
    return common, [] if chosen else [name for name in theirs if name not in ours]


def _worst(pairs: pa.Table, limit: int) -> pa.Table:
    pairs = pairs.select(["system", "dataset", "utt_id", "ref_tokens", "errors", BASE + "errors"])
    pairs = pairs.append_column("change", pc.subtract(pairs["errors"], pairs[BASE + "errors"]))
    worse = pairs.filter(pc.greater(pairs["errors"], pairs[BASE + "errors"]))
    order = [("change", "descending"), ("system", "ascending"), ("dataset", "ascending"), ("utt_id", "ascending")]
    return worse.take(pc.select_k_unstable(worse, limit, order)) if len(worse) and limit else worse.slice(0, 0)
