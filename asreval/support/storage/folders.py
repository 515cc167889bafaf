"""Which of a folder's entries hold data, and which are the bookkeeping of whatever wrote it."""

import json
import os
import re
from collections.abc import Collection

from pyarrow import fs

from asreval.support.errors import AsrevalError
from asreval.support.storage.locations import Location

_BOOKKEEPING = re.compile(
    r"\.[^=]*|.*_\$folder\$|__(MACOSX|pycache__)|_(SUCCESS|FAILED|started|committed)([._].*)?"
    r"|_(metadata|common_metadata|logs|temporary|staging|impala_insert_staging|te?mp([._].*)?)"
)
_TABLE_LOGS = {"_delta_log": "a Delta", ".hoodie": "a Hudi", "_spark_metadata": "a Spark streaming"}
_RESULT_TABLES = {"runs", "summary", "utterances"}
_TRANSACTION = re.compile(r"-tid-(\d+)-")


def data_entries(folder: Location) -> list[fs.FileInfo]:
    """The files and folders that hold data. A link to nothing is among them, with the type NotFound."""
    entries = folder.entries()
    names = {entry.base_name for entry in entries}
    _refuse_table(folder, names)
    entries += _dangling_links(folder, names)
    uncommitted = _uncommitted(folder, names)
    return [
        entry for entry in entries if not (_BOOKKEEPING.fullmatch(entry.base_name) or entry.base_name in uncommitted)
    ]


def holds_results(entries: Collection[fs.FileInfo]) -> bool:
    return {entry.base_name for entry in entries if not entry.is_file} >= _RESULT_TABLES


def refuse_part_of_table(folder: Location) -> None:
    """A table's log lies above its partitions, and above Iceberg's `data`."""
    while "=" in folder.name or folder.name == "data":
        folder = folder.parent
        _refuse_table(folder, [name for name in (*_TABLE_LOGS, "metadata") if _may_see(folder / name)])


def _may_see(location: Location) -> bool:
    try:
        return location.exists()
    except OSError:  # a grant may cover the input alone
        return False


def _refuse_table(folder: Location, names: Collection[str]) -> None:
    """Only its log says which of a table's files and rows are current."""
    kinds = [kind for log, kind in _TABLE_LOGS.items() if log in names]
    if "metadata" in names and _is_iceberg_log(folder / "metadata"):
        kinds.append("an Iceberg")
    if kinds:
        raise AsrevalError(
            f"{folder} is {kinds[0]} table, whose files may hold rows that were deleted or never committed. "
            "Give it as table:NAME, under a Spark that has it in its catalog"
        )


def _is_iceberg_log(location: Location) -> bool:
    is_folder = location.filesystem.get_file_info(location.path).type == fs.FileType.Directory
    return is_folder and any(re.fullmatch(r"v?\d.*\.metadata\.json(\.gz)?", e.base_name) for e in location.entries())


def _dangling_links(folder: Location, listed: Collection[str]) -> list[fs.FileInfo]:
    """Arrow lists none of them."""
    names = set(os.listdir(folder.path)).difference(listed) if folder.is_local and os.path.isdir(folder.path) else ()
    return [
        fs.FileInfo((folder / name).path, fs.FileType.NotFound)
        for name in names
        if os.path.islink((folder / name).path)
    ]


def _uncommitted(folder: Location, names: Collection[str]) -> set[str]:
    """Databricks leaves the files of failed tasks, and those it has replaced, beside the good ones."""
    logs = [json.loads((folder / name).read_bytes() or b"{}") for name in names if name.startswith("_committed_")]
    added, removed = ({name for log in logs for name in log.get(key, ())} for key in ("added", "removed"))
    known = {name.rpartition("_")[2] for name in names if name.startswith(("_started_", "_committed_"))}
    written = {name for name in names if known and (match := _TRANSACTION.search(name)) and match[1] in known}
    return (written - added) | removed
