"""Drift: small rises that each pass, held against the best run since the last accept."""

from collections.abc import Iterator
from dataclasses import replace

from asreval.engines.frames import Engine
from asreval.gate.comparisons import Comparison
from asreval.gate.history import passing_since_accept
from asreval.gate.measures import ERROR_RATES, WER
from asreval.gate.rules import Check, Gate, rises
from asreval.gate.run_pairs import RunPair
from asreval.metrics.slicing import ALL


def drift_checks(engine: Engine, runs: RunPair, known: Comparison, gate: Gate) -> Iterator[Check]:
    """`known` is the comparison of `runs`, whose baseline is often the best run too."""
    tokens = dict(zip(runs.run.systems, runs.run.summary["ref_tokens"].to_pylist(), strict=True))
    for best, systems in _best_runs(runs):
        is_known = best.baseline.run_id == runs.baseline.run_id
        charges = (known if is_known else best.compare(engine, best.plan(gate, worst=0))).charges
        # A run from when the test set was under half as large says little of drift.
        sizes = {rise.system: rise.base_y for rise in rises(charges, WER) if rise.slice == ALL}
        judged = {system for system in systems if 2 * sizes.get(system, 0) >= tokens[system]}
        yield from (check for check in gate.drift_checks(charges, best.baseline.run_id) if check.system in judged)


def _best_runs(runs: RunPair) -> list[tuple[RunPair, set[str]]]:
    """The passing runs in which a system was at its best, each with those systems.

    Stored rates can be ranked only under the same rules and references, so each version of those has a best run.
    """
    candidates = [replace(runs, baseline=earlier) for earlier in passing_since_accept(runs.run)]
    rates: dict[tuple[str, ...], list[tuple[float, int]]] = {}
    for index, candidate in enumerate(candidates):
        version = (candidate.baseline.record["signature"], candidate.baseline.record["fingerprints"])
        summary = {row["system"]: row for row in candidate.baseline.summary.to_pylist()}
        for system, name in candidate.baseline_of.items():
            for measure in ERROR_RATES:
                if (rate := summary.get(name, {}).get(measure.name)) is not None:
                    rates.setdefault((system, measure.name, *version), []).append((rate, index))
    best: dict[int, set[str]] = {}
    for (system, *_), found in rates.items():
        best.setdefault(min(found)[1], set()).add(system)
    return [(candidates[index], systems) for index, systems in sorted(best.items())]
