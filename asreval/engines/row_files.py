"""Tables of rows, written to Parquet by whoever holds them."""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

import pyarrow as pa

from asreval.support import parquet
from asreval.support.arrays import strings
from asreval.support.errors import AsrevalError
from asreval.support.storage import Location

WRITTEN = "written"  # the name of a table that lists files, and of the folder that they wait in
LISTING = pa.schema([("table", pa.string()), ("file", pa.string())])
_FILE_BYTES = 256_000_000  # in memory; about a third of that on disk


def with_rows_written(
    tables: Iterable[tuple[str, pa.Table]], names: Collection[str], folder: Location
) -> Iterator[tuple[str, pa.Table]]:
    """Write the tables with these names, and give the files in their place. Other tables pass through."""
    files: dict[str, tuple[str, parquet.Writer]] = {}

    def finish(name: str) -> tuple[str, pa.Table]:
        file, writer = files.pop(name)
        writer.close()
        return WRITTEN, pa.Table.from_arrays([strings([name]), strings([file])], schema=LISTING)

    try:
        for name, table in tables:
            if name not in names:
                yield name, table
                continue
            if name not in files:
                file = f"{os.urandom(8).hex()}.parquet"
                files[name] = file, parquet.Writer(folder / WRITTEN / file, table.schema)
            files[name][1].add(table)
            if files[name][1].size > _FILE_BYTES:
                yield finish(name)
        yield from map(finish, list(files))
    finally:
        for _, writer in files.values():  # after a failure
            with suppress(OSError, pa.ArrowException):
                writer.close()


def accept(listings: Iterable[pa.Table], folder: Location) -> None:
    """Move the listed files to `folder/<table>`. Those of a task that failed, or ran twice, are not listed."""
    for index, row in enumerate(row for listing in listings for row in listing.to_pylist()):
        source = folder / WRITTEN / row["file"]
        if not source.exists():
            raise AsrevalError(f"a worker's file is not in {folder}; every worker must see the same --out")
        (folder / row["table"]).make_folder()
        source.move_to(folder / row["table"] / f"{index:08}.parquet")
