"""SRT and WebVTT. The cues of a file are one utterance, and keep their times and voices.

pysubs2 would take notes and cue names for speech, drop `<unk>`, and pass over a malformed cue.
"""

import re
from collections.abc import Iterator

import pyarrow as pa

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.plain.txt import table_by_stem
from asreval.inputs.readers.source import line_error, read_text
from asreval.inputs.readers.timed_text.cues import TIME, Cue, clock_seconds, cue_parts, without_rolling
from asreval.inputs.roles import Side
from asreval.inputs.words import word_lists
from asreval.support.storage import InputFile

_TIMING = re.compile(rf"\s*({TIME})\s*-->\s*({TIME})(?:\s.*)?")
_NOT_A_CUE = re.compile(r"(WEBVTT|NOTE|STYLE|REGION)\b")
_BLOCK = re.compile(r"^[^\S\n]*+\S.*(?:\n.+)*+", re.MULTILINE)
# A line of spaces is part of a WebVTT cue, but people also leave one before the next cue's name or times.
_SPACES_BETWEEN_CUES = re.compile(r"\n[^\S\n]++(?=\n(?:.++\n)?.*-->)")


def read(files: list[InputFile], side: Side, options: ReadOptions) -> Iterator[pa.Table]:
    spoken = [[part for cue in without_rolling(_cues(file, options)) for part in cue_parts(cue)] for file in files]
    texts = [" ".join(part.text for part in parts) for parts in spoken]
    yield table_by_stem(files, text=pa.array(texts, pa.string()), cues=word_lists(spoken))


def _cues(file: InputFile, options: ReadOptions) -> list[Cue]:
    text = _SPACES_BETWEEN_CUES.sub("\n", read_text(file, options))
    is_vtt = text.lstrip().startswith("WEBVTT")
    cues = []
    for block in _BLOCK.finditer(text):
        lines = block[0].split("\n")
        timings = [index for index, line in enumerate(lines) if "-->" in line]
        if fault := _fault(lines, timings, is_vtt):
            raise line_error(file, text.count("\n", 0, block.start()) + fault[0] + 1, fault[1])
        for first, last in zip(timings, [*timings[1:], len(lines)], strict=False):
            start, end = map(clock_seconds, _TIMING.findall(lines[first])[0])
            cues.append(Cue(start, end, lines[first + 1 : last]))
    return sorted(cues, key=lambda cue: cue.start)


def _fault(lines: list[str], timings: list[int], is_vtt: bool) -> tuple[int, str] | None:
    """The line at which a block fails to be cues or a note, and why."""
    if (not timings or timings[0] > 1) and not _NOT_A_CUE.match(lines[0].lstrip()):
        return 0, "text outside a cue; a cue has a line such as 00:00:01,000 --> 00:00:02,000"
    for index in timings:
        if not _TIMING.fullmatch(lines[index]):
            return index, f"malformed cue times: {lines[index][:80]!r}"
    # In WebVTT the times alone start a cue. In SRT its number would be taken for speech.
    return (timings[1], "no blank line before this cue") if len(timings) > 1 and not is_vtt else None
