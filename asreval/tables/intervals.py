"""Intervals and tests for a ratio of sums, with speakers, recordings or utterances as the independent units."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from asreval.engines.frames import Frame, summed
from asreval.metrics.moments import moments
from asreval.metrics.outputs import MOMENT_SUMS, SLICE_KEY
from asreval.support.arrays import Array, build_table, from_halves, is_valid, numeric_columns, ratio

FEWEST_UNITS = 5
_FEWEST_EFFECTIVE_UNITS = 3  # a few large units among many small ones count for less
_Z_95 = 1.959964


def merged_moments(units: Frame) -> pa.Table:
    """Each slice's moments, over the totals of its clusters and the rows that have no cluster."""

    def as_moments(batch: pa.RecordBatch) -> Iterator[pa.Table]:
        table = pa.Table.from_batches([batch])
        sums, is_cluster = numeric_columns(table), is_valid(batch["cluster"])
        of_clusters = moments(sums["x"], sums["y"])
        columns = {name: np.where(is_cluster, values, sums[name]) for name, values in of_clusters.items()}
        yield summed([build_table(MOMENT_SUMS, columns | {key: table[key] for key in SLICE_KEY}, len(table))])

    return units.map(as_moments, MOMENT_SUMS).summed().collect()


@dataclass
class Estimate:
    """A ratio for each row of a table of moments. `error` is NaN where there are too few units to know it."""

    value: Array
    error: Array
    degrees: Array
    units: Array

    @classmethod
    def of(cls, sums: dict[str, Array]) -> "Estimate":
        value, total = ratio(sums["x"], sums["y"]), sums["y"].astype(float)
        xx, xy, yy = (from_halves(sums, name) for name in ("xx", "xy", "yy"))
        residuals = xx - 2 * value * xy + value**2 * yy
        residuals[residuals < 1e-12 * xx] = 0  # rounding
        effective = ratio(total**2, yy)
        enough = (sums["units"] >= FEWEST_UNITS) & (effective >= _FEWEST_EFFECTIVE_UNITS)
        error = np.sqrt(ratio(residuals, (total**2 - yy) * enough))
        return cls(value, error, np.where(enough, effective - 1, np.nan), sums["units"])

    # Wallace's formula relates Student's t to the normal: within 1% from 4 degrees, and a little wide below.
    @property
    def _scale(self) -> Array:
        return (8 * self.degrees + 1) / (8 * self.degrees + 3)

    @property
    def margin(self) -> Array:
        return self.error * np.sqrt(self.degrees * np.expm1((_Z_95 / self._scale) ** 2 / self.degrees))

    def rate_interval(self) -> tuple[Array, Array]:
        """On a log scale, since a rate is skewed and cannot be negative. With no errors, the rule of three."""
        factor = np.exp(ratio(self.margin, self.value))
        clean = (self.value == 0) & ~np.isnan(self.error)
        return np.where(clean, 0, self.value / factor), np.where(
            clean, ratio(self.units * 0 + 3, self.units), self.value * factor
        )

    def p_value(self) -> Array:
        """Two-sided, against a true ratio of 0."""
        with np.errstate(divide="ignore", invalid="ignore"):
            t = np.where(self.value == 0, 0, self.value / self.error)
        z = self._scale * np.sqrt(self.degrees * np.log1p(t**2 / self.degrees))
        return np.array([math.erfc(score / math.sqrt(2)) for score in z.tolist()], float)
