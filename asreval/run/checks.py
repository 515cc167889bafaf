"""Reasons to fail a run whose numbers would mislead."""

import hashlib
from collections import defaultdict

import pyarrow as pa

from asreval.support.errors import AsrevalError

# The shares of a dataset's timed rows that must look wrong. Fewer are a recognizer's own mistakes.
_WRONG_UNIT_SHARE = 0.05
_WRONG_CLOCK_SHARE = 0.25
_NAMES = {"ref": "reference", "hyp": "hypothesis"}


def check_clocks(references: pa.Table) -> None:
    for row in references.sort_by("system").to_pylist():
        checked = row["checked_rows"]
        if not checked:
            continue
        where = f"system {row['system']!r}" + (f", dataset {row['dataset']!r}" if row["dataset"] else "")
        wrong = [side for side in _NAMES if row[f"{side}_unit_rows"] >= _WRONG_UNIT_SHARE * checked]
        if wrong:
            raise AsrevalError(
                f"{where}: the {' and '.join(_NAMES[side] for side in wrong)} word times look like milliseconds, "
                f"not seconds, in {row[f'{wrong[0]}_unit_rows']} of {checked} rows. Give the unit with "
                f"{' '.join(f'--{side}-time-unit ms' for side in wrong)}, or use --ignore-times"
            )
        for later, earlier in (("ref", "hyp"), ("hyp", "ref")):
            if row[f"{later}_later_rows"] >= _WRONG_CLOCK_SHARE * checked:
                raise AsrevalError(
                    f"{where}: the word times are on different clocks in {row[f'{later}_later_rows']} of {checked} "
                    f"rows. The {_NAMES[later]} seems to count from the recording's start and the {_NAMES[earlier]} "
                    f"from the utterance's. Name the column with each utterance's start in --{earlier}-offset COLUMN, "
                    "or use --ignore-times"
                )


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
