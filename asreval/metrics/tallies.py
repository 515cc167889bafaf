"""A batch's share of a table of sums."""

from collections.abc import Iterator, Mapping, Sequence

import pyarrow as pa

from asreval.metrics.columns import Columns, Sums
from asreval.metrics.moments import moments
from asreval.metrics.slicing import Coded, Groups, Slice
from asreval.support.arrays import Array, is_valid, strings


def totals(slices: Sequence[Slice], counts: Sums) -> Iterator[Columns]:
    for part in slices:
        groups = Groups(part.codes)
        yield part.keys(groups.first) | groups.sums(counts)


def by_keys(keys: Mapping[str, Coded], counts: Sums) -> Columns:
    groups = Groups(*(key.codes for key in keys.values()))
    return {name: key.at(groups.first) for name, key in keys.items()} | groups.sums(counts)


def uncertainty(
    slices: Sequence[Slice], cluster: pa.Array, numerator: Array, denominator: Array, figure: str = ""
) -> Iterator[Columns]:
    """A row without a cluster is a unit by itself; the others wait for the rest of their cluster."""
    in_cluster = is_valid(cluster)
    alone, clustered = (~in_cluster).nonzero()[0], in_cluster.nonzero()[0]
    clusters = Coded.of(cluster)
    own_moments = moments(numerator[alone], denominator[alone])
    sums = {"x": numerator[clustered], "y": denominator[clustered]}

    def keys(part: Slice, rows: Array) -> Columns:
        return part.keys(rows) | {"figure": pa.repeat(strings([figure])[0], len(rows)), "cluster": clusters.at(rows)}

    for part in slices:
        if len(alone):
            groups = Groups(part.codes[alone])
            yield keys(part, alone[groups.first]) | groups.sums(own_moments)
        if len(clustered):
            groups = Groups((part.codes * len(clusters.values) + clusters.codes)[clustered])
            yield keys(part, clustered[groups.first]) | groups.sums(sums)
