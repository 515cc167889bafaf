"""Paths and URIs as places on a file system."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from urllib.parse import unquote

import pyarrow as pa
from pyarrow import fs

from asreval.support.errors import AsrevalError

_URI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:/")
_AUTHORITY = re.compile(r"[^/]*/(/[^/]*)?")
_STREAMS = ("/dev/std", "/dev/fd/")  # even where they lead to a file
_USER_INFO = re.compile(r"(?<=://)[^/\s:]*:[^\s]*@")
_QUERY = re.compile(r"(://[^\s?;]*)[?;]\w+=\S*")  # Spark Connect's parameters follow a semicolon


def without_credentials(text: str) -> str:
    """The text, less the passwords and query strings of any URI in it."""
    return _QUERY.sub(r"\1", _USER_INFO.sub("", text))


@dataclass(frozen=True)
class Location:
    """A path on a file system. As a string it is its URI, free of credentials."""

    filesystem: fs.FileSystem
    path: str
    prefix: str = ""  # what the URI has before the path
    container: str = ""  # Azure's, where Arrow has it first in the path and the URI before the host

    def __str__(self) -> str:
        return self.prefix + self.path.removeprefix(self.container)

    def __truediv__(self, name: str) -> "Location":
        return self.at(f"{self.path.rstrip('/')}/{name}")

    def at(self, path: str) -> "Location":
        return type(self)(self.filesystem, path, self.prefix, self.container)

    @property
    def parent(self) -> "Location":
        return self.at(self.path.rpartition("/")[0])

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
        self.parent.make_folder()
        return self.filesystem.open_output_stream(self.path, compression=None, buffer_size=2**18)

    def write_bytes(self, content: bytes | pa.Buffer) -> None:
        """Whole or not at all."""
        with self.replacing() as draft, draft.open_output() as stream:
            stream.write(content)

    @contextmanager
    def replacing(self) -> Iterator["Location"]:
        """A draft to write, which takes this file's place if the block ends well. A failure keeps the old file."""
        is_present = self.is_local and os.path.exists(self.path)
        if is_present and (not os.path.isfile(self.path) or self.path.startswith(_STREAMS)):
            yield self
            return
        target = self.at(_with_slashes(os.path.realpath(self.path))) if self.is_local else self
        draft = target.parent / f".{os.urandom(6).hex()}.draft"
        try:
            yield draft
            if is_present:
                os.chmod(draft.path, os.stat(target.path).st_mode)
            draft.move_to(target)
        except BaseException:
            with suppress(OSError):
                self.filesystem.delete_file(draft.path)
            raise

    def move_to(self, target: "Location") -> None:
        try:
            self.filesystem.move(self.path, target.path)
        except NotImplementedError:  # Azure, without a hierarchical namespace
            self.filesystem.copy_file(self.path, target.path)
            self.filesystem.delete_file(self.path)

    def make_folder(self) -> None:
        if self.filesystem.type_name not in ("s3", "gcs"):  # these have no folders
            self.filesystem.create_dir(self.path)

    def remove_folder(self) -> None:
        if self.exists():
            self.filesystem.delete_dir(self.path)


def is_uri(text: str) -> bool:
    return _URI.match(text) is not None


def table_name(data: object) -> str | None:
    """The NAME of an input given as `table:NAME`."""
    return data.removeprefix("table:") if isinstance(data, str) and data.startswith("table:") else None


def _with_slashes(path: str) -> str:
    return path.replace(os.sep, "/")


def locate(uri: str) -> Location:
    """Resolve a path or URI with Arrow's file systems."""
    if not is_uri(uri):
        return Location(fs.LocalFileSystem(), _with_slashes(os.path.abspath(os.path.expanduser(uri))))
    scheme, _, rest = uri.partition(":")
    if scheme == "file":
        from urllib.request import url2pathname

        return locate(url2pathname("/" + rest.lstrip("/")))
    try:
        filesystem, path = fs.FileSystem.from_uri(("s3" if scheme == "s3a" else scheme) + ":" + rest)
    except (pa.ArrowException, OSError) as error:
        raise AsrevalError(without_credentials(f"cannot open {uri}: {error}")) from None
    path, shown = path.rstrip("/"), unquote(without_credentials(uri)).rstrip("/")
    if shown.endswith(path):
        return Location(filesystem, path, shown.removesuffix(path))
    below = _AUTHORITY.sub("", shown, 1)
    return Location(filesystem, path, shown.removesuffix(below), path.removesuffix(below))
