"""SRT and WebVTT, as text: the cues of a file are one utterance.

pysubs2 would take notes and cue names for speech, drop `<unk>`, and pass over a malformed cue.
"""

import html
import re

import pyarrow as pa

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.plain.txt import table_by_stem
from asreval.inputs.readers.source import line_error, read_text
from asreval.inputs.roles import Side
from asreval.support.arrays import text_array
from asreval.support.storage import InputFile

_TIME = r"(\d+:)?\d\d?:\d\d[,.]\d{3}"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}(\s.*)?")
_BLOCK = re.compile(r"(?:^.*\S.*\n?)+", re.MULTILINE)
_NOT_A_CUE = re.compile(r"(WEBVTT|NOTE|STYLE|REGION)\b")
_MARKUP = re.compile(rf"</?(?:[biucv]|font|lang|ruby|rt)(?:[ .][^>]*)?>|<{_TIME}>|\{{\\[^}}]*\}}", re.IGNORECASE)


def read(files: list[InputFile], side: Side, options: ReadOptions) -> pa.Table:
    return table_by_stem(files, text=text_array([_text(file, options) for file in files]))


def _text(file: InputFile, options: ReadOptions) -> str:
    text = read_text(file, options)
    spoken: list[str] = []
    for block in _BLOCK.finditer(text):
        lines = block[0].strip().split("\n")
        timings = [index for index, line in enumerate(lines) if "-->" in line]
        if not timings and _NOT_A_CUE.match(lines[0]):
            continue
        if fault := _fault(lines, timings):
            raise line_error(file, text.count("\n", 0, block.start()) + fault[0] + 1, fault[1])
        spoken += lines[timings[0] + 1 :]
    return " ".join(html.unescape(_MARKUP.sub("", " ".join(spoken))).split())


def _fault(lines: list[str], timings: list[int]) -> tuple[int, str] | None:
    """The line at which a block fails to be one cue, and why."""
    if not timings or timings[0] > 1:
        return 0, "text outside a cue; a cue has a line such as 00:00:01,000 --> 00:00:02,000"
    if not _TIMING.fullmatch(lines[timings[0]]):
        return timings[0], f"malformed cue times: {lines[timings[0]][:80]!r}"
    if len(timings) > 1:
        return timings[1], "no blank line before this cue"
    return None
