"""The text and the name of an input file, and errors that point into it."""

import codecs
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import NamedTuple

import pyarrow as pa

from asreval.inputs.options import ReadOptions
from asreval.support.errors import AsrevalError, UsageError
from asreval.support.storage import InputFile

BLOCK_BYTES = 1 << 21
_HEAD_BYTES = 1 << 15
ENCODING_ADVICE = "name the file's encoding with --encoding (such as gbk, utf-16 or cp1252)"
AUDIO_EXTENSIONS = frozenset(
    {"wav", "flac", "mp3", "m4a", "ogg", "opus", "sph", "aac", "wma", "pcm", "aif", "aiff", "amr"}
    | {"mp4", "mkv", "mov", "avi", "webm"}
)
_COMPRESSED = ("gz", "bz2", "zst")
_EMPTY_PACKED_BYTES = 100  # at most, with the name that gzip keeps
# Transcripts shrink to a tenth or so. A file that unpacks to more than both of these would only exhaust memory.
_MAX_GROWTH = 100
_ALWAYS_UNPACKED_MB = 32


class Block(NamedTuple):
    """Whole lines of a file."""

    text: str
    first_line: int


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


def require_unpackable(file: InputFile, unpacked_size: int) -> None:
    if unpacked_size > max(_ALWAYS_UNPACKED_MB * 10**6, _MAX_GROWTH * file.size):
        raise AsrevalError(
            f"{file}: unpacks to more than {_MAX_GROWTH} times its size, which is the limit above "
            f"{_ALWAYS_UNPACKED_MB} MB. If it really holds that much, save it uncompressed"
        )


def is_empty(file: InputFile) -> bool:
    """Whether the file has 0 bytes, compressed or not."""
    return not file.size or (file.size < _EMPTY_PACKED_BYTES and not read_bytes(file))


def require_written(shards: list[InputFile]) -> None:
    for file in filter(is_empty, shards):
        raise AsrevalError(f"{file}: 0 bytes, as if it was never written; remove it if it is meant to hold no rows")


def read_bytes(file: InputFile) -> bytes:
    return b"".join(_chunks(file))


def read_text(file: InputFile, options: ReadOptions) -> str:
    return "".join(block.text for block in read_blocks(file, options))


def read_head(file: InputFile, options: ReadOptions) -> str:
    """The first lines, two at least where the file has them."""
    return "".join(block.text for block in islice(read_blocks(file, options, _HEAD_BYTES), 2))


def read_blocks(file: InputFile, options: ReadOptions, size: int = BLOCK_BYTES) -> Iterator[Block]:
    """The text, about `size` bytes at a time, with `\\n` for every line end and no byte-order mark."""
    return _decoded(_chunks(file, size), size, file, options.encoding or "UTF-8")


def decode(data: bytes, file: InputFile, encoding: str | None) -> str:
    """The text of a file whose bytes are at hand, as `read_text` gives it."""
    return "".join(block.text for block in _decoded([data], BLOCK_BYTES, file, encoding or "UTF-8"))


def _decoded(chunks: Iterable[bytes], size: int, file: InputFile, encoding: str) -> Iterator[Block]:
    try:
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), translate=True)
    except LookupError:
        raise UsageError(f"--encoding: unknown encoding {encoding!r}") from None
    first_line = line = 1
    held: list[str] = []
    for chunk in chain(chunks, [b""]):
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeError as error:
            before = getattr(error, "object", b"")[: getattr(error, "start", 0)].decode(encoding, "replace")
            raise line_error(file, line + before.count("\n"), f"not valid {encoding}; {ENCODING_ADVICE}") from None
        if "\0" in text:
            line += text.count("\n", 0, text.index("\0"))
            raise line_error(file, line, f"NUL bytes, so not {encoding} text; {ENCODING_ADVICE}")
        line += text.count("\n")
        if len(chunk) == size and (end := text.rfind("\n") + 1):
            yield _block([*held, text[:end]], first_line)
            first_line, held, text = line, [], text[end:]
        held.append(text)
    yield _block(held, first_line)


def _block(parts: list[str], first_line: int) -> Block:
    # Files joined with `cat` have byte-order marks on later lines too.
    return Block("".join(parts).removeprefix("\ufeff").replace("\n\ufeff", "\n"), first_line)


def _chunks(file: InputFile, size: int = BLOCK_BYTES) -> Iterator[bytes]:
    total = 0
    with opened(file) as stream:
        while chunk := stream.read(size):
            total += len(chunk)
            require_unpackable(file, total)
            yield chunk
