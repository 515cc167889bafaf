"""Paths and URIs as places on a file system, and the input files that they name."""

import os
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from urllib.parse import unquote

import pyarrow as pa
from pyarrow import fs

from asreval.support.errors import AsrevalError

_URI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:/")
_WILDCARD = re.compile(r"[*?\[]")
_USER_INFO = re.compile(r"(?<=://)[^/\s:]*:[^\s]*@")
_QUERY = re.compile(r"(://[^\s?;]*)[?;]\w+=\S*")  # Spark Connect's parameters follow a semicolon


def without_credentials(text: str) -> str:
    """The text, less the passwords and query strings of any URI in it."""
    return _QUERY.sub(r"\1", _USER_INFO.sub("", text))


@dataclass(frozen=True)
class Location:
    """A path on a file system. `prefix` + `path` is its URI, free of credentials."""

    filesystem: fs.FileSystem
    path: str
    prefix: str = ""

    def __str__(self) -> str:
        return self.prefix + self.path

    def __truediv__(self, name: str) -> "Location":
        return self.at(f"{self.path.rstrip('/')}/{name}")

    def at(self, path: str) -> "Location":
        return Location(self.filesystem, path, self.prefix)

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def is_local(self) -> bool:
        return isinstance(self.filesystem, fs.LocalFileSystem)

    def exists(self) -> bool:
        return self.filesystem.get_file_info(self.path).type != fs.FileType.NotFound

    def entries(self, recursive: bool = False) -> list[fs.FileInfo]:
        """What the folder holds, by path; nothing when it does not exist."""
        selector = fs.FileSelector(self.path, recursive=recursive, allow_not_found=True)
        return sorted(self.filesystem.get_file_info(selector), key=lambda info: info.path)

    def read_bytes(self) -> bytes:
        """The content, decompressed when the name ends in `.gz` or the like."""
        with self.filesystem.open_input_stream(self.path) as stream:
            return stream.read()

    def open_output(self) -> pa.NativeFile:
        self.at(self.path.rpartition("/")[0]).make_folder()
        return self.filesystem.open_output_stream(self.path, compression=None, buffer_size=2**18)

    def write_bytes(self, content: bytes | pa.Buffer) -> None:
        with self.open_output() as stream:
            stream.write(content)

    def make_folder(self) -> None:
        if self.filesystem.type_name not in ("s3", "gcs"):  # these have no folders
            self.filesystem.create_dir(self.path)

    def remove_folder(self) -> None:
        if self.exists():
            self.filesystem.delete_dir(self.path)


def is_uri(text: str) -> bool:
    return _URI.match(text) is not None


def locate(uri: str) -> Location:
    """Resolve a path or URI with Arrow's file systems."""
    if not is_uri(uri):
        return Location(fs.LocalFileSystem(), os.path.abspath(os.path.expanduser(uri)))
    scheme, _, rest = uri.partition(":")
    if scheme == "file":
        return locate("/" + unquote(rest).lstrip("/"))
    try:
        filesystem, path = fs.FileSystem.from_uri(("s3" if scheme == "s3a" else scheme) + ":" + rest)
    except (pa.ArrowException, OSError) as error:
        raise AsrevalError(without_credentials(f"cannot open {uri}: {error}")) from None
    path = path.rstrip("/")
    return Location(filesystem, path, unquote(without_credentials(uri)).rstrip("/").removesuffix(path))


@dataclass(frozen=True)
class InputFile:
    location: Location
    size: int
    root: str  # the folder that was named, or the one above a glob's first wildcard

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
    """The files of a file, folder or glob, by path. Names that start with `.` or `_` are bookkeeping."""
    info = location.filesystem.get_file_info(location.path)
    if info.is_file:
        return [InputFile(location, info.size, location.path.rpartition("/")[0])]
    if info.type == fs.FileType.Directory:
        root, pattern = location.path, []
    elif wildcard := _WILDCARD.search(location.path):
        root = location.path[: wildcard.start()].rpartition("/")[0]
        pattern = location.path[len(root) + 1 :].split("/")
    else:
        raise AsrevalError(f"{location}: no such file or folder")
    files = [InputFile(location.at(entry.path), entry.size, root) for entry in _walk(location.at(root), pattern)]
    if not files:
        raise AsrevalError(f"{location}: no files found")
    return sorted({str(file): file for file in files}.values(), key=str)


def _walk(folder: Location, pattern: list[str]) -> list[fs.FileInfo]:
    found = _walk(folder, pattern[1:]) if pattern[:1] == ["**"] else []
    for entry in folder.entries():
        if entry.base_name.startswith((".", "_")) and "=" not in entry.base_name:
            continue
        if pattern and not fnmatchcase(entry.base_name, pattern[0]):
            continue
        rest = pattern if pattern[:1] == ["**"] else pattern[1:]
        if entry.type == fs.FileType.Directory:
            found += _walk(folder.at(entry.path), rest)
        elif entry.is_file and not rest:
            found.append(entry)
    return found
