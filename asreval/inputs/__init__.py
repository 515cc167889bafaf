"""Input files as Arrow tables. Each format's reader, and its library, is imported on first use."""

import pyarrow as pa

from asreval.inputs.readers.detection import detect
from asreval.inputs.readers.reading import FORMATS, read

__all__ = ["FORMATS", "detect", "match_sides", "read"]


def match_sides(ref: pa.Table, hyp: pa.Table) -> tuple[pa.Table, pa.Table]:
    """The two sides, ready to be joined on their ids. Only the hypothesis ever changes."""
    from asreval.inputs.matching.ids import fit_to_reference

    return ref, fit_to_reference(ref, hyp)
