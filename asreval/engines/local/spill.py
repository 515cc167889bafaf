"""Temporary files, for rows that are too many to hold."""

import os
import weakref
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import pyarrow as pa

from asreval.engines.frames import empty_table
from asreval.engines.local.operations import dealt, stacked
from asreval.engines.local.parts import Part, Parts, loaded_part, table_parts
from asreval.engines.local.workers import in_workers
from asreval.support.errors import AsrevalError

HELD_BYTES = 64_000_000  # more than this is kept on disk
_BUCKET_BYTES = 24_000_000
_MOST_BUCKETS = 512  # each is gathered from every file


@dataclass(frozen=True)
class SpilledFile:
    path: str
    size: int  # in memory
    rows: int


class Spill:
    """A folder that lasts as long as this object. Forked workers may write to it."""

    def __init__(self) -> None:
        import tempfile

        self._folder = tempfile.mkdtemp(prefix="asreval-")
        weakref.finalize(self, _remove, self._folder, os.getpid())

    def write(self, batches: Sequence[pa.RecordBatch]) -> SpilledFile:
        path = os.path.join(self._folder, os.urandom(8).hex())
        options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
        try:
            with pa.OSFile(path, "wb") as file, pa.ipc.new_file(file, batches[0].schema, options=options) as writer:
                for batch in batches:
                    writer.write_batch(batch)
        except OSError as error:
            raise AsrevalError(f"cannot write to {self._folder}; TMPDIR can name another place: {error}") from None
        return SpilledFile(path, sum(batch.nbytes for batch in batches), sum(map(len, batches)))

    def read(self, file: SpilledFile, index: int | None = None) -> pa.Table:
        """One of its batches, or all."""
        with pa.OSFile(file.path) as source:
            reader = pa.ipc.open_file(source, options=pa.ipc.IpcReadOptions(use_threads=False))
            return reader.read_all() if index is None else pa.Table.from_batches([reader.get_batch(index)])


def _remove(folder: str, owner: int) -> None:
    import shutil

    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)


class Store:
    """Where tables are kept that come to about `size` bytes: in memory if they are small, and else on disk."""

    def __init__(self, size: int) -> None:
        self._spill = Spill() if size > HELD_BYTES else None

    def put(self, table: pa.Table) -> pa.Table | SpilledFile:
        """A receipt for a table that has rows. A worker can send it back."""
        if self._spill:
            return self._spill.write(table.combine_chunks().to_batches())
        # A slice is pickled with the whole of the array that it was cut from; a copy is not.
        return pa.Table.from_arrays([pa.concat_arrays(column.chunks) for column in table.columns], schema=table.schema)

    def parts(self, receipt: pa.Table | SpilledFile) -> Sequence[Part]:
        if self._spill:
            return [loaded_part(partial(self._spill.read, receipt), receipt.size, receipt.rows)]
        return table_parts(receipt).members


def spooled(tables: Iterable[pa.Table]) -> list[Part]:
    """Tables that can be read only once, or only by this process. The first are held, and the rest go to disk."""
    members: list[Part] = []
    size, disk = 0, None
    for table in filter(len, tables):
        if (size := size + table.nbytes) > HELD_BYTES:
            disk = disk or Store(size)
        members += disk.parts(disk.put(table)) if disk else table_parts(table).members
    return members


def fetched(parts: Parts) -> Parts:
    """The same rows, where forked workers can read them."""
    return Parts(parts.schema, spooled(parts.tables())) if any(part.is_remote for part in parts.members) else parts


def kept(parts: Parts) -> Parts:
    """The same rows, worked out once."""
    store = Store(parts.size)
    results = in_workers(
        fetched(parts), lambda batches: [store.put(pa.Table.from_batches([batch])) for batch in batches]
    )
    return Parts(parts.schema, [part for receipts in results for receipt in receipts for part in store.parts(receipt)])


def bucket_count(size: int) -> int:
    return min(size // _BUCKET_BYTES + 1, _MOST_BUCKETS)


class Buckets:
    """Rows dealt out on disk by the hash of their keys, so that equal keys meet in a table that fits in memory."""

    def __init__(self, parts: Parts, keys: Sequence[str], count: int) -> None:
        self._schema, self._spill = parts.schema, Spill()
        results = in_workers(
            fetched(parts), lambda batches: [self._spill.write(dealt(batch, keys, count)) for batch in batches]
        )
        self._files = [file for files in results for file in files]
        self.bucket_size = sum(file.size for file in self._files) // count

    def read(self, bucket: int) -> pa.Table:
        tables = [self._spill.read(file, bucket) for file in self._files]
        return stacked(tables or [empty_table(self._schema)])
