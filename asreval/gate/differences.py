"""The difference between two ratios over the same units, with its interval and test."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations_with_replacement

import numpy as np
import pyarrow as pa

from asreval.engines.frames import Frame, summed
from asreval.gate.measures import Ratios
from asreval.metrics.columns import SLICE_KEY, sums_schema
from asreval.metrics.slicing import Slice
from asreval.support.arrays import (
    Array,
    build_table,
    from_halves,
    in_halves,
    is_valid,
    numeric_columns,
    ratio,
    to_arrow,
)
from asreval.tables.intervals import Estimate

MEASURE_KEY = (*SLICE_KEY, "measure", "label")
# Products are taken of the differences, since those of two near systems' own sums would cancel in floats.
_TERMS = ("dx", "dy", "base_x", "base_y")
_PRODUCTS = list(combinations_with_replacement(_TERMS, 2))
_SUMS = ("units", "moved", *_TERMS, *(f"{a}_{b}_{half}" for a, b in _PRODUCTS for half in ("high", "low")))
_MOMENTS = sums_schema(MEASURE_KEY, _SUMS)
UNITS = sums_schema((*MEASURE_KEY, "cluster"), _SUMS)


def sums_by_slice(
    schema: pa.Schema, slices: Sequence[Slice], rows: Array, columns: Mapping[str, Array | pa.Array]
) -> Iterator[pa.Table]:
    """`columns` have an entry for each of `rows`. Those of text are further keys."""
    for part in slices if len(rows) else ():
        yield summed([build_table(schema, {**part.keys(rows), **columns}, len(rows))])


def unit_sums(
    slices: Sequence[Slice], cluster: pa.Array, rows: Array, ratios: Ratios, names: Mapping[str, pa.Array]
) -> Iterator[pa.Table]:
    """A batch's share of `UNITS`. `ratios` and `names`, the measure and any label, have an entry for each of `rows`."""
    terms = (ratios.x - ratios.base_x, ratios.y - ratios.base_y, ratios.base_x, ratios.base_y)
    moments = _moments(dict(zip(_TERMS, terms, strict=True)))
    return sums_by_slice(UNITS, slices, rows, {**names, "cluster": cluster.take(to_arrow(rows)), **moments})


def _moments(sums: Mapping[str, Array]) -> dict[str, Array]:
    moments = {"units": np.ones(len(sums["dx"]), np.int64), "moved": np.abs(sums["dx"])}
    for a, b in _PRODUCTS:
        moments |= in_halves(f"{a}_{b}", sums[a].astype(float) * sums[b])
    return moments | {term: sums[term] for term in _TERMS}


def _merged(batch: pa.RecordBatch) -> Iterator[pa.Table]:
    """A cluster is one unit, so its products are those of its totals. A row without one was a unit by itself."""
    sums, is_cluster = numeric_columns(pa.table(batch)), is_valid(batch["cluster"])
    columns = {name: np.where(is_cluster, values, sums[name]) for name, values in _moments(sums).items()}
    yield summed([build_table(_MOMENTS, {key: batch[key] for key in MEASURE_KEY} | columns, len(batch))])


def differences(units: Frame) -> pa.Table:
    """For each `MEASURE_KEY`: `clusters`, and `delta` with its interval and p-value."""
    moments = units.map(_merged, _MOMENTS).summed().collect()
    estimate = _estimate(numeric_columns(moments))
    figures = {
        "delta": estimate.value,
        "delta_low": estimate.value - estimate.margin,
        "delta_high": estimate.value + estimate.margin,
        "p_value": estimate.p_value(),
    }
    columns = {name: to_arrow(values, ~np.isnan(values)) for name, values in figures.items()}
    return pa.table({key: moments[key] for key in MEASURE_KEY} | {"clusters": moments["units"]} | columns)


def _estimate(sums: Mapping[str, Array]) -> Estimate:
    """By the delta method: a unit's residual is the system's less the baseline's, each about its own ratio."""
    y, base_y = sums["base_y"] + sums["dy"], sums["base_y"]
    rate, base_rate, scale = ratio(sums["base_x"] + sums["dx"], y), ratio(sums["base_x"], base_y), ratio(base_y, y)
    delta = ratio(sums["dx"] - base_rate * sums["dy"], y)
    weights = {"dx": scale, "dy": -rate * scale, "base_x": scale - 1, "base_y": rate * (1 - scale) - delta}
    residuals = sum((1 + (a != b)) * weights[a] * weights[b] * from_halves(sums, f"{a}_{b}") for a, b in _PRODUCTS)
    # Units that all moved alike prove no more than so many independent errors would.
    residuals = np.maximum(residuals, np.maximum(sums["moved"], 1))
    return Estimate.from_residuals(delta, residuals, sums["units"], base_y, from_halves(sums, "base_y_base_y"))
