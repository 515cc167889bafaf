"""The marked places of an array that lie nearest to each of its places."""

import numpy as np

from asreval.support.arrays import Array

NOBODY = -1


def neighbours_marked(marked: Array) -> tuple[Array, Array]:
    """For each place, the last marked one up to it and the first from it on, or NOBODY."""
    places = np.append(marked.nonzero()[0], NOBODY)
    passed = marked.cumsum()
    return places[passed - 1], places[passed - marked]


def nearest_marked(marked: Array, groups: Array) -> Array:
    """For each place, the last marked one of its group up to it, or else the next, or else NOBODY."""
    before, after = (np.where(groups[found] == groups, found, NOBODY) for found in neighbours_marked(marked))
    return np.where(before != NOBODY, before, after)
