"""Sums from which the uncertainty of a ratio follows, taken over independent units."""

import numpy as np

from asreval.support.arrays import Array, in_halves

_PRODUCTS = ("xx", "xy", "yy")
MOMENTS = ("units", "x", "y", *(f"{product}_{half}" for product in _PRODUCTS for half in ("high", "low")))


def moments(numerator: Array, denominator: Array) -> dict[str, Array]:
    """One entry for each unit: a speaker's totals, say, or an utterance's."""
    x, y = numerator.astype(float), denominator.astype(float)
    sums = {"units": np.ones(len(x), np.int64), "x": numerator, "y": denominator}
    for name, product in zip(_PRODUCTS, (x * x, x * y, y * y), strict=True):
        sums |= in_halves(name, product)
    return sums
