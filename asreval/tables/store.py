"""Reading the finished runs of an output folder."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from asreval.support import parquet
from asreval.support.errors import AsrevalError
from asreval.support.storage import Location
from asreval.tables.commit import STAGING, Moves, parquet_files, read_journal, table_folder
from asreval.tables.schemas import SCHEMA_VERSION, SCHEMAS


@dataclass(frozen=True)
class Run:
    out: Location
    run_id: str
    record: dict[str, Any]  # its row of `runs`
    journal: Moves | None = None  # of an overwrite that was cut short

    @property
    def settings(self) -> dict[str, Any]:
        return json.loads(self.record["settings"])

    def files(self, table: str) -> list[Location]:
        return _files(self.out, self.run_id, table, self.journal)

    def read(self, table: str, columns: Sequence[str] | None = None) -> pa.Table:
        """A table, or some of its columns, without `run_id`."""
        return parquet.read_all(self.files(table), SCHEMAS[table], columns)


def _files(out: Location, run_id: str, table: str, journal: Moves | None) -> list[Location]:
    folder = table_folder(out, table, run_id)
    if journal is None:
        return parquet_files(folder)
    moves = journal.get(table, {})
    return [folder / name if (folder / name).exists() else out / source for name, source in moves.items()]


def _load(out: Location, run_id: str) -> Run | None:
    journal = read_journal(out, run_id)
    records = parquet.read_all(_files(out, run_id, "runs", journal), SCHEMAS["runs"]).to_pylist()
    if records and records[0]["schema_version"] > SCHEMA_VERSION:
        raise AsrevalError(f"the run {run_id!r} in {out} was written by a later version of asreval; upgrade to read it")
    return Run(out, run_id, records[0], journal) if records else None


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
