"""What an engine must be able to do. The pipeline is written once, against these."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, Self

import pyarrow as pa

from asreval.inputs.roles import ColumnPath
from asreval.support.storage import InputFile, Location

ROW_NUMBER = "_asreval_row"  # counts from 1 in a numbered file
SHOWN_KEYS = 5
WORKER_KILLED = "a Python worker was killed, most likely because memory ran out"
_UNMERGED_ROWS = 500_000
_MANY_ROWS = 20_000

BatchFunction = Callable[[pa.RecordBatch], Iterable[pa.Table]]
SplitFunction = Callable[[pa.RecordBatch], Iterable[tuple[str, pa.Table]]]
Join = Literal["inner", "left", "full", "anti"]


@dataclass(frozen=True)
class Text:
    """A column as a string that keys can be compared by. With no path, the constant `default`."""

    path: ColumnPath | None
    default: str | None = None  # for a null or empty value
    prefix: str = ""


Selection = Mapping[str, ColumnPath | Text]


@dataclass(frozen=True)
class Outputs:
    """The tables that a function gives: rows, which are kept as they are, and sums, which are added up."""

    rows: Mapping[str, pa.Schema]
    sums: Mapping[str, pa.Schema]


class Frame(Protocol):
    """Rows that may not fit in memory. A step may be worked out anew, in other processes, for each result."""

    @property
    def schema(self) -> pa.Schema: ...

    @property
    def names(self) -> list[str]: ...

    def count(self) -> int: ...

    def select(self, selection: Selection) -> Self: ...

    def where(self, name: str, value: str) -> Self: ...

    def union(self, others: Sequence[Self]) -> Self:
        """By name; a column that one frame lacks is null there."""

    def join(self, other: Self, keys: Sequence[str], how: Join) -> Self:
        """The frames share no column but the keys. A null matches nothing. "anti" gives our rows with no match."""

    def together(self, keys: Sequence[str]) -> Self:
        """The next step, `map` or `Engine.split`, gets batches of whole groups, each with its rows side by side.

        The keys are string columns, and null is a value like any other.
        """

    def map(self, function: BatchFunction, schema: pa.Schema) -> Self: ...

    def summed(self) -> Self:
        """One row for each set of values of the string columns, with the other columns added up."""

    def distinct(self) -> Self: ...

    def counted(self, key: str) -> dict[str, int]: ...

    def top(self, keys: Sequence[str], by: str, limit: int) -> Self:
        """The rows of each group that are largest in `by`. The other columns break ties."""

    def bad_keys(self, keys: Sequence[str]) -> list[dict[str, Any]]:
        """The first few keys that repeat or hold a null."""

    def head(self, limit: int) -> pa.Table: ...

    def collect(self) -> pa.Table: ...


class Engine(Protocol):
    name: str

    def locate(self, uri: str) -> Location: ...

    def read_parquet(self, files: Sequence[InputFile], schema: pa.Schema, numbered: bool) -> Any:
        """A frame of these columns, with the partition columns last. The files agree in their types."""

    def read_stored(self, files: Sequence[Location], schema: pa.Schema) -> Any:
        """A frame of these columns of a table that a run wrote. Those that a file lacks are null."""

    def read_table(self, name: str) -> Any:
        """A Spark DataFrame, from the session's catalog."""

    def from_table(self, table: pa.Table) -> Any: ...

    def split(self, frame: Any, function: SplitFunction, outputs: Outputs, folder: Location | None) -> dict[str, Frame]:
        """Apply the function once. Tables of rows are written to `folder/<table>`; the others are summed."""

    def release(self) -> None:
        """Free what `split` keeps for its frames."""


def keep(*names: str) -> dict[str, ColumnPath | Text]:
    return {name: (name,) for name in names}


def string_columns(schema: pa.Schema) -> list[str]:
    return [column.name for column in schema if column.type == pa.string()]


def empty_table(schema: pa.Schema) -> pa.Table:
    """`schema.empty_table()` would import pandas."""
    return pa.Table.from_arrays([pa.nulls(0, field.type) for field in schema], schema=schema)


def stored_files(locations: Sequence[Location]) -> list[InputFile]:
    """With no partition columns, and no size, which only Spark's own reader asks for."""
    return [InputFile(location, 0, location.parent.path) for location in locations]


def summed(tables: Sequence[pa.Table]) -> pa.Table:
    table = pa.concat_tables(tables)
    schema, keys = table.schema, string_columns(table.schema)
    sums = [name for name in schema.names if name not in keys]
    if len(table) > _MANY_ROWS:  # Arrow groups codes faster than strings
        columns = [table[name].dictionary_encode() if name in keys else table[name] for name in schema.names]
        table = pa.Table.from_arrays(columns, schema.names)
    result = table.group_by(keys, use_threads=False).aggregate([(name, "sum") for name in sums])
    return result.rename_columns({f"{name}_sum": name for name in sums}).select(schema.names).cast(schema)


def with_sums_merged(
    function: SplitFunction, batches: Iterable[pa.RecordBatch], outputs: Outputs
) -> Iterator[tuple[str, pa.Table]]:
    """What one worker gives for its batches: rows as they come, and sums merged, in bounded memory."""
    pending: dict[str, list[pa.Table]] = {name: [] for name in outputs.sums}
    sizes = dict.fromkeys(pending, 0)
    for batch in batches:
        for name, table in function(batch):
            if name not in pending:
                yield name, table
                continue
            pending[name].append(table)
            sizes[name] += table.num_rows + 500  # a table's own overhead
            if sizes[name] > _UNMERGED_ROWS:
                yield name, summed(pending[name])
                pending[name], sizes[name] = [], 0
    yield from ((name, summed(tables)) for name, tables in pending.items() if tables)
