"""Data that a Python program already holds, as an Arrow table."""

import sys
from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from asreval.support.errors import UsageError


def as_table(data: Any) -> pa.Table:
    """From a pandas frame, a list of dicts, a Hugging Face dataset, or whatever Arrow takes for a table."""
    pandas, datasets = sys.modules.get("pandas"), sys.modules.get("datasets")
    try:
        if pandas and isinstance(data, pandas.DataFrame):
            data = data.reset_index(drop=not any(data.index.names) or bool(set(data.index.names) & set(data.columns)))
            return pa.Table.from_arrays([_column(values) for _, values in data.items()], list(map(str, data.columns)))
        if datasets and isinstance(data, datasets.Dataset):
            return data.with_format("arrow")[:]  # which heeds a filter or a shuffle, and decodes no audio
        if isinstance(data, list) and all(isinstance(row, Mapping) for row in data):
            names = dict.fromkeys(name for row in data for name in row)
            return pa.Table.from_arrays(
                [_column([row.get(name) for row in data]) for name in names], list(map(str, names))
            )
        return pa.table(data)
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise UsageError(
            "expected a path, a list of dicts, a pandas frame, an Arrow table, a Hugging Face dataset or "
            f"a Spark DataFrame: {error}"
        ) from None


def _column(values: Any) -> pa.Array:
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, UnicodeError, OverflowError):
        pass
    # Mixed types, such as a transcript that pandas took for a number.
    texts = [
        None if str(value) in ("None", "nan", "<NA>", "NaT") and not isinstance(value, str) else str(value)
        for value in values
    ]
    return pa.array([text and text.encode(errors="surrogatepass") for text in texts], pa.binary())
