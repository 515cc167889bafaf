"""Deal out a hypothesis among the time segments of a reference."""

import math
import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.inputs.matching.sides import SideTable
from asreval.support.errors import AsrevalError
from asreval.text.alternatives import BEGIN, END

# Two segments are the same stretch of speech when neither edge is further off than this, in seconds.
_SAME_SEGMENT = 1.0
_TOKEN = re.compile(f"{BEGIN}[^{END}]*{END}|\\S+")
_NO_TIMES = (
    "the reference divides its recordings into segments, but {} has no word times by which to divide it "
    "likewise; give it as CTM, STM or JSON with timed words"
)
Track = tuple[str, str]


class Segment(NamedTuple):
    start: float
    end: float
    id: str | None  # None for a segment that is not scored
    speaker: str | None


class Timeline:
    """The segments of one channel of one recording."""

    def __init__(self, spans: list[Segment]) -> None:
        self.spans = sorted(spans, key=lambda span: span.start)

    @cached_property
    def _limits(self) -> np.ndarray:
        # sclite holds a segment's end in single precision, which decides where a word centred on it goes.
        ends = np.array([span.end for span in self.spans[:-1]], np.float32).astype(np.float64)
        return np.maximum.accumulate(ends)

    def places(self, middles: np.ndarray) -> np.ndarray:
        """As in sclite, a segment takes the next words centred before its end; the last takes the rest."""
        return np.searchsorted(self._limits, np.maximum.accumulate(middles), side="right")

    def same_segment(self, start: float, end: float, speaker: str | None) -> int | None:
        first = bisect_left(self.spans, start - _SAME_SEGMENT, key=lambda span: span.start)
        last = bisect_right(self.spans, start + _SAME_SEGMENT, key=lambda span: span.start)
        near = [
            (abs(span.start - start) + abs(span.end - end), span.speaker != speaker, index)
            for index, span in enumerate(self.spans[first:last], first)
            if abs(span.end - end) <= _SAME_SEGMENT
        ]
        return min(near)[2] if near else None


def names_recordings(ref: SideTable, hyp: SideTable) -> bool:
    """Whether some hypothesis stands for a whole recording that the reference has in segments."""
    recordings = {recording.casefold() for recording, *_ in (*ref.tracks(), *ref.notes.get("ignored", []))}
    divided = recordings - {str(id).casefold() for id in ref.ids.to_pylist()}
    return not divided.isdisjoint(recording for recording, _ in _folded_tracks(hyp))


def _folded_tracks(side: SideTable) -> list[Track]:
    return [(recording.casefold(), channel.casefold()) for recording, channel in side.tracks()]


def _timelines(ref: SideTable, hyp: SideTable) -> list[Timeline | None]:
    """For each row of the hypothesis, the reference's segments on the same channel."""
    spans: dict[str, dict[str, list[Segment]]] = {}
    rows = zip(_folded_tracks(ref), ref.spans(), ref.ids.to_pylist(), ref.values("speaker"), strict=True)
    for (recording, channel), times, id, speaker in rows:
        spans.setdefault(recording, {}).setdefault(channel, []).append(Segment(*times, id, speaker))
    for recording, channel, start, end in ref.notes.get("ignored", []):
        channels = spans.setdefault(recording.casefold(), {})
        channels.setdefault(channel.casefold(), []).append(Segment(start, end, None, None))
    tracks = _folded_tracks(hyp)
    hyp_channels: dict[str, set[str]] = {}
    for recording, channel in tracks:
        hyp_channels.setdefault(recording, set()).add(channel)
    found: dict[Track, Timeline] = {}
    for recording, channel in set(tracks):
        channels = spans.get(recording, {})
        if len(hyp_channels[recording]) == 1 and (len(channels) == 1 or (channels and not channel)):
            found[recording, channel] = Timeline([span for group in channels.values() for span in group])
        elif channel in channels:
            found[recording, channel] = Timeline(channels[channel])
    return [found.get(track) for track in tracks]


