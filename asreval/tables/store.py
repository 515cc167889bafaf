"""Reading the finished runs of an output folder."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyarrow as pa

from asreval.support import parquet
from asreval.support.errors import AsrevalError
from asreval.support.storage import Location
from asreval.tables.commit import STAGING, Moves, read_journal, table_folder
from asreval.tables.schemas import SCHEMA_VERSION, SCHEMAS, STANDARD_TABLES

_ALWAYS_WRITTEN = ("summary", "slices", "confusions", "keywords", "utterances", "rejects", *STANDARD_TABLES)
_ASKED_FOR_BY = {"words": "word_table", "recordings": "speakers", "utterance_measures": "measure"}


@dataclass(frozen=True)
class Run:
    out: Location
    run_id: str
    record: dict[str, Any]  # its row of `runs`
    record_file: str  # the name of the file that holds it, which no other attempt at this id has
    journal: Moves | None = None  # of an overwrite that was cut short

    @cached_property
    def settings(self) -> dict[str, Any]:
        return json.loads(self.record["settings"])

    @cached_property
    def summary(self) -> pa.Table:
        return self.read("summary")

    @property
    def systems(self) -> list[str]:
        return self.summary["system"].to_pylist()

    def files(self, table: str) -> list[Location]:
        """None for a table that the run did not write. Those of another run, or only some of its own, are an error."""
        files = _files(self.out, self.run_id, table, self.journal)
        self.require_unchanged()  # afterwards, since an overwrite removes the record before any other file
        rows = (parquet.extent(file, []).rows for file in files)
        is_partial = table == "utterances" and sum(rows) != self.record["rows_scored"]
        if is_partial or (not files and self._wrote(table)):
            folder = table_folder(self.out, table, self.run_id)
            raise AsrevalError(f"files of the table {table!r} of the run {self.run_id!r} are gone from {folder}")
        return files

    def read(self, table: str, columns: Sequence[str] | None = None) -> pa.Table:
        """A table, or some of its columns, without `run_id`."""
        return parquet.read_all(self.files(table), SCHEMAS[table], columns)

    def append(self, table: str, rows: pa.Table) -> None:
        """Add a file to one of its tables."""
        self.require_unchanged()
        if self.journal:
            raise AsrevalError(f"an overwrite of the run {self.run_id!r} was cut short; run it again")
        file = table_folder(self.out, table, self.run_id) / f"part-added-{os.urandom(6).hex()}.parquet"
        with file.replacing() as draft:
            parquet.write(draft, rows)

    def require_unchanged(self) -> None:
        places = [table_folder(self.out, "runs", self.run_id) / self.record_file]
        places += [self.out / source for source in (self.journal or {}).get("runs", {}).values()]
        if not any(place.exists() for place in places):
            raise AsrevalError(f"the run {self.run_id!r} in {self.out} was removed or overwritten meanwhile")

    def _wrote(self, table: str) -> bool:
        """Whether it must have, by its settings."""
        setting = _ASKED_FOR_BY.get(table)
        return table in _ALWAYS_WRITTEN or bool(setting and self.settings.get(setting))


def _files(out: Location, run_id: str, table: str, journal: Moves | None) -> list[Location]:
    folder = table_folder(out, table, run_id)
    if journal is None:
        return parquet.files_in(folder)
    moves = journal.get(table, {})
    return [folder / name if (folder / name).exists() else out / source for name, source in moves.items()]


def _load(out: Location, run_id: str) -> Run | None:
    journal = read_journal(out, run_id)
    files = _files(out, run_id, "runs", journal)
    records = parquet.read_all(files, SCHEMAS["runs"]).to_pylist()
    if records and records[0]["schema_version"] > SCHEMA_VERSION:
        raise AsrevalError(f"the run {run_id!r} in {out} was written by a later version of asreval; upgrade to read it")
    if not records:
        return None
    return Run(out, run_id, records[0], next(iter(journal["runs"])) if journal else files[0].name, journal)


def list_runs(out: Location) -> list[Run]:
    """The finished runs, in the order in which they finished."""
    listed = {entry.base_name.removeprefix("run_id=") for entry in (out / "runs").entries() if not entry.is_file}
    staged = {entry.base_name for entry in (out / STAGING).entries() if not entry.is_file}
    runs = [run for run_id in listed | staged if (run := _load(out, run_id))]
    if not runs:
        raise AsrevalError(f"{out} has no finished run; write one with: asreval run MANIFEST --out {out}")
    return sorted(runs, key=lambda run: (run.record["time"], run.run_id))


def open_run(out: Location, run_id: str | None = None) -> Run:
    """The run with this id, or else the latest."""
    if run_id is not None and "/" not in run_id and (run := _load(out, run_id)):
        return run
    runs = list_runs(out)
    if run_id is not None:
        raise AsrevalError(f"{out} has no run {run_id!r}; the latest are {', '.join(run.run_id for run in runs[-5:])}")
    return runs[-1]
