"""Give hypotheses the ids of their references, where the formats make that more than a plain join."""

import pyarrow as pa


def fit_to_reference(ref: pa.Table, hyp: pa.Table) -> pa.Table:
    return hyp
