"""NIST STM: recording, channel, speaker, start, end, an optional <label>, and the transcript."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.line_files import Lines
from asreval.inputs.readers.nist.conventions import COMMENT, marked_text
from asreval.inputs.readers.reading import with_notes
from asreval.inputs.roles import Side
from asreval.support.storage import InputFile

_LABEL = re.compile(r"<(\S*)>(?:\s+|$)")
_IGNORED = "ignore_time_segment_in_scoring"
_SCHEMA = pa.schema(
    [(name, pa.string()) for name in ("recording", "channel", "speaker")]
    + [("start", pa.float64()), ("end", pa.float64()), ("text", pa.string()), ("label", pa.string())]
)


class Segment(NamedTuple):
    recording: str
    channel: str
    speaker: str | None
    start: float
    end: float
    text: str | None
    label: str | None = None


def read(files: list[InputFile], side: Side, options: ReadOptions) -> Iterator[pa.Table]:
    lines = Lines(files, options, COMMENT)
    segments: list[Segment] = []
    ignored: list[Segment] = []
    for row, line in enumerate(lines.text.to_pylist()):
        try:
            segment = _parse(line)
        except ValueError as error:
            raise lines.error(row, error) from None
        (ignored if _IGNORED in line.lower() else segments).append(segment)
    yield segment_table(segments, ignored)


def _parse(line: str) -> Segment:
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
    return Segment(recording, channel, speaker, start, end, marked_text(text), label[1] if label else None)


def segment_table(segments: list[Segment], ignored: list[Segment]) -> pa.Table:
    """A row for each scored segment. The ignored ones are only noted, for the words that fall in them."""
    columns = {name: [segment[index] for segment in segments] for index, name in enumerate(_SCHEMA.names)}
    table = pa.table(columns, _SCHEMA).add_column(0, "utt_id", pa.array(_ids(segments, ignored), pa.string()))
    durations = pa.array([round(segment.end - segment.start, 9) for segment in segments], pa.float64())
    spans = [(segment.recording, segment.channel, segment.start, segment.end) for segment in ignored]
    return with_notes(table.append_column("duration", durations), ids_are_times=True, ignored=spans)


def _ids(segments: list[Segment], ignored: list[Segment]) -> list[str]:
    per_recording = Counter(segment.recording.casefold() for segment in (*segments, *ignored))
    seen: Counter[str] = Counter()
    ids = []
    for recording, channel, _, start, end, *_ in segments:
        id = recording
        if per_recording[recording.casefold()] > 1:
            id = "_".join(filter(None, [recording, channel, f"{start:08.3f}", f"{end:08.3f}"]))
        seen[id] += 1
        ids.append(id if seen[id] == 1 else f"{id}_{seen[id]}")
    return ids
