"""Paired comparisons of systems, overall and by slice, and the regression gate."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.engines.frames import Frame, Text, keep
from asreval.inputs.roles import ColumnPath
from asreval.metrics import tallies
from asreval.metrics.outputs import KEY, SLICE_KEY, UNIT_SUMS
from asreval.metrics.slicing import ALL, slices_of_rows
from asreval.support.arrays import Array, build_table, is_valid, numeric_columns, one_chunk, strings, to_arrow, to_numpy
from asreval.tables.figures import in_order, places_in
from asreval.tables.intervals import Estimate, merged_moments
from asreval.tables.schemas import SCHEMAS

SIGNIFICANT = 0.05
MOST_UNTIMED = 0.001  # a larger share of words that lost their times fails a timing gate, significant or not
GATED_SLICES = (ALL, "dataset", "lang")
BASE = "base_"
_COMPARED = (
    "errors",
    "missing",
    "hits",
    "timed_hits",
    "start_edges",
    "end_edges",
    "start_absolute_ms",
    "end_absolute_ms",
)
_DESCRIBING = ("lang", "cluster", "slices", "ref_tokens", "timed_ref_tokens")
# Each measure is a ratio of sums. Its name goes before the system's, so one table of moments holds them all.
_WER, _MAE, _UNTIMED, _COUNT, _LEFT_OUT, _OWN_MAE, _BASE_MAE = "wmuclob"
_TESTED = (_WER, _MAE, _UNTIMED)


def pair_with_baseline(
    rows: Frame, baseline: Frame, baseline_of: Mapping[str, str], charge_absent: bool, extra: Sequence[str] = ()
) -> Frame:
    """Each system's utterances beside its baseline's. With `charge_absent`, those that it lacks stay too."""
    key: dict[str, ColumnPath | Text] = {"dataset": Text(("dataset",), ""), **keep("system", "utt_id")}
    own = rows.select(key | keep(*_COMPARED, *extra))
    theirs = baseline.select(key | keep(*_DESCRIBING) | {BASE + name: (name,) for name in (*_COMPARED, *extra)})
    expected = [
        theirs.where("system", base).select(keep(*theirs.names) | {"system": Text(None, system)})
        for system, base in baseline_of.items()
    ]
    return expected[0].union(expected[1:]).join(own, KEY, "left" if charge_absent else "inner")


def _differences(batch: pa.RecordBatch) -> dict[str, tuple[Array, Array]]:
    table = pa.Table.from_batches([batch])
    sums, is_absent = numeric_columns(table), ~is_valid(one_chunk(table["errors"]))
    # An utterance that a system left out counts as all deletions, and never as better than the baseline's.
    errors = np.where(is_absent, np.maximum(sums["ref_tokens"], sums[BASE + "errors"]), sums["errors"])
    missing, base_missing = (to_numpy(batch[f"{side}missing"].cast(pa.int8()), np.int8) for side in ("", BASE))
    differences = {
        _WER: (errors - sums[BASE + "errors"], sums["ref_tokens"]),
        _COUNT: (np.ones(len(table), np.int64), sums["ref_tokens"]),
        _LEFT_OUT: ((is_absent | (missing > base_missing)).astype(np.int64), sums["ref_tokens"]),
    }
    if sums["timed_ref_tokens"].any():
        edges, base_edges = (sums[f"{side}start_edges"] + sums[f"{side}end_edges"] for side in ("", BASE))
        total, base_total = (sums[f"{side}start_absolute_ms"] + sums[f"{side}end_absolute_ms"] for side in ("", BASE))
        differences[_MAE] = (total - base_total, base_edges)
        differences[_OWN_MAE], differences[_BASE_MAE] = (total, edges), (base_total, base_edges)
        untimed, base_untimed = (sums[f"{side}hits"] - sums[f"{side}timed_hits"] for side in ("", BASE))
        lost = np.where(is_absent, sums[BASE + "timed_hits"], untimed - base_untimed)
        differences[_UNTIMED] = (lost * (sums["timed_ref_tokens"] > 0), sums["timed_ref_tokens"])
    return differences


def _tally(by: Sequence[tuple[str, ...]], batch: pa.RecordBatch) -> Iterator[pa.Table]:
    columns = {name: batch[name] for name in ("system", "dataset", "utt_id", "lang")}
    for name in {name for crossed in by for name in crossed} - set(columns):
        columns[name] = pc.map_lookup(batch["slices"], strings([name])[0], "first")
    timed_rows = to_numpy(batch["timed_ref_tokens"], np.int64).nonzero()[0]
    for measure, (numerator, denominator) in _differences(batch).items():
        rows = np.arange(len(batch)) if measure in (_WER, _COUNT, _LEFT_OUT) else timed_rows
        chosen = {name: column.take(to_arrow(rows)) for name, column in columns.items()}
        system = pc.binary_join_element_wise(strings([measure])[0], chosen["system"], strings([""])[0])
        cluster = batch["cluster"].take(to_arrow(rows)) if measure in _TESTED else pa.nulls(len(rows), pa.string())
        slices = list(slices_of_rows(system, chosen, by))
        for sums in tallies.uncertainty(slices, cluster, numerator[rows], denominator[rows]):
            yield build_table(UNIT_SUMS, sums, len(sums["system"]))


def comparison_table(pairs: Frame, by: Sequence[tuple[str, ...]], baseline_of: Mapping[str, str]) -> pa.Table:
    moments = merged_moments(pairs.map(partial(_tally, by), UNIT_SUMS).summed())

    def of(measure: str) -> pa.Table:
        rows = moments.filter(pc.starts_with(moments["system"], measure))
        return rows.set_column(0, "system", pc.utf8_slice_codeunits(rows["system"], 1))

    counts = in_order(of(_COUNT), *SLICE_KEY)
    columns = {key: counts[key] for key in SLICE_KEY} | {"utterances": counts["x"], "ref_tokens": counts["y"]}
    columns["baseline"] = strings([baseline_of[system] for system in counts["system"].to_pylist()])

    def estimate_of(measure: str) -> Estimate:
        return Estimate.of(numeric_columns(of(measure).take(places_in(counts, of(measure)))))

    wer = estimate_of(_WER)
    # Each system's MAE is over its own edges; the paired differences give only the spread.
    mae = replace(estimate_of(_MAE), value=estimate_of(_OWN_MAE).value - estimate_of(_BASE_MAE).value)
    columns["clusters"] = wer.units
    columns["left_out"] = of(_LEFT_OUT).take(places_in(counts, of(_LEFT_OUT)))["x"]
    for prefix, estimate in (("", wer), ("mae_", mae), ("untimed_", estimate_of(_UNTIMED))):
        columns |= {
            f"{prefix}delta": estimate.value,
            f"{prefix}delta_low": estimate.value - estimate.margin,
            f"{prefix}delta_high": estimate.value + estimate.margin,
            f"{prefix}p_value": estimate.p_value(),
        }
    del columns["untimed_delta_low"], columns["untimed_delta_high"]
    return build_table(SCHEMAS["comparisons"], columns, len(counts))


@dataclass(frozen=True)
class Gate:
    max_regression: float | None = None
    max_timing_regression: float | None = None

    @property
    def is_set(self) -> bool:
        return self != Gate()

    def failures(self, comparisons: pa.Table) -> list[str]:
        """Where there are too few units for a test, the difference alone decides: a gate must not pass by default."""
        failures = []
        for row in comparisons.to_pylist():
            if row["slice"] not in GATED_SLICES:
                continue
            where = f"{row['system']}, " + ("overall" if row["slice"] == ALL else f"{row['slice']} {row['value']}")
            if _is_worse(row, "", self.max_regression):
                failures.append(
                    f"{where}: wer is {row['delta']:.4f} above the baseline's (limit {self.max_regression:g})"
                )
            if self.max_timing_regression is None:
                continue
            if _is_worse(row, "mae_", self.max_timing_regression):
                limit = self.max_timing_regression
                failures.append(f"{where}: mae_ms is {row['mae_delta']:.1f} above the baseline's (limit {limit:g})")
            elif _is_worse(row, "untimed_", 0) or (row["untimed_delta"] or 0) > MOST_UNTIMED:
                failures.append(
                    f"{where}: {row['untimed_delta']:.1%} more of the words lack times than in the baseline"
                )
            elif row["slice"] == ALL and row["mae_delta"] is None:
                failures.append(f"{where}: no word times to compare")
        return failures


def _is_worse(row: dict, prefix: str, limit: float | None) -> bool:
    delta, p_value = row[f"{prefix}delta"], row[f"{prefix}p_value"]
    if limit is None or delta is None or delta <= limit:
        return False
    # What was left out is no sampling noise, yet one absent speaker widens the spread enough to hide any change.
    has_gaps = row["left_out"] or (prefix == "mae_" and (row["untimed_delta"] or 0) > 0)
    return bool(has_gaps) or p_value is None or p_value < SIGNIFICANT
