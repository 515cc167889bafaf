"""The words in which metrics declare their columns."""

from collections.abc import Mapping

import pyarrow as pa

from asreval.support.arrays import Array

TEXT, COUNT, RATE = pa.string(), pa.int64(), pa.float64()
KEY = ("dataset", "system", "utt_id")
RECORDING_KEY = ("dataset", "system", "recording")
SLICE_KEY = ("system", "slice", "value")

Columns = dict[str, pa.Array | Array]
Sums = Mapping[str, Array]


def columns(kind: pa.DataType, *names: str) -> list[pa.Field]:
    return [pa.field(name, kind) for name in names]


def sums_schema(keys: tuple[str, ...], sums: tuple[str, ...]) -> pa.Schema:
    """In a table of sums, the string columns are keys and the others add."""
    return pa.schema([*columns(TEXT, *keys), *columns(COUNT, *sums)])


# What a row is found and grouped by, in every table that is compared between systems.
GROUPING = [*columns(TEXT, *KEY, "lang", "cluster"), pa.field("slices", pa.map_(TEXT, TEXT))]
