"""NIST STM: recording, channel, speaker, start, end, an optional <label>, and the transcript."""

import math
import re
from collections.abc import Iterator

import pyarrow as pa

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.line_files import Lines
from asreval.inputs.readers.nist.conventions import COMMENT, marked_text
from asreval.inputs.roles import Side
from asreval.support.storage import InputFile

_LABEL = re.compile(r"<(\S*)>(?:\s+|$)")
_SEGMENT = pa.struct(
    [(name, pa.string()) for name in ("recording", "channel", "speaker")]
    + [("start", pa.float64()), ("end", pa.float64()), ("text", pa.string()), ("label", pa.string())]
)


def read(files: list[InputFile], side: Side, options: ReadOptions) -> Iterator[pa.Table]:
    lines = Lines(files, options, COMMENT)
    segments = []
    for row, line in enumerate(lines.text.to_pylist()):
        try:
            segments.append(_segment(line))
        except ValueError as error:
            raise lines.error(row, error) from None
    yield pa.Table.from_struct_array(pa.array(segments, _SEGMENT))


def _segment(line: str) -> tuple[str, str, str, float, float, str, str | None]:
    try:
        recording, channel, speaker, start_text, end_text, *rest = line.split(None, 5)
        start, end = float(start_text), float(end_text)
    except ValueError:
        raise ValueError("an STM line must start with recording, channel, speaker, start and end") from None
    if not (math.isfinite(end - start) and start <= end):
        raise ValueError("the segment does not end after it starts")
    text = "".join(rest)
    if label := _LABEL.match(text):
        text = text[label.end() :]
    return recording, channel, speaker, start, end, marked_text(text), label[1] if label else None