def recordings_to_segments(ref: SideTable, hyp: SideTable) -> pa.Table:
    """Split each recording's words among its segments. One that the reference lacks stays whole."""
    lists = hyp.column("hyp_words").combine_chunks() if hyp.has("hyp_words") else None
    if lists is None or not _has_times(lists.type):
        raise AsrevalError(_NO_TIMES.format("the hypothesis"))
    words = lists.flatten()
    middles = _middles(words)
    bounds = np.cumsum([0, *pc.list_value_length(lists).fill_null(0).to_pylist()])
    rows: list[int] = []
    ids: list[str | None] = []
    sizes: list[int] = []
    recordings = zip(hyp.ids.to_pylist(), hyp.values("hyp"), _timelines(ref, hyp), strict=True)
    for row, (id, text, timeline) in enumerate(recordings):
        times = middles[bounds[row] : bounds[row + 1]]
        if timeline and (len(times) or str(text or "").strip()) and not np.isfinite(times).any():
            raise AsrevalError(_NO_TIMES.format(f"the hypothesis for {id!r}"))
        timeline = timeline or Timeline([Segment(0, math.inf, id, None)])
        places = timeline.places(times)
        sizes += np.bincount(places, minlength=len(timeline.spans)).tolist()
        ids += [span.id for span in timeline.spans]
        rows += [row] * len(timeline.spans)
    dealt = pa.ListArray.from_arrays(np.cumsum([0, *sizes], dtype=np.int32), words)
    scored = [index for index, id in enumerate(ids) if id is not None]
    kept = dealt.take(pa.array(scored, pa.int64()))
    return hyp.regrouped([rows[i] for i in scored], [id for id in ids if id is not None], "hyp_words", kept)


def _has_times(kind: pa.DataType) -> bool:
    item = getattr(kind, "value_type", kind)
    return pa.types.is_struct(item) and {"word", "start", "end"} <= {field.name for field in item}


def _middles(words: pa.StructArray) -> np.ndarray:
    """The time that places each word. Untimed words follow the one before; alternatives move as one."""
    start, end = (words.field(edge).cast(pa.float64()).to_numpy(zero_copy_only=False) for edge in ("start", "end"))
    middles = start + np.nan_to_num(np.round(end - start, 9)) / 2
    middles[~np.isfinite(middles)] = -math.inf
    begins, ends = (pc.indices_nonzero(pc.equal(words.field("word"), mark)).to_pylist() for mark in (BEGIN, END))
    for first, last in zip(begins, ends, strict=False):
        middles[first] = middles[first:last].max()
    return middles


def segments_to_segments(ref: SideTable, hyp: SideTable) -> pa.Table:
    """Pair segments with like times; deal out the words of any other as if evenly spaced."""
    timelines, spans = _timelines(ref, hyp), hyp.spans()
    texts, speakers, own_ids = hyp.values("hyp"), hyp.values("speaker"), hyp.ids.to_pylist()
    groups = _groups(hyp)
    parts: dict[tuple[object, str | None], tuple[int, list[str]]] = {}
    started: set[tuple[object, Timeline]] = set()
    for row in sorted(range(len(spans)), key=lambda row: spans[row][0]):
        timeline, (start, end), text = timelines[row], spans[row], texts[row] or ""
        if timeline is None:
            parts[groups[row], own_ids[row]] = (row, [text])
            continue
        if (groups[row], timeline) not in started:
            started.add((groups[row], timeline))
            parts |= {(groups[row], span.id): (row, []) for span in timeline.spans}
        if (same := timeline.same_segment(start, end, speakers[row])) is not None:
            tokens, places = [text], [same]
        else:
            tokens = _TOKEN.findall(text)
            places = timeline.places(np.linspace(start, end, 2 * len(tokens) + 1)[1::2]).tolist()
        for token, place in zip(tokens, places, strict=True):
            parts[groups[row], timeline.spans[place].id][1].append(token)
    return _joined(hyp, [(id, *part) for (_, id), part in parts.items() if id is not None])


def whole_recordings(hyp: SideTable) -> pa.Table:
    """The segments of each channel, joined in order of time."""
    tracks, spans, texts, groups = hyp.tracks(), hyp.spans(), hyp.values("hyp"), _groups(hyp)
    channels: dict[str, set[str]] = {}
    parts: dict[tuple[object, Track], tuple[int, list[str]]] = {}
    for row in sorted(range(len(spans)), key=lambda row: spans[row][0]):
        channels.setdefault(tracks[row][0], set()).add(tracks[row][1])
        parts.setdefault((groups[row], tracks[row]), (row, []))[1].append(texts[row] or "")
    ids = {track: track[0] if len(channels[track[0]]) == 1 else "_".join(track) for _, track in parts}
    return _joined(hyp, [(ids[track], *part) for (_, track), part in parts.items()])


def _groups(hyp: SideTable) -> list[object]:
    """Partition folders may put several systems in one table; their segments must stay apart."""
    return list(zip(hyp.values("dataset"), hyp.values("system"), strict=True))


def _joined(hyp: SideTable, parts: list[tuple[str, int, list[str]]]) -> pa.Table:
    texts = pa.array([" ".join(filter(None, pieces)) for _, _, pieces in parts], pa.string())
    return hyp.regrouped([row for _, row, _ in parts], [id for id, _, _ in parts], "hyp", texts)
