"""NIST CTM: recording, channel, start, duration, word, and perhaps a confidence. A row for each channel."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.inputs.options import ReadOptions
from asreval.inputs.readers.line_files import Lines, field
from asreval.inputs.readers.nist.conventions import COMMENT, multiplied_out, word_forms
from asreval.inputs.roles import Side
from asreval.support.storage import InputFile
from asreval.text.alternatives import BEGIN, END, OR

_NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
_BLOCK_TAGS = ["<ALT_BEGIN>", "<ALT>", "<ALT_END>"]
# A word or marker, and the row of the line that gives its times; markers have none.
_Item = tuple[str, int | None]


def read(files: list[InputFile], side: Side, options: ReadOptions) -> Iterator[pa.Table]:
    lines = Lines(files, options, COMMENT)
    fields = pc.ascii_split_whitespace(lines.text)
    recordings, channels, starts, durations, words, confidences = (field(fields, i) for i in range(6))
    lines.require(words.is_valid(), "a CTM line must have recording, channel, start, duration and word")
    lines.require(
        pc.match_substring_regex(confidences, rf"(?i)^({_NUMBER}|<?NA>?|nan|-?inf|null|none|-|\*)$"),
        "what follows the word is not a confidence",
    )
    is_tag = pc.is_in(pc.ascii_upper(words), pa.array(_BLOCK_TAGS, words.type))
    start = _times(starts, is_tag, lines)
    end = np.round(start + _times(durations, is_tag, lines), 9)
    keys = pc.utf8_lower(pc.binary_join_element_wise(recordings, channels, pa.scalar(" ", channels.type)))
    track = keys.dictionary_encode().indices.to_numpy()
    first_rows = np.unique(track, return_index=True)[1]

    items = _items(words.cast(pa.string()), is_tag, track, start, lines)
    anchors = items["anchor"].to_numpy()
    items = items.take(np.lexsort((anchors, start[anchors], track[anchors])))
    rows = items["row"].combine_chunks()
    values = [items["word"].combine_chunks(), pa.array(start).take(rows), pa.array(end).take(rows)]
    offsets = np.cumsum([0, *np.bincount(track[anchors], minlength=len(first_rows))], dtype=np.int32)
    recordings, channels = (column.take(first_rows).cast(pa.string()) for column in (recordings, channels))
    yield pa.table(
        {
            "utt_id": _ids(recordings.to_pylist(), channels.to_pylist()),
            "words": pa.ListArray.from_arrays(offsets, pa.StructArray.from_arrays(values, ["word", "start", "end"])),
            "recording": recordings,
            "channel": channels,
        }
    )


def _times(texts: pa.Array, is_tag: pa.Array, lines: Lines) -> np.ndarray:
    texts = pc.if_else(is_tag, "0", texts)
    lines.require(pc.match_substring_regex(texts, f"^{_NUMBER}$"), "start and duration must be numbers")
    return texts.cast(pa.float64()).to_numpy()


def _ids(recordings: list[str], channels: list[str]) -> pa.Array:
    counts = Counter(map(str.lower, recordings))
    pairs = zip(recordings, channels, strict=True)
    return pa.array([name if counts[name.lower()] == 1 else f"{name}_{side}" for name, side in pairs], pa.string())


def _items(words: pa.Array, is_tag: pa.Array, track: np.ndarray, start: np.ndarray, lines: Lines) -> pa.Table:
    """Every word and marker, with the `row` that times it and the `anchor` row by which it is sorted."""
    is_plain = np.ones(len(words), bool)
    is_special = pc.or_(is_tag, pc.match_substring_regex(words, r"^[(@]|;"))
    special: list[tuple[str, int | None, int]] = []
    for first in pc.indices_nonzero(is_special).to_pylist():
        if not is_plain[first]:
            continue
        options, last = _stretch(words, first, track, lines)
        is_plain[first : last + 1] = False
        timed = [row for option in options for _, row in option if row is not None]
        anchor = min(timed, key=lambda row: start[row], default=first)
        special += [(*item, anchor) for item in _marked(options)] if timed else []
    rows = np.flatnonzero(is_plain)
    plain = pa.table({"word": words.take(rows), "row": rows, "anchor": rows})
    columns = {name: [item[index] for item in special] for index, name in enumerate(plain.column_names)}
    return pa.concat_tables([plain, pa.table(columns, plain.schema)])


def _stretch(words: pa.Array, first: int, track: np.ndarray, lines: Lines) -> tuple[list[list[_Item]], int]:
    """The alternatives of the word or block that starts at row `first`, and its last row."""

    def forms(row: int) -> list[_Item]:
        return [(form, row) for form in word_forms(words[row].as_py())]

    def choices(options: list[list[list[_Item]]]) -> list[list[_Item]]:
        try:
            return [[item for item in items if item[0]] for items in multiplied_out(options)]
        except ValueError as error:
            raise lines.error(first, error) from None

    opening = words[first].as_py().upper()
    if opening not in _BLOCK_TAGS:
        return choices([[forms(first)]]), first
    if opening != "<ALT_BEGIN>":
        raise lines.error(first, "no <ALT_BEGIN> before this line")
    options: list[list[list[_Item]]] = [[]]
    for row in range(first + 1, len(words)):
        word = words[row].as_py().upper()
        if word == "<ALT_BEGIN>" or track[row] != track[first]:
            break
        if word == "<ALT_END>":
            return choices(options), row
        if word == "<ALT>":
            options.append([])
        else:
            options[-1].append(forms(row))
    raise lines.error(first, "no <ALT_END> closes this block")


def _marked(options: list[list[_Item]]) -> Iterator[_Item]:
    if len(options) == 1:
        yield from options[0]
        return
    for index, option in enumerate(options):
        yield (OR if index else BEGIN), None
        yield from option
    yield END, None
