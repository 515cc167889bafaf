"""The input files that a path, folder or glob names."""

import os
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from urllib.parse import unquote

from pyarrow import fs

from asreval.support.errors import AsrevalError
from asreval.support.storage.folders import data_entries, holds_results, refuse_part_of_table
from asreval.support.storage.locations import Location

_WILDCARD = re.compile(r"[*?\[]")
# A folder such as `_old`, `_Backup` or `_v1`, unlike one that is named by an id, such as `_x9Q`.
_SET_ASIDE = re.compile(r"_+([A-Z]?[a-z_. -]*|[A-Z_]+)[\d_.-]*")
_COMPRESSION = re.compile(r"\.(gz|bz2|zst|lz4)$")
_SOUND = re.compile(r"\.(wav|flac|mp[34]|m4a|ogg|opus|sph|ark|scp)$", re.IGNORECASE)  # never read, so it may be absent


@dataclass(frozen=True)
class InputFile:
    location: Location
    size: int
    root: str  # the folder that was named, or the one above a glob's first wildcard
    modified: int | None = None  # in nanoseconds, when it was listed

    def __str__(self) -> str:
        return str(self.location)

    @property
    def relative_path(self) -> str:
        return self.location.path[len(self.root) :].lstrip("/")

    @property
    def partition_root(self) -> str:
        """The folder above the first partition folder."""
        return f"{self.root}/{self.relative_path.partition('=')[0]}".rpartition("/")[0]

    @property
    def partitions(self) -> dict[str, str | None]:
        """The Hive partition columns in the folders below the root."""
        pairs = (folder.partition("=") for folder in self.relative_path.split("/")[:-1])
        return {
            unquote(key): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
            for key, equals, value in pairs
            if key and equals
        }


def list_files(location: Location) -> list[InputFile]:
    """The files of a file, folder or glob, by path."""
    info = location.filesystem.get_file_info(location.path)
    if info.is_file:
        return [InputFile(location, info.size, location.parent.path, info.mtime_ns)]
    if info.type == fs.FileType.Directory:
        root, pattern = location, []
    elif wildcard := _WILDCARD.search(location.path):
        root = location.at(location.path[: wildcard.start()]).parent
        pattern = location.path[len(root.path) + 1 :].split("/")
    else:
        raise AsrevalError(f"{location}: no such file or folder")
    refuse_part_of_table(root)
    entries = data_entries(root)
    if not pattern and holds_results(entries):
        raise AsrevalError(f"{root} holds the tables of a run: an input folder cannot also be --out")
    found = {entry.path: entry for entry in _without_sidecars(_walk(root, entries, pattern))}
    if not found:
        raise AsrevalError(f"{location}: no files found")
    return [InputFile(root.at(path), found[path].size, root.path, found[path].mtime_ns) for path in sorted(found)]


def _walk(folder: Location, entries: list[fs.FileInfo], pattern: list[str]) -> list[fs.FileInfo]:
    is_recursive = pattern[:1] == ["**"]
    found = _walk(folder, entries, pattern[1:]) if is_recursive else []
    rest = pattern if is_recursive else pattern[1:]
    for entry in entries:
        if pattern and not fnmatchcase(entry.base_name, pattern[0]):
            continue
        if entry.type == fs.FileType.NotFound and not _SOUND.search(entry.base_name):
            raise AsrevalError(f"{entry.path}: a link to {os.readlink(entry.path)}, which is not there")
        if entry.is_file and not rest:
            found.append(entry)
        elif entry.type == fs.FileType.Directory and not _is_set_aside(entry.base_name, pattern):
            inner = data_entries(folder.at(entry.path))
            # --out may lie inside the input, so its tables are read only where a glob names one.
            if not holds_results(inner) or (rest and not _WILDCARD.search(rest[0])):
                found += _walk(folder.at(entry.path), inner, rest)
    return found


def _is_set_aside(folder: str, pattern: list[str]) -> bool:
    return _SET_ASIDE.fullmatch(folder) is not None and not (pattern and pattern[0].startswith("_"))


def _without_sidecars(files: list[fs.FileInfo]) -> list[fs.FileInfo]:
    """An id may start with `_`, so such a file is data unless it is unlike the rest: `_info.json` among Parquet."""
    kinds = [_COMPRESSION.sub("", file.base_name.lower()).partition(".")[2].rpartition(".")[2] for file in files]
    usual = {kind for file, kind in zip(files, kinds, strict=True) if not file.base_name.startswith("_")}
    return [file for file, kind in zip(files, kinds, strict=True) if kind in usual or not usual]
