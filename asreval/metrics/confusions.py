"""How often each token was substituted by each other, deleted or inserted."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from asreval.metrics.columns import sums_schema
from asreval.metrics.metric import Gathered, Largest, Measured, Metric, Report
from asreval.metrics.scored import Scored
from asreval.support.arrays import Array, in_order, null_unless, strings, to_arrow, value_counts

_OPS = strings(["substitution", "deletion", "insertion"])
_TABLES = {"confusions": sums_schema(("system", "op", "ref_token", "hyp_token"), ("count",))}


class Confusions(Metric):
    report_tables = sum_tables = _TABLES

    @property
    def largest(self) -> Mapping[str, Largest]:
        limit = self.plan.max_confusions
        return {"confusions": Largest(("system", "op"), "count", limit)} if limit else {}

    def measure(self, scored: Scored) -> Measured:
        alignment, tokens, system = scored.compared.alignment, scored.compared.lexicon.tokens, scored.labels.system
        gaps, (said, heard) = alignment.gaps, alignment.substituted
        deleted, inserted = alignment.ref[alignment.deleted], alignment.hyp[alignment.inserted]
        # Each error becomes one number, from its system and its two tokens. No token has the id 0.
        size = np.int64(len(tokens.words))
        pairs = np.concatenate([alignment.ref[said] * size + alignment.hyp[heard], deleted * size, inserted])
        of_gaps = system.codes[gaps.row]
        systems = np.concatenate([of_gaps.repeat(n) for n in (gaps.substitutions, gaps.deletions, gaps.insertions)])
        keys, counts = value_counts(systems * size**2 + pairs)
        ref, hyp = keys // size % size, keys % size

        def texts(ids: Array) -> pa.Array:
            return null_unless(ids > 0, tokens.texts(ids))

        found = {
            "system": system.values.take(to_arrow(keys // size**2)),
            "op": _OPS.take(to_arrow((hyp == 0) + 2 * (ref == 0))),
            "ref_token": texts(ref),
            "hyp_token": texts(hyp),
            "count": counts,
        }
        return Measured(tables=[("confusions", found)])

    def report(self, gathered: Gathered) -> Report:
        ordered = in_order(gathered.tables["confusions"], "system", "-count", "op", "ref_token", "hyp_token")
        return Report(tables={"confusions": ordered})
