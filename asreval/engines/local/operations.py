"""What a frame does, for one Arrow table."""

import zlib
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.engines.frames import SHOWN_KEYS, Join, Selection, Text
from asreval.inputs.roles import ColumnPath
from asreval.support.arrays import Array, in_order, offsets_of, one_chunk, strings, to_arrow, to_numpy
from asreval.support.values import as_text

_JOIN_TYPES = {"inner": "inner", "left": "left outer", "full": "full outer", "anti": "left anti"}


def constant(value: str | None, size: int) -> pa.Array:
    return pa.nulls(size, pa.string()) if value is None else pa.repeat(strings([value])[0], size)


def stacked(tables: Sequence[pa.Table]) -> pa.Table:
    """Their columns may differ in whether they allow nulls."""
    return pa.concat_tables(tables, promote_options="default")


def selected(table: pa.Table, selection: Selection) -> pa.Table:
    columns = [
        _text(table, wanted) if isinstance(wanted, Text) else _at(table, wanted) for wanted in selection.values()
    ]
    return pa.Table.from_arrays(columns, list(selection))


def _at(table: pa.Table, path: ColumnPath) -> pa.ChunkedArray:
    column = pc.struct_field(table[path[0]], list(path[1:])) if path[1:] else table[path[0]]
    kind = _without_views(column.type)
    return column if kind == column.type else column.cast(kind)


def _text(table: pa.Table, wanted: Text) -> pa.Array | pa.ChunkedArray:
    if wanted.path is None:
        return constant(wanted.default, table.num_rows)
    column = pa.chunked_array(map(as_text, _at(table, wanted.path).chunks), pa.string())
    if wanted.prefix:
        column = pc.binary_join_element_wise(strings([wanted.prefix])[0], column, strings([""])[0])
    is_given = pc.coalesce(pc.binary_length(column).cast(pa.bool_()), to_arrow(np.zeros(1, bool))[0])
    return (
        column
        if pc.all(is_given, min_count=0).as_py()
        else pc.if_else(is_given, column, constant(wanted.default, 1)[0])
    )


def _without_views(kind: pa.DataType) -> pa.DataType:
    """Arrow cannot filter string views, which Polars gives."""
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_without_views(field.type)) for field in kind])
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        item = kind.value_field.with_type(_without_views(kind.value_type))
        return pa.list_(item) if pa.types.is_list(kind) else pa.large_list(item)
    return {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}.get(kind, kind)


def joined(left: pa.Table, right: pa.Table, keys: Sequence[str], how: Join) -> pa.Table:
    # Arrow's join cannot carry lists, so it joins row numbers.
    sides = {"_left": left, "_right": right}
    ours, theirs = (
        table.select(keys).append_column(side, to_arrow(np.arange(len(table)))) for side, table in sides.items()
    )
    pairs = ours.join(theirs, list(keys), join_type=_JOIN_TYPES[how], use_threads=False)
    sides = {side: table.drop_columns(keys) for side, table in sides.items() if side in pairs.schema.names}
    pairs = in_order(pairs, *sides)
    columns = {name: table[name].take(pairs[side]) for side, table in sides.items() for name in table.schema.names}
    return pa.Table.from_arrays([*pairs.select(keys).columns, *columns.values()], [*keys, *columns])


def dealt(batch: pa.RecordBatch, keys: Sequence[str], buckets: int) -> list[pa.RecordBatch]:
    """The rows of each bucket. Equal keys fall into the same one, in any process."""
    columns = [batch[key].cast(pa.string()) for key in keys]
    texts = pc.binary_join_element_wise(*columns, strings([" "])[0], null_handling="replace").view(pa.binary())
    of_row = np.fromiter(map(zlib.crc32, texts.to_pylist()), np.int64, len(batch)) % buckets
    batch = batch.take(to_arrow(of_row.astype(np.min_scalar_type(buckets)).argsort(kind="stable")))
    return [batch[start:end] for start, end in pairwise(offsets_of(np.bincount(of_row, minlength=buckets)).tolist())]


def distinct(table: pa.Table) -> pa.Table:
    return table.group_by(table.schema.names, use_threads=False).aggregate([])


def top(table: pa.Table, keys: Sequence[str], by: str, limit: int) -> pa.Table:
    if len(table) <= limit:
        return table
    # Strings are slow to sort, so the rows that cannot be among the largest are first ruled out by `by` alone.
    groups = _group_numbers(table, keys)
    ranks = pc.rank(one_chunk(table[by]), "descending", tiebreaker="dense")
    places = groups * (len(table) + 1) + to_numpy(ranks, np.int64)
    ranked, sizes = np.sort(places), np.bincount(groups)
    last_places = ranked[sizes.cumsum() - sizes + np.minimum(sizes, limit) - 1]
    rows = (places <= last_places[groups]).nonzero()[0]
    ties = [name for name in table.schema.names if name not in (*keys, by)]
    table = table.take(to_arrow(rows)).append_column("_place", to_arrow(places[rows]))
    table = in_order(table, "_place", *ties).drop_columns("_place")
    groups = np.sort(groups[rows])
    return table.filter(to_arrow(np.arange(len(groups)) - groups.searchsorted(groups) < limit))


def _group_numbers(table: pa.Table, keys: Sequence[str]) -> Array:
    """From 0, with none left out."""
    numbers = np.zeros(len(table), np.int64)
    for key in keys:
        coded = one_chunk(table[key]).dictionary_encode(null_encoding="encode")
        both = numbers * len(coded.dictionary) + to_numpy(coded.indices, np.int32)
        numbers = to_numpy(to_arrow(both).dictionary_encode().indices, np.int32).astype(np.int64)
    return numbers


def first_bad_keys(keys: pa.Table) -> pa.Table:
    """Those that repeat or hold a null."""
    names, has_null = keys.schema.names, any(column.null_count for column in keys.columns)
    # One column mostly tells the rows apart, and that is quicker to see than to count every key.
    varying = [column for column in keys.columns if len(column) and not pc.all(pc.equal(column, column[0])).as_py()]
    if not has_null and len(varying) == 1 and len(varying[0].unique()) == len(keys):
        return keys[:0]
    counts = keys.group_by(names, use_threads=False).aggregate([([], "count_all")])
    is_bad = to_arrow(to_numpy(one_chunk(counts["count_all"]), np.int64) > 1)
    for name in names:
        is_bad = pc.or_(is_bad, counts[name].is_null())
    return in_order(counts.filter(is_bad).select(names), *names)[:SHOWN_KEYS]
