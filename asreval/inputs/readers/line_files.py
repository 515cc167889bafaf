"""The lines of many files as one Arrow array, for the formats that hold a record a line."""

from collections.abc import Iterable, Iterator
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.source import BLOCK_BYTES, Block, line_error, read_blocks
from asreval.support.arrays import to_arrow, value_offsets
from asreval.support.errors import AsrevalError
from asreval.support.storage import InputFile


class Lines:
    """The lines that are neither blank nor comments, each of which can be traced to its file and number."""

    def __init__(self, files: list[InputFile], options: ReadOptions, comment: str | None = None) -> None:
        self._files, self._options, self._comment = files, options, comment
        batches = (split_lines(text) for text in _batched(block.text for _, block in self._blocks()))
        self.untrimmed: pa.Array = pa.concat_arrays([lines.filter(self._is_kept(lines)) for lines in batches])
        self.text: pa.Array = pc.utf8_trim_whitespace(self.untrimmed)

    def error(self, row: int, problem: object) -> AsrevalError:
        """The files are read again to find the line."""
        places = (
            (file, block.first_line + position)
            for file, block in self._blocks()
            for position in pc.indices_nonzero(self._is_kept(split_lines(block.text))).to_pylist()
        )
        return line_error(*next(islice(places, row, None)), f"{problem}: {self.text[row].as_py()[:80]!r}")

    def require(self, is_sound: pa.Array, problem: str) -> None:
        """Fail at the first line for which `is_sound` is false."""
        if len(rows := pc.indices_nonzero(pc.invert(is_sound))):
            raise self.error(rows[0].as_py(), problem)

    def _blocks(self) -> Iterator[tuple[InputFile, Block]]:
        return ((file, block) for file in self._files for block in read_blocks(file, self._options))

    def _is_kept(self, lines: pa.Array) -> pa.Array:
        trimmed = pc.utf8_ltrim_whitespace(lines)
        return (
            pc.and_not(is_filled(trimmed), pc.starts_with(trimmed, self._comment))
            if self._comment
            else is_filled(trimmed)
        )


def _batched(texts: Iterable[str]) -> Iterator[str]:
    """Small files are joined, since a call to Arrow takes as long as reading one."""
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        if (size := size + len(text)) >= BLOCK_BYTES:
            yield "\n".join(batch)
            batch, size = [], 0
    yield "\n".join(batch)


def split_lines(text: str) -> pa.Array:
    return pc.split_pattern(pa.array([text.removesuffix("\n")] if text else [], pa.large_string()), "\n").flatten()


def is_filled(texts: pa.Array) -> pa.Array:
    return pc.binary_length(texts).cast(pa.bool_())


def field(cells: pa.Array, index: int) -> pa.Array:
    """One field of every line; null where a line is too short."""
    offsets = value_offsets(cells)
    positions = offsets[:-1] + index
    return cells.values.take(to_arrow(positions, positions < offsets[1:]))
