"""Intervals and tests for a ratio of sums, with speakers, recordings or utterances as the independent units."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from asreval.engines.frames import Frame, string_columns, summed
from asreval.metrics.moments import moments
from asreval.metrics.plan import MOMENT_SUMS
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
        keys = {key: table[key] for key in string_columns(MOMENT_SUMS)}
        yield summed([build_table(MOMENT_SUMS, keys | columns, len(table))])

    return units.map(as_moments, MOMENT_SUMS).summed().collect()


@dataclass
class Estimate:
    """A ratio for each row of a table of moments. `error` is NaN where there are too few units to know it."""

    value: Array
    error: Array
    degrees: Array
    units: Array
    denominator: Array

    @classmethod
    def of(cls, sums: dict[str, Array]) -> "Estimate":
        value = ratio(sums["x"], sums["y"])
        xx, xy, yy = (from_halves(sums, name) for name in ("xx", "xy", "yy"))
        residuals = xx - 2 * value * xy + value**2 * yy
        residuals[residuals < 1e-12 * xx] = 0  # rounding
        return cls.from_residuals(value, residuals, sums["units"], sums["y"], yy)

    @classmethod
    def from_residuals(cls, value: Array, residuals: Array, units: Array, y: Array, yy: Array) -> "Estimate":
        """From sums over the units: of their squared residuals, of their denominators, and of those squared."""
        total = y.astype(float)
        effective = ratio(total**2, yy)
        enough = (units >= FEWEST_UNITS) & (effective >= _FEWEST_EFFECTIVE_UNITS)
        error = np.sqrt(ratio(residuals, (total**2 - yy) * enough))
        return cls(value, error, np.where(enough, effective - 1, np.nan), units, total)

    # Wallace's formula relates Student's t to the normal: within 1% from 4 degrees, and a little wide below.
    @property
    def _scale(self) -> Array:
        return (8 * self.degrees + 1) / (8 * self.degrees + 3)

    @property
    def margin(self) -> Array:
        return self.error * np.sqrt(self.degrees * np.expm1((_Z_95 / self._scale) ** 2 / self.degrees))

    def rate_interval(self, bounded: bool = False) -> tuple[Array, Array]:
        """On a log scale, since a rate is skewed and cannot be negative; a `bounded` one, up to 1, on a logit scale.

        Units that happen to agree prove no more than independent tokens would, so it is never narrower than theirs.
        """
        value = self.value
        room = 1 - value * bounded
        factor = np.exp(np.minimum(ratio(self.margin, value * room), 700))
        low, high = (value * step / (room + value * step * bounded) for step in (1 / factor, factor))
        token_low, token_high = self._score_interval(bounded)
        is_known = ~np.isnan(self.error)
        return np.where(is_known, np.fmin(low, token_low), np.nan), np.where(
            is_known, np.fmax(high, token_high), np.nan
        )

    def _score_interval(self, bounded: bool) -> tuple[Array, Array]:
        """Wilson's for a share, and its like for a Poisson count."""
        count, room = self.value * self.denominator, 1 - self.value * bounded
        spread = _Z_95 * np.sqrt(count * room + _Z_95**2 / 4)
        low, high = (
            ratio(count + _Z_95**2 / 2 + side, self.denominator + _Z_95**2 * bounded) for side in (-spread, spread)
        )
        return np.where(count == 0, 0, low), np.where(room == 0, 1, high)

    def p_value(self) -> Array:
        """Two-sided, against a true value of 0. It is never below the chance that every unit falls on one side."""
        t = ratio(self.value, self.error)
        z = self._scale * np.sqrt(self.degrees * np.log1p(t**2 / self.degrees))
        tails = np.array([math.erfc(score / math.sqrt(2)) for score in z.tolist()], float)
        return np.maximum(tails, 0.5 ** np.minimum(self.units - 1, 1000))
