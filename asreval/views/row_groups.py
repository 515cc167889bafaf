"""The `utterances` table piece by piece, so that a view reads little of it and holds less."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from asreval.support import parquet
from asreval.support.storage import Location
from asreval.tables.store import Run

_BATCH_BYTES = 4 << 20
_MOST_BATCH_ROWS = 65_536
_MOST_THREADS = 8

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class RowGroup:
    file: Location
    index: int
    start: int  # the place of its first row in the whole table
    metadata: pq.RowGroupMetaData

    def size(self, names: Sequence[str]) -> int:
        """The bytes that reading these columns would decode."""
        chunks = map(self.metadata.column, range(self.metadata.num_columns))
        return sum(c.total_uncompressed_size for c in chunks if c.path_in_schema.partition(".")[0] in names)

    def batches(self, names: Sequence[str]) -> Iterator[tuple[int, pa.RecordBatch]]:
        """Each with the place of its first row."""
        rows = min(_MOST_BATCH_ROWS, 1 + _BATCH_BYTES * self.metadata.num_rows // (self.size(names) + 1))
        start = self.start
        with parquet.opened(self.file) as file:
            for batch in file.iter_batches(rows, [self.index], list(names), use_threads=False):
                yield start, batch
                start += len(batch)

    def rows(self, places: Sequence[int], names: Sequence[str]) -> dict[int, dict[str, Any]]:
        found: dict[int, dict[str, Any]] = {}
        for start, batch in self.batches(names):
            if inside := [place for place in places if start <= place < start + len(batch)]:
                rows = batch.take([place - start for place in inside]).to_pylist()
                found |= zip(inside, rows, strict=True)
            if len(found) == len(places):
                break
        return found


def row_groups(run: Run) -> list[RowGroup]:
    def footer(location: Location) -> pq.FileMetaData:
        with parquet.opened(location) as file:
            return file.metadata

    files, groups, start = run.files("utterances"), [], 0
    for location, metadata in zip(files, in_parallel(footer, files), strict=True):
        for index in range(metadata.num_row_groups):
            groups.append(RowGroup(location, index, start, metadata.row_group(index)))
            start += metadata.row_group(index).num_rows
    return groups


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    with ThreadPoolExecutor(min(pa.cpu_count(), _MOST_THREADS)) as pool:
        return list(pool.map(work, items))
