"""Writing a run so that it is all there or not there at all.

Files are staged in `_staging/<run id>/` and then moved into the tables, `runs` last. An overwrite first
records its moves in a journal. From then on our readers follow the journal, and the next run with that id
completes it.
"""

import json
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import pyarrow as pa

from asreval.support import parquet
from asreval.support.errors import AsrevalError
from asreval.support.storage import Location, without_credentials
from asreval.tables.schemas import SCHEMAS

STAGING = "_staging"
_JOURNAL = "journal.json"
_CLAIM = "claim"

# For each table, the name of each file in it and the path, below the output folder, that it is moved from.
Moves = dict[str, dict[str, str]]


def table_folder(out: Location, table: str, run_id: str) -> Location:
    return out / table / f"run_id={run_id}"


def read_journal(out: Location, run_id: str) -> Moves | None:
    journal = out / STAGING / run_id / _JOURNAL
    return json.loads(journal.read_bytes()) if journal.exists() else None


class StagedRun:
    def __init__(self, out: Location, run_id: str) -> None:
        self._out, self._run_id = out, run_id
        self._attempt = os.urandom(6).hex()
        self.folder = out / STAGING / run_id / self._attempt
        self._files: dict[str, list[Location]] = {}

    def claim(self) -> None:
        (self.folder / _CLAIM).write_bytes(b"")

    @property
    def is_displaced(self) -> bool:
        """Where there are no locks, a later run with this id clears this one's files and takes over."""
        return not (self.folder / _CLAIM).exists()

    def add_table(self, name: str, table: pa.Table) -> None:
        self._files[name] = [self.folder / f"{name}.parquet"]
        parquet.write(self._files[name][0], table)

    def add_files(self, name: str) -> None:
        """A table that an engine wrote. Even an empty one gets a file, so that readers find its columns."""
        self._files[name] = parquet.files_in(self.folder / name)
        if not self._files[name]:
            self.add_table(name, pa.Table.from_batches([], SCHEMAS[name]))

    def commit(self, overwrite: bool) -> None:
        out, run_id = self._out, self._run_id
        moves = {
            table: {
                f"part-{index:05}-{self._attempt}.parquet": file.path[len(out.path) :].lstrip("/")
                for index, file in enumerate(files)
            }
            for table, files in self._files.items()
        }
        if self.is_displaced:
            raise AsrevalError(f"another process has taken over the run {run_id!r} in {out}")
        # Whatever needs disk space is done before anything old is touched.
        for table in moves:
            table_folder(out, table, run_id).make_folder()
        if _is_finished(out, run_id, overwrite):
            (out / STAGING / run_id / _JOURNAL).write_bytes(json.dumps(moves).encode())
        _apply(out, run_id, moves)


@contextmanager
def staged_run(out: Location, run_id: str, overwrite: bool) -> Iterator[StagedRun]:
    """The run is committed when the block ends, and leaves nothing behind if it raises."""
    try:
        with _lock(out, run_id):
            if moves := read_journal(out, run_id):
                _apply(out, run_id, moves)
            _clear(out, run_id)
            _is_finished(out, run_id, overwrite)
            run = StagedRun(out, run_id)
            try:
                run.claim()
                yield run
                run.commit(overwrite)
            finally:
                with suppress(OSError):
                    if run.is_displaced and not out.is_local:
                        run.folder.remove_folder()
                    elif not read_journal(out, run_id):
                        _clear(out, run_id)
    except OSError as error:
        raise AsrevalError(f"cannot write to {out}: {without_credentials(str(error))}") from None


def _is_finished(out: Location, run_id: str, overwrite: bool) -> bool:
    finished = bool(parquet.files_in(table_folder(out, "runs", run_id)))
    if finished and not overwrite:
        raise AsrevalError(f"{out} already has a run {run_id!r}; choose another --run-id, or add --overwrite")
    return finished


def _clear(out: Location, run_id: str) -> None:
    """Remove what an unfinished run left."""
    (out / STAGING / run_id).remove_folder()
    if not parquet.files_in(table_folder(out, "runs", run_id)):
        for table in SCHEMAS:
            table_folder(out, table, run_id).remove_folder()


def _apply(out: Location, run_id: str, moves: Moves) -> None:
    """Safe to repeat. The old row of `runs` goes first and the new one comes last, so no view mixes them."""
    tables = sorted(SCHEMAS, key=lambda table: table != "runs")
    present = set()
    for table in tables:
        for file in parquet.files_in(table_folder(out, table, run_id)):
            if file.name in moves.get(table, {}):
                present.add((table, file.name))
            else:
                out.filesystem.delete_file(file.path)
    for table in reversed(tables):
        for name, source in moves.get(table, {}).items():
            if (table, name) not in present:
                (out / source).move_to(table_folder(out, table, run_id) / name)
    for table in SCHEMAS.keys() - moves.keys():
        table_folder(out, table, run_id).remove_folder()
    if (journal := out / STAGING / run_id / _JOURNAL).exists():
        out.filesystem.delete_file(journal.path)


@contextmanager
def _lock(out: Location, run_id: str) -> Iterator[None]:
    """One writer for each run id. The system frees the lock of a process that is killed."""
    if not out.is_local or sys.platform == "win32":
        yield
        return
    import fcntl

    (out / STAGING).make_folder()
    path = (out / STAGING / f".{run_id}.lock").path
    busy = AsrevalError(f"another process is writing the run {run_id!r} to {out}")
    with _thread_lock(os.path.realpath(path), busy), open(path, "a") as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # The last holder may have removed the file after it was opened here.
            is_ours = os.path.samestat(os.fstat(file.fileno()), os.stat(path))
        except (BlockingIOError, PermissionError, FileNotFoundError):
            is_ours = False
        except OSError:  # some network file systems have no locks
            is_ours = True
        if not is_ours:
            raise busy
        try:
            yield
        finally:
            os.unlink(path)


_threads_by_lock: dict[str, int] = {}


@contextmanager
def _thread_lock(path: str, busy: AsrevalError) -> Iterator[None]:
    """The system's lock belongs to the whole process, so it does not keep its threads apart."""
    if _threads_by_lock.setdefault(path, threading.get_ident()) != threading.get_ident():
        raise busy
    try:
        yield
    finally:
        del _threads_by_lock[path]
