"""The text and the name of an input file, and errors that point into it."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa

from asreval.inputs.options import ReadOptions
from asreval.support.errors import AsrevalError, UsageError
from asreval.support.storage import InputFile

HEAD_BYTES = 1 << 16
ENCODING_ADVICE = "name the file's encoding with --encoding (such as gbk, utf-16 or cp1252)"
AUDIO_EXTENSIONS = frozenset(
    {"wav", "flac", "mp3", "m4a", "ogg", "opus", "sph", "aac", "wma", "pcm", "aif", "aiff", "amr"}
    | {"mp4", "mkv", "mov", "avi", "webm"}
)
_COMPRESSED = ("gz", "bz2", "zst")


class RowError(Exception):
    """A fault in one row. The reader, which knows where the row came from, makes an AsrevalError of it."""

    def __init__(self, row: int, problem: str) -> None:
        super().__init__(problem)
        self.row = row


def line_error(file: InputFile, number: int, problem: object) -> AsrevalError:
    return AsrevalError(f"{file}, line {number}: {problem}")


def split_name(path: str) -> tuple[str, str]:
    """The stem and the lower-case extension: `a/b.wav.JSON.gz` gives `b` and `json`."""
    parts = path.rpartition("/")[2].split(".")
    if len(parts) > 1 and parts[-1] in _COMPRESSED:
        parts.pop()
    extension = parts.pop().lower() if len(parts) > 1 else ""
    if len(parts) > 1 and parts[-1].lower() in AUDIO_EXTENSIONS:
        parts.pop()
    return ".".join(parts), extension


def stem(file: InputFile) -> str:
    return split_name(file.location.path)[0]


@contextmanager
def opened(file: InputFile) -> Iterator[pa.NativeFile]:
    try:
        with file.location.filesystem.open_input_stream(file.location.path) as stream:
            yield stream
    except (OSError, pa.ArrowException) as error:
        raise AsrevalError(f"{file}: cannot be read: {error}") from None


def read_bytes(file: InputFile, limit: int | None = None) -> bytes:
    with opened(file) as stream:
        return stream.read(limit)


def read_text(file: InputFile, options: ReadOptions) -> str:
    return decode(read_bytes(file), file, options.encoding)


def decode_head(head: bytes, file: InputFile, options: ReadOptions) -> str:
    """The whole lines among a file's first HEAD_BYTES, or as much of the first line as there is."""
    if len(head) < HEAD_BYTES:
        return decode(head, file, options.encoding)
    text = decode(head, file, options.encoding, final=False)
    return text.rpartition("\n")[0] or text


def decode(data: bytes, file: InputFile, encoding: str | None, final: bool = True) -> str:
    """The text, with `\\n` for every line end and no byte-order mark."""
    name = encoding or "UTF-8"

    try:
        text = codecs.getincrementaldecoder(name)().decode(data, final)
    except LookupError:
        raise UsageError(f"--encoding: unknown encoding {name!r}") from None
    except UnicodeError as error:
        before = data[: getattr(error, "start", 0)].decode(name, "replace")
        raise line_error(file, before.count("\n") + 1, f"not valid {name}; {ENCODING_ADVICE}") from None
    if "\0" in text:
        number = text.count("\n", 0, text.index("\0")) + 1
        raise line_error(file, number, f"NUL bytes, so not {name} text; {ENCODING_ADVICE}")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    # Files joined with `cat` have byte-order marks on later lines too.
    return text.removeprefix("\ufeff").replace("\n\ufeff", "\n")
