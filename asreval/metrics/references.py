"""Whether systems and runs were scored on the same references, from a digest that no order of rows can change."""

import hashlib
import zlib
from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.metrics import tallies
from asreval.metrics.columns import sums_schema
from asreval.metrics.metric import Measured, Metric
from asreval.metrics.scored import Scored
from asreval.support.arrays import strings

_TABLES = {"references": sums_schema(("system", "dataset"), ("rows", "digest"))}


class References(Metric):
    sum_tables = _TABLES

    def measure(self, scored: Scored) -> Measured:
        key = scored.labels.key
        identity = [key["utt_id"], scored.texts["ref"], *([scored.timed.texts["ref_times"]] if scored.timed else [])]
        rows = pc.binary_join_element_wise(*identity, strings(["\0"])[0], null_handling="replace")
        digests = np.fromiter(map(zlib.crc32, rows.view(pa.binary()).to_pylist()), np.uint64, len(rows))
        # A CRC is linear, so it is mixed before it is summed.
        digests = (digests * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(36)
        sums = {"rows": np.ones(len(rows), bool), "digest": digests.astype(np.int64)}
        return Measured(tables=[("references", tallies.by_keys(scored.labels.test_set, sums))])


def fingerprints(references: pa.Table) -> dict[str, str]:
    """A digest of each dataset's references."""
    return {
        dataset: hashlib.sha256(repr(sorted(set(found.values()))).encode()).hexdigest()[:16]
        for dataset, found in sorted(_by_dataset(references).items())
    }


def have_same_references(references: pa.Table) -> bool:
    """Whether every system was scored on the same ones."""
    systems, datasets = set(references["system"].to_pylist()), _by_dataset(references).values()
    return all(len(found) == len(systems) and len(set(found.values())) == 1 for found in datasets)


def _by_dataset(references: pa.Table) -> dict[str, dict[str, tuple[int, int]]]:
    digests: defaultdict[str, dict[str, tuple[int, int]]] = defaultdict(dict)
    for row in references.to_pylist():
        digests[row["dataset"] or ""][row["system"]] = (row["rows"], row["digest"])
    return digests
