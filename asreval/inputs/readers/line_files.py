"""The lines of many files as one Arrow array, for the formats that hold a record a line."""

from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.source import line_error, read_blocks
from asreval.support.arrays import to_arrow, value_offsets
from asreval.support.errors import AsrevalError
from asreval.support.storage import InputFile


class Lines:
    """The lines that are neither blank nor comments, each of which can be traced to its file and number."""

    def __init__(self, files: list[InputFile], options: ReadOptions, comment: str | None = None) -> None:
        self._blocks: list[tuple[InputFile, np.ndarray]] = []  # with the numbers of their lines
        kept_lines = []
        for file in files:
            for block in read_blocks(file, options):
                lines = split_lines(block.text)
                trimmed = pc.utf8_ltrim_whitespace(lines)
                kept = (
                    pc.and_not(is_filled(trimmed), pc.starts_with(trimmed, comment)) if comment else is_filled(trimmed)
                )
                kept_lines.append(lines.filter(kept))
                self._blocks.append((file, np.flatnonzero(kept.to_numpy(zero_copy_only=False)) + block.first_line))
        self.untrimmed: pa.Array = pa.concat_arrays(kept_lines)
        self.text: pa.Array = pc.utf8_trim_whitespace(self.untrimmed)

    def error(self, row: int, problem: object) -> AsrevalError:
        places = ((file, number) for file, numbers in self._blocks for number in numbers)
        file, number = next(islice(places, row, None))
        return line_error(file, number, f"{problem}: {self.text[row].as_py()[:80]!r}")

    def require(self, is_sound: pa.Array, problem: str) -> None:
        """Fail at the first line for which `is_sound` is false."""
        if len(rows := pc.indices_nonzero(pc.invert(is_sound))):
            raise self.error(rows[0].as_py(), problem)


def split_lines(text: str) -> pa.Array:
    return pc.split_pattern(pa.array([text.removesuffix("\n")] if text else [], pa.large_string()), "\n").flatten()


def is_filled(texts: pa.Array) -> pa.Array:
    return pc.binary_length(texts).cast(pa.bool_())


def field(cells: pa.Array, index: int) -> pa.Array:
    """One field of every line; null where a line is too short."""
    offsets = value_offsets(cells)
    positions = offsets[:-1] + index
    return cells.values.take(to_arrow(positions, positions < offsets[1:]))
