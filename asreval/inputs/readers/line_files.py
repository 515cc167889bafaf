"""The lines of many files as one Arrow array, for the formats that hold a record a line."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.source import line_error, read_text
from asreval.support.arrays import text_array, to_arrow, value_offsets
from asreval.support.errors import AsrevalError
from asreval.support.storage import InputFile


class Lines:
    """The lines that are neither blank nor comments, each of which can be traced to its file and number."""

    def __init__(self, files: list[InputFile], options: ReadOptions, comment: str | None = None) -> None:
        texts = [read_text(file, options) for file in files]
        self._files = files
        self._file_starts = np.cumsum([0] + [text.count("\n") + 1 for text in texts])
        every_line = pc.split_pattern(text_array(texts, large=True), "\n").flatten()
        trimmed = pc.utf8_trim_whitespace(every_line)
        kept = is_filled(trimmed)
        if comment:
            kept = pc.and_not(kept, pc.starts_with(trimmed, comment))
        self._positions = pc.indices_nonzero(kept)
        self.untrimmed: pa.Array = every_line.filter(kept)
        self.text: pa.Array = trimmed.filter(kept)

    def error(self, row: int, problem: object) -> AsrevalError:
        position = self._positions[row].as_py()
        index = int(np.searchsorted(self._file_starts, position, side="right")) - 1
        number = int(position - self._file_starts[index]) + 1
        return line_error(self._files[index], number, f"{problem}: {self.text[row].as_py()[:80]!r}")

    def require(self, is_sound: pa.Array, problem: str) -> None:
        """Fail at the first line for which `is_sound` is false."""
        if len(rows := pc.indices_nonzero(pc.invert(is_sound))):
            raise self.error(rows[0].as_py(), problem)


def is_filled(texts: pa.Array) -> pa.Array:
    return pc.binary_length(texts).cast(pa.bool_())


def field(split_lines: pa.Array, index: int) -> pa.Array:
    """One field of every line; null where a line is too short."""
    offsets = value_offsets(split_lines)
    positions = offsets[:-1] + index
    return split_lines.values.take(to_arrow(positions, positions < offsets[1:]))
