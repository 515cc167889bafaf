"""Stored tables as Arrow datasets, read one row group at a time so that memory does not grow with the run."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds

from asreval.support.arrays import strings
from asreval.support.errors import AsrevalError
from asreval.tables.schemas import SCHEMAS
from asreval.tables.store import Run

Columns = Sequence[str] | Mapping[str, pc.Expression]

EVERY_ROW = pc.scalar(True)
_MOST_THREADS = 4  # each holds a row group


def is_one_of(column: str, values: Sequence[str]) -> pc.Expression:
    return pc.field(column).isin(strings(values))


class Scan:
    """One table of a run. Columns that an earlier version did not write are null."""

    def __init__(self, run: Run, table: str = "utterances") -> None:
        self._name, self._schema = f"the table {table!r} of the run {run.run_id!r}", SCHEMAS[table]
        with self._reading():
            files = ds.dataset([file.path for file in run.files(table)], self._schema, "parquet", run.out.filesystem)
            self.groups = [group for file in files.get_fragments() for group in file.split_by_row_group()]

    def read(self, group: ds.Fragment, columns: Columns, where: pc.Expression) -> pa.Table:
        with self._reading():
            return ds.Scanner.from_fragment(group, schema=self._schema, columns=columns, filter=where).to_table()

    def gather(
        self, columns: Columns, where: pc.Expression, reduce: Callable[[pa.Table], pa.Table] = lambda table: table
    ) -> pa.Table:
        """What `reduce` keeps of each row group's selected rows, in the table's order."""
        return self._gather(self.groups, columns, where, reduce)

    def look_up(self, where: pc.Expression) -> pa.Table:
        """A few whole rows. Their text is decoded only in the row groups that hold one."""
        holding = [group for group in self.groups if len(self.read(group, [], where))]
        return self._gather(holding, self._schema.names, where, lambda table: table)

    def _gather(
        self, groups: list[ds.Fragment], columns: Columns, where: pc.Expression, reduce: Callable[[pa.Table], pa.Table]
    ) -> pa.Table:
        if not groups:
            return reduce(ds.dataset(self._schema.empty_table()).to_table(columns))
        with ThreadPoolExecutor(min(pa.cpu_count(), _MOST_THREADS)) as pool:
            return pa.concat_tables(pool.map(lambda group: reduce(self.read(group, columns, where)), groups))

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError) as error:
            raise AsrevalError(f"{self._name} cannot be read: {error}") from None
