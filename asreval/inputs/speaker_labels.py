"""Labels such as A or SPEAKER_00, which tell speakers apart within a recording and name nobody."""

import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.metrics.rows import Rows
from asreval.support.arrays import strings, to_arrow
from asreval.support.values import is_true

LABEL_COUNTS = pa.schema([("dataset", pa.string()), ("cluster", pa.string()), ("recordings", pa.int64())])


@cache
def _pattern() -> str:
    words = tomllib.loads(files(__package__).joinpath("speaker_labels.toml").read_text("utf-8"))
    prefix, role = ("|".join(words[kind]) for kind in ("prefixes", "roles"))
    return rf"(?i)^((({prefix}|{role})[ _:#-]?)?(\d{{1,3}}|[a-z])|[a-z][_-]?\d{{1,2}}|{prefix}|{role})$"


def count_nameless(batch: pa.RecordBatch) -> Iterator[pa.Table]:
    """From distinct speakers of recordings, a count of one for each whose label may name nobody."""
    rows = Rows(batch)
    columns = [rows.label("dataset"), rows.label("cluster"), to_arrow(np.ones(rows.size, np.int64))]
    yield pa.Table.from_arrays(columns, schema=LABEL_COUNTS).filter(_is_nameless(rows))


def within_recordings(rows: Rows, datasets: pa.Array, chosen: list[str]) -> pa.Array:
    """The clusters, in which a nameless speaker of the chosen datasets is another in each recording."""
    clusters = rows.label("cluster")
    apart = pc.binary_join_element_wise(rows.label("recording"), clusters, strings(["/"])[0])
    return pc.if_else(
        pc.and_(pc.is_in(datasets, strings(chosen)), _is_nameless(rows)), pc.coalesce(apart, clusters), clusters
    )


def _is_nameless(rows: Rows) -> pa.Array:
    labels = rows.label("cluster").dictionary_encode()
    return to_arrow(is_true(pc.match_substring_regex(labels.dictionary, _pattern()).take(labels.indices)))
