"""Reasons to fail a run whose figures would flatter a system."""

import pyarrow as pa

from asreval.engines.frames import Frame, keep
from asreval.metrics.slicing import is_overall
from asreval.run.manifest import Manifest
from asreval.support.arrays import to_arrow
from asreval.support.errors import AsrevalError


def check_rows(manifest: Manifest, totals: pa.Table, rejects: Frame, max_rejects: float) -> None:
    """The limit on rejects holds for each system, or one could lose its worst rows among the others' good ones."""
    systems = totals.filter(to_arrow(is_overall(totals))).sort_by("system").to_pylist()
    if not systems:
        raise AsrevalError("the input has no rows")
    for row in systems:
        system, rejected, scored = row["system"], row["rejected"] or 0, row["utterances"] or 0
        if (row["unmatched"] or 0) == manifest.hypotheses.get(system):
            raise AsrevalError(
                f"system {system!r} has no id in common with the references. Reference ids: "
                f"{manifest.example_ids('ref')}. Hypothesis ids: {manifest.example_ids('hyp')}"
            )
        if rejected > max_rejects * (rejected + scored) or not scored:
            whose = f" for the system {system!r}" * (len(systems) > 1)
            raise AsrevalError(
                f"{manifest.name}: {rejected} of {rejected + scored} references cannot be scored{whose} "
                f"({_examples(rejects.where('system', system))}). "
                f"The limit is a share of {max_rejects:g}; --max-rejects moves it"
            )


def _examples(rejects: Frame) -> str:
    rows = rejects.select(keep("reason", "utt_id")).top(["reason"], "utt_id", 2).collect().to_pylist()
    return "; ".join(f"{row['utt_id']!r}: {row['reason']}" for row in rows if row["reason"].startswith("ref"))
