"""Tables of rows, written to Parquet by whoever holds them."""

import os
from collections.abc import Collection, Iterable, Iterator

import pyarrow as pa

from asreval.arrays import strings
from asreval.errors import AsrevalError
from asreval.formats import parquet
from asreval.storage import Location

WRITTEN = "written"  # the name of a table that lists files, and of the folder that they wait in
_FILE_BYTES = 96_000_000


def with_rows_written(
    tables: Iterable[tuple[str, pa.Table]], names: Collection[str], folder: Location
) -> Iterator[tuple[str, pa.Table]]:
    """Write the tables with these names, and give the files in their place. Other tables pass through."""
    pending: dict[str, list[pa.Table]] = {}
    sizes = dict.fromkeys(names, 0)

    def write(name: str) -> tuple[str, pa.Table]:
        file = f"{os.urandom(8).hex()}.parquet"
        (folder / WRITTEN / file).write_bytes(parquet.encode(pa.concat_tables(pending.pop(name))))
        sizes[name] = 0
        return WRITTEN, pa.Table.from_arrays([strings([name]), strings([file])], ["table", "file"])

    for name, table in tables:
        if name not in names:
            yield name, table
            continue
        pending.setdefault(name, []).append(table)
        sizes[name] += table.nbytes
        if sizes[name] > _FILE_BYTES:
            yield write(name)
    yield from map(write, list(pending))


def accept(listings: Iterable[pa.Table], folder: Location) -> None:
    """Move the listed files to `folder/<table>`. Those of a task that failed, or ran twice, are not listed."""
    for index, row in enumerate(row for listing in listings for row in listing.to_pylist()):
        source = folder / WRITTEN / row["file"]
        if not source.exists():
            raise AsrevalError(f"a worker's file is not in {folder}; every worker must see the same --out")
        (folder / row["table"]).make_folder()
        folder.filesystem.move(source.path, (folder / row["table"] / f"{index:08}.parquet").path)
