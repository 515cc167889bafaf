"""Temporary files, for rows that are too many to hold."""

import os
import weakref
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from asreval.engines.frames import empty_table
from asreval.engines.ipc import pack, unpack
from asreval.engines.local.operations import dealt, stacked
from asreval.engines.local.parts import Part, Parts, gathered, loaded_part, table_parts
from asreval.engines.local.workers import in_workers
from asreval.support.arrays import Array, offsets_of
from asreval.support.errors import AsrevalError

HELD_BYTES = 64_000_000  # more than this is kept on disk
_BUCKET_BYTES = 24_000_000
_MOST_BUCKETS = 512  # each is gathered from every file
_DEALT_BYTES = 32_000_000  # at once, so that a bucket's share of a file is worth reading
_CODEC = pa.Codec("lz4_raw")


@dataclass(frozen=True)
class SpilledFile:
    path: str
    size: int  # in memory
    rows: int
    offsets: Array  # of its batches
    unpacked_sizes: Array


class Spill:
    """A folder that lasts as long as this object. Forked workers may write to it."""

    def __init__(self) -> None:
        import tempfile

        self._folder = tempfile.mkdtemp(prefix="asreval-")
        weakref.finalize(self, _remove, self._folder, os.getpid())

    def write(self, batches: Sequence[pa.RecordBatch]) -> SpilledFile:
        """Each batch is compressed whole. Arrow's own files do it by the buffer, which is slow for small batches."""
        path, sizes = os.path.join(self._folder, os.urandom(8).hex()), np.zeros((2, len(batches)), np.int64)
        try:
            with open(path, "wb") as file:
                for index, message in enumerate(map(pack, batches)):
                    sizes[:, index] = file.write(_CODEC.compress(message)), message.size
        except OSError as error:
            raise AsrevalError(f"cannot write to {self._folder}; TMPDIR can name another place: {error}") from None
        return SpilledFile(path, int(sizes[1].sum()), sum(map(len, batches)), offsets_of(sizes[0]), sizes[1])

    def read(self, file: SpilledFile, index: int | None = None) -> pa.Table:
        """One of its batches, or all."""
        if index is None:
            return pa.concat_tables([self.read(file, index) for index in range(len(file.unpacked_sizes))])
        start, end = file.offsets[index : index + 2].tolist()
        with pa.OSFile(file.path) as source:
            message = _CODEC.decompress(source.read_at(end - start, start), int(file.unpacked_sizes[index]))
        return unpack(message)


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

        def deal(batches: Iterable[pa.RecordBatch]) -> list[SpilledFile]:
            larger = gathered((pa.Table.from_batches([batch]) for batch in batches), _DEALT_BYTES)
            return [self._spill.write(dealt(batch, keys, count)) for batch in larger]

        self._files = [file for files in in_workers(fetched(parts), deal) for file in files]
        self.bucket_size = sum(file.size for file in self._files) // count

    def read(self, bucket: int) -> pa.Table:
        tables = [self._spill.read(file, bucket) for file in self._files]
        return stacked(tables or [empty_table(self._schema)])
