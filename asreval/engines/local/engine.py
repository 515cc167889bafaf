"""The engine that works on this machine, with a forked worker for each core."""

from collections.abc import Iterable, Sequence
from typing import Any, NoReturn

import pyarrow as pa

from asreval.engines.frames import Frame, Outputs, SplitFunction, stored_files, with_sums_merged
from asreval.engines.local.frame import LocalFrame
from asreval.engines.local.parts import Part, Parts, parquet_parts
from asreval.engines.local.spill import Store, fetched
from asreval.engines.local.workers import in_workers
from asreval.engines.row_files import LISTING, WRITTEN, accept, with_rows_written
from asreval.support import parquet
from asreval.support.errors import UsageError
from asreval.support.storage import InputFile, Location, locate


class LocalEngine:
    name = "local"

    def locate(self, uri: str) -> Location:
        return locate(uri)

    def read_parquet(self, files: Sequence[InputFile], schema: pa.Schema, numbered: bool) -> LocalFrame:
        return LocalFrame(parquet_parts(files, schema, numbered))

    def read_stored(self, files: Sequence[Location], schema: pa.Schema) -> LocalFrame:
        return self.read_parquet(stored_files(files), schema, numbered=False)

    def read_table(self, name: str) -> NoReturn:
        raise UsageError(f"table:{name} is in Spark's catalog, which only `run` on the Spark engine can read")

    def from_table(self, table: pa.Table) -> LocalFrame:
        return LocalFrame(table)

    def split(
        self, frame: LocalFrame, function: SplitFunction, outputs: Outputs, folder: Location | None
    ) -> dict[str, Frame]:
        """Workers write to a local folder themselves. Only this process can write to an object store."""
        store = Store(frame.parts.size)

        def work(batches: Iterable[pa.RecordBatch]) -> list[tuple[str, Any]]:
            tables = with_sums_merged(function, batches, outputs)
            tables = with_rows_written(tables, outputs.rows, folder) if folder and folder.is_local else tables
            return [(name, store.put(table)) for name, table in tables if len(table)]

        schemas = {**outputs.rows, **outputs.sums, WRITTEN: LISTING}
        members: dict[str, list[Part]] = {name: [] for name in schemas}
        for receipts in in_workers(fetched(frame.parts), work, shows_progress=True):
            for name, receipt in receipts:
                members[name] += store.parts(receipt)
        made = {name: Parts(schema, members[name]) for name, schema in schemas.items()}
        frames = {name: LocalFrame(made[name]) for name in outputs.rows}
        if folder:
            unwritten = ((name, table) for name in outputs.rows for table in made[name].tables())
            listings = [listing for _, listing in with_rows_written(unwritten, outputs.rows, folder)]
            accept([*made[WRITTEN].tables(), *listings], folder)
            frames |= {name: self.read_stored(parquet.files_in(folder / name), schemas[name]) for name in outputs.rows}
        return {**frames, **{name: LocalFrame(made[name]).summed() for name in outputs.sums}}

    def release(self) -> None:
        """Temporary files go with the last frame that reads them."""
