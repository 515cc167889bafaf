"""Spark's own file systems (HDFS, S3A, ABFS...), with the cluster's credentials, behind Arrow's interface."""

import functools
import io
from collections.abc import Callable
from typing import Any

import pyarrow as pa
from py4j.protocol import Py4JJavaError
from pyarrow import fs

from asreval.support import storage
from asreval.support.storage import Location


def locate(jvm: Any, configuration: Any, uri: str) -> Location:
    """A path without a scheme is on the cluster's default file system."""
    make_path = jvm.org.apache.hadoop.fs.Path
    # Hadoop takes whatever comes before a colon for a scheme.
    filesystem = make_path(uri if storage.is_uri(uri) else "/").getFileSystem(configuration)
    if filesystem.getScheme() == "file":
        return storage.locate(uri)
    qualified = filesystem.makeQualified(make_path(uri)).toUri()
    prefix = f"{qualified.getScheme()}://{qualified.getAuthority() or ''}"
    return Location(fs.PyFileSystem(_Handler(jvm, filesystem, prefix)), qualified.getPath(), prefix)


def _raising_os_errors(method: Callable[..., Any]) -> Callable[..., Any]:
    """Callers know a failing file system by its OSError."""

    @functools.wraps(method)
    def call(*arguments: Any, **options: Any) -> Any:
        try:
            return method(*arguments, **options)
        except Py4JJavaError as error:
            raise OSError(storage.without_credentials(error.java_exception.toString())) from None

    return call


class _Handler(fs.FileSystemHandler):
    def __init__(self, jvm: Any, filesystem: Any, prefix: str) -> None:
        self._jvm, self._filesystem, self._prefix = jvm, filesystem, prefix

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Handler) and other._prefix == self._prefix

    def _path(self, path: str) -> Any:
        return self._jvm.org.apache.hadoop.fs.Path(self._prefix + path)

    def get_type_name(self) -> str:
        return "hadoop"

    def normalize_path(self, path: str) -> str:
        return path

    @_raising_os_errors
    def get_file_info(self, paths: list[str]) -> list[fs.FileInfo]:
        return [
            _info(path, self._filesystem.getFileStatus(self._path(path)))
            if self._filesystem.exists(self._path(path))
            else fs.FileInfo(path, fs.FileType.NotFound)
            for path in paths
        ]

    @_raising_os_errors
    def get_file_info_selector(self, selector: fs.FileSelector) -> list[fs.FileInfo]:
        folder = selector.base_dir.rstrip("/")
        if not self._filesystem.exists(self._path(selector.base_dir)):
            return []
        statuses = self._filesystem.listStatus(self._path(selector.base_dir))
        entries = [_info(f"{folder}/{status.getPath().getName()}", status) for status in statuses]
        below = [
            fs.FileSelector(entry.path, recursive=True) for entry in entries if selector.recursive and not entry.is_file
        ]
        return entries + [entry for inner in below for entry in self.get_file_info_selector(inner)]

    @_raising_os_errors
    def create_dir(self, path: str, recursive: bool) -> None:
        if not self._filesystem.mkdirs(self._path(path)):
            raise OSError(f"cannot make the folder {path}")

    @_raising_os_errors
    def delete_dir(self, path: str) -> None:
        if not self._filesystem.delete(self._path(path), True) and self._filesystem.exists(self._path(path)):
            raise OSError(f"cannot delete {path}")

    delete_file = delete_dir

    @_raising_os_errors
    def move(self, src: str, dest: str) -> None:
        self._filesystem.delete(self._path(dest), False)  # Hadoop renames over nothing
        if not self._filesystem.rename(self._path(src), self._path(dest)):
            raise OSError(f"cannot move {src} to {dest}")

    @_raising_os_errors
    def open_input_file(self, path: str) -> pa.PythonFile:
        size = self._filesystem.getFileStatus(self._path(path)).getLen()
        return pa.PythonFile(_Reader(self._jvm, self._filesystem.open(self._path(path)), size), "r")

    open_input_stream = open_input_file

    @_raising_os_errors
    def open_output_stream(self, path: str, metadata: object) -> pa.PythonFile:
        return pa.PythonFile(_Writer(self._filesystem.create(self._path(path))), "w")

    def _unsupported(self, *arguments: object, **options: object) -> None:
        raise NotImplementedError

    copy_file = delete_dir_contents = delete_root_dir_contents = open_append_stream = _unsupported


def _info(path: str, status: Any) -> fs.FileInfo:
    if status.isDirectory():
        return fs.FileInfo(path, fs.FileType.Directory)
    return fs.FileInfo(path, fs.FileType.File, size=status.getLen(), mtime_ns=status.getModificationTime() * 10**6)


class _Reader(io.RawIOBase):
    def __init__(self, jvm: Any, stream: Any, size: int) -> None:
        self._read_bytes = jvm.org.apache.commons.io.IOUtils.toByteArray
        self._stream, self._size, self._position = stream, size, 0

    def readable(self) -> bool:
        return True

    seekable = readable

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    @_raising_os_errors
    def read(self, size: int = -1) -> bytes:
        left = self._size - self._position
        size = left if size < 0 else min(size, left)
        if size <= 0:
            return b""
        self._stream.seek(self._position)
        self._position += size
        return bytes(self._read_bytes(self._stream, size))

    @_raising_os_errors
    def close(self) -> None:
        if not self.closed:
            self._stream.close()
        super().close()


class _Writer(io.RawIOBase):
    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def writable(self) -> bool:
        return True

    @_raising_os_errors
    def write(self, content: Any) -> int:
        self._stream.write(bytearray(content))
        return len(content)

    @_raising_os_errors
    def close(self) -> None:
        if not self.closed:
            self._stream.close()
        super().close()
