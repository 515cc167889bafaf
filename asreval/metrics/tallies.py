"""A batch's share of each table of sums."""

import zlib
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.align.scorer import Compared
from asreval.metrics.keywords import Occurrences
from asreval.metrics.moments import moments
from asreval.metrics.slicing import Coded, Groups, Slice
from asreval.support.arrays import Array, is_valid, null_unless, strings, to_arrow, value_counts

Columns = dict[str, pa.Array | Array]
_OPS = strings(["substitution", "deletion", "insertion"])


def totals(slices: Sequence[Slice], counts: Mapping[str, Array]) -> Iterator[Columns]:
    for part in slices:
        groups = Groups(part.codes)
        yield part.keys(groups.first) | groups.sums(counts)


def uncertainty(slices: Sequence[Slice], cluster: pa.Array, numerator: Array, denominator: Array) -> Iterator[Columns]:
    """A row without a cluster is a unit by itself; the others wait for the rest of their cluster."""
    in_cluster = is_valid(cluster)
    alone, clustered = (~in_cluster).nonzero()[0], in_cluster.nonzero()[0]
    clusters = Coded.of(cluster)
    own_moments = moments(numerator[alone], denominator[alone])
    sums = {"x": numerator[clustered], "y": denominator[clustered]}
    for part in slices:
        if len(alone):
            groups = Groups(part.codes[alone])
            yield part.keys(alone[groups.first]) | groups.sums(own_moments)
        if len(clustered):
            groups = Groups((part.codes * len(clusters.values) + clusters.codes)[clustered])
            rows = clustered[groups.first]
            yield part.keys(rows) | {"cluster": clusters.at(rows)} | groups.sums(sums)


def histogram(slices: Sequence[Slice], rows: Array, errors: Array) -> Iterator[Columns]:
    if not len(rows):
        return
    lowest = errors.min()
    width = errors.max() - lowest + 1
    for part in slices:
        _, first, codes = np.unique(part.codes, return_index=True, return_inverse=True)
        keys, counts = np.unique(codes[rows] * width + (errors - lowest), return_counts=True)
        error_ms = to_arrow(keys % width + lowest).cast(pa.string())
        yield part.keys(first[keys // width]) | {"error_ms": error_ms, "count": counts}


def confusions(compared: Compared, system: Coded) -> Columns:
    alignment, gaps = compared.alignment, compared.alignment.gaps
    said, heard = alignment.substituted
    deleted, inserted = alignment.ref[alignment.deleted], alignment.hyp[alignment.inserted]
    size = len(compared.lexicon.tokens.words)
    pairs = np.concatenate(
        [alignment.ref[said] * np.int64(size) + alignment.hyp[heard], deleted * np.int64(size), inserted]
    )
    systems = system.codes[gaps.row]
    systems = np.concatenate([systems.repeat(sizes) for sizes in (gaps.substitutions, gaps.deletions, gaps.insertions)])
    keys, counts = value_counts(systems * size**2 + pairs)
    ref, hyp = keys // size % size, keys % size

    def texts(tokens: Array) -> pa.Array:
        return null_unless(tokens > 0, compared.lexicon.tokens.texts(tokens))

    return {
        "system": system.values.take(to_arrow(keys // size**2)),
        "op": _OPS.take(to_arrow((hyp == 0) + 2 * (ref == 0))),
        "ref_token": texts(ref),
        "hyp_token": texts(hyp),
        "count": counts,
    }


def keywords(found: Occurrences, system: Coded) -> Columns:
    terms = Coded.of(found.keyword)
    groups = Groups(system.codes[found.row] * len(terms.values) + terms.codes)
    return {"system": system.at(found.row[groups.first]), "keyword": terms.at(groups.first)} | groups.sums(found.counts)


def references(system: Coded, dataset: pa.Array, identity: Sequence[pa.Array], counts: Mapping[str, Array]) -> Columns:
    """Per dataset, a digest of the references that no order of rows can change."""
    rows = pc.binary_join_element_wise(*identity, strings(["\0"])[0], null_handling="replace")
    digests = np.fromiter(map(zlib.crc32, rows.view(pa.binary()).to_pylist()), np.uint64, len(rows))
    # A CRC is linear, so it is mixed before it is summed.
    digests = (digests * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(36)
    datasets = Coded.of(dataset)
    groups = Groups(system.codes * len(datasets.values) + datasets.codes)
    sums = groups.sums({"digest": digests.astype(np.int64), **counts})
    return {"system": system.at(groups.first), "dataset": datasets.at(groups.first), "rows": groups.sizes} | sums
