"""A frame whose rows stream through this machine. A step that needs rows side by side deals large ones to disk."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, Self

import pyarrow as pa
import pyarrow.compute as pc

from asreval.engines.frames import (
    SHOWN_KEYS,
    BatchFunction,
    Join,
    Selection,
    Text,
    empty_table,
    keep,
    string_columns,
    summed,
)
from asreval.engines.groups import whole_groups
from asreval.engines.local import operations, spill
from asreval.engines.local.parts import Parts, slices, table_parts, whole_part
from asreval.engines.local.spill import Buckets, bucket_count, kept, spooled
from asreval.support import parquet
from asreval.support.arrays import in_order, strings

_KEY_BYTES = 64  # of a row's keys, about
_BROADCAST_BYTES = 2_000_000


class LocalFrame:
    def __init__(self, rows: pa.Table | Parts, is_grouped: bool = False) -> None:
        self.parts = rows if isinstance(rows, Parts) else table_parts(rows)
        self._is_grouped = is_grouped

    @classmethod
    def of_stream(cls, tables: Iterable[pa.Table]) -> Self:
        """From a reader's pieces, which are read once and may differ in their columns."""
        from asreval.inputs.readers.stacking import common_schema, conformed

        schemas = []

        def noted(table: pa.Table) -> pa.Table:
            schemas.append(table.schema)
            return table

        members, schema = spooled(map(noted, tables)), common_schema(schemas)
        return cls(Parts(schema, members).through(partial(_conformed, conformed, schema), schema, needs=list))

    @property
    def schema(self) -> pa.Schema:
        return self.parts.schema

    @property
    def names(self) -> list[str]:
        return self.schema.names

    def count(self) -> int:
        known = self.parts.rows
        return sum(map(len, self.select(keep(self.names[0])).parts.tables())) if known is None else known

    def numbered(self) -> Self:
        return type(self)(self.parts.numbered())

    def select(self, selection: Selection) -> Self:
        def step(table: pa.Table, names: Sequence[str]) -> list[pa.Table]:
            return [operations.selected(table, {name: selection[name] for name in names})]

        def needs(names: Sequence[str]) -> list[str]:
            paths = (
                wanted.path if isinstance(wanted, Text) else wanted for wanted in map(selection.__getitem__, names)
            )
            return [path[0] for path in paths if path]

        schema = operations.selected(empty_table(self.schema), selection).schema
        return type(self)(self.parts.through(step, schema, needs))

    def where(self, name: str, value: str) -> Self:
        return self._each(lambda table: table.filter(pc.equal(table[name], strings([value])[0])))

    def union(self, others: Sequence[Self]) -> Self:
        schema = pa.unify_schemas([frame.schema for frame in (self, *others)])
        step = partial(_conformed, parquet.conformed, schema)
        each = [frame.parts.through(step, schema, needs=list) for frame in (self, *others)]
        return type(self)(Parts(schema, [part for parts in each for part in parts.members]))

    def join(self, other: Self, keys: Sequence[str], how: Join) -> Self:
        join = partial(operations.joined, keys=keys, how=how)
        if how != "full" and other.parts.size < _BROADCAST_BYTES and self.parts.size > spill.HELD_BYTES:
            return self._each(partial(join, right=other.collect()))
        return type(self)(_by_keys(join, [self.parts, other.parts], keys, self.parts.size + other.parts.size))

    def together(self, keys: Sequence[str]) -> Self:
        ordered = _by_keys(lambda table: in_order(table, *keys), [self.parts], keys, self.parts.size)
        if isinstance(ordered, pa.Table):
            batches = whole_groups((batch for rows in slices(ordered) for batch in rows.to_batches()), keys)
            members = [whole_part(partial(pa.Table.from_batches, [batch]), batch.nbytes) for batch in batches]
            ordered = Parts(self.schema, members)
        return type(self)(ordered, is_grouped=True)

    def map(self, function: BatchFunction, schema: pa.Schema) -> Self:
        def step(table: pa.Table, names: Sequence[str]) -> Iterator[pa.Table]:
            return (made for batch in table.combine_chunks().to_batches() for made in function(batch))

        mapped = self.parts.through(step, schema)
        return type(self)(kept(mapped) if self._is_grouped else mapped)

    def summed(self) -> Self:
        return self._reduced(string_columns(self.schema), lambda table: summed([table]))

    def distinct(self) -> Self:
        return self._reduced(self.names, operations.distinct)

    def top(self, keys: Sequence[str], by: str, limit: int) -> Self:
        return self._reduced(keys, partial(operations.top, keys=keys, by=by, limit=limit))

    def counted(self, key: str) -> dict[str, int]:
        counts: Counter[str] = Counter()
        for batch in self.select(keep(key)).parts.batches():
            counts.update({entry["values"]: entry["counts"] for entry in batch[key].value_counts().to_pylist()})
        return dict(counts)

    def bad_keys(self, keys: Sequence[str]) -> list[dict[str, Any]]:
        parts = self.select(keep(*keys)).parts
        size = sum(part.size if part.rows is None else part.rows * _KEY_BYTES for part in parts.members)
        bad = _by_keys(operations.first_bad_keys, [parts], keys, size)
        return in_order(bad if isinstance(bad, pa.Table) else kept(bad).collect(), *keys)[:SHOWN_KEYS].to_pylist()

    def head(self, limit: int) -> pa.Table:
        rows = empty_table(self.schema)
        for table in self.parts.tables():
            if len(rows := operations.stacked([rows, table])) >= limit:
                break
        return rows[:limit]

    def collect(self) -> pa.Table:
        return self.parts.collect()

    def _each(self, operation: Callable[[pa.Table], pa.Table]) -> Self:
        schema = operation(empty_table(self.schema)).schema
        return type(self)(self.parts.through(lambda table, names: [operation(table)], schema))

    def _reduced(self, keys: Sequence[str], reduce: Callable[[pa.Table], pa.Table]) -> Self:
        """`reduce` may also be applied to any of the rows beforehand, which leaves fewer to deal out."""
        parts = kept(self._each(reduce).parts) if self.parts.size > spill.HELD_BYTES else self.parts
        return type(self)(_by_keys(reduce, [parts], keys, parts.size))


def _conformed(
    conform: Callable[[pa.Table, pa.Schema], pa.Table], schema: pa.Schema, table: pa.Table, names: Sequence[str]
) -> list[pa.Table]:
    return [conform(table, pa.schema(map(schema.field, names)))]


def _by_keys(
    operation: Callable[..., pa.Table], sides: Sequence[Parts], keys: Sequence[str], size: int
) -> pa.Table | Parts:
    """Apply an operation that needs all of a key's rows, from each side: at once if `size` is small, or by bucket."""
    if size <= spill.HELD_BYTES:
        return operation(*(side.collect() for side in sides))
    count = bucket_count(size)
    dealt = [Buckets(side, keys, count) for side in sides]

    def load(bucket: int) -> pa.Table:
        return operation(*(buckets.read(bucket) for buckets in dealt))

    schema, each = operation(*(empty_table(side.schema) for side in sides)).schema, sum(b.bucket_size for b in dealt)
    return Parts(schema, [whole_part(partial(load, bucket), each) for bucket in range(count)])
