"""Lhotse's supervisions, alone or in cuts. Each is an utterance, timed from the start of its recording."""

from collections.abc import Iterator
from typing import Any

from asreval.inputs.readers.records import Record, is_objects

NAME = "Lhotse"
KEYS = {"supervisions", "tracks", "alignment", "featvalue"}


def matches(record: Record) -> bool:
    alignment, tracks = record.get("alignment"), record.get("tracks")
    is_aligned = isinstance(alignment, dict) and isinstance(alignment.get("word"), list)
    is_mixed = is_objects(tracks) and any("cut" in track for track in tracks)
    return is_aligned or is_mixed or is_objects(record.get("supervisions")) or record.get("type") == "PaddingCut"


def parse(records: list[Record]) -> list[Record]:
    return [row for record in records for row in _utterances(record)]


def _utterances(record: Record) -> Iterator[Record]:
    if record.get("tracks"):
        # A mix is a recording of its own, which no single audio file holds.
        for supervision in _mixed(record, 0):
            supervision.pop("channel", None)
            yield supervision | {"recording_id": record.get("id", record.get("source_id"))}
    elif "alignment" in record:
        yield _shifted(record, 0, 0)
    else:
        for supervision in record.get("supervisions", []):
            row = _shifted(supervision, float(record.get("start", 0)), 0)
            yield row | _audio(record.get("recording"), row.get("start"))


def _mixed(cut: Record, offset: float) -> Iterator[Record]:
    for track in cut.get("tracks", []):
        if not track.get("mute"):
            yield from _mixed(track["cut"], offset + float(track.get("offset", 0)))
    for supervision in cut.get("supervisions", []):
        yield _shifted(supervision, offset, offset - float(cut.get("start", 0)))


def _shifted(supervision: Record, by: float, words_by: float) -> Record:
    """A supervision counts time from the start of its cut, but its words count from that of the recording."""
    row = dict(supervision)
    if by and "start" in row:
        row["start"] = _later(row["start"], by)
    if items := (row.pop("alignment", None) or {}).get("word"):
        words = [word for word in map(_item, items) if word.get("symbol")]
        row.setdefault("words", [w | {"start": _later(w["start"], words_by)} for w in words] if words_by else words)
    return row


def _later(time: Any, by: float) -> str:
    return str(round(float(time) + by, 9))


def _item(item: Any) -> Record:
    if isinstance(item, list):
        return dict(zip(("symbol", "start", "duration"), item, strict=False))
    return item if isinstance(item, dict) else {"symbol": item}


def _audio(recording: Record | None, start: Any) -> Record:
    sources = (recording or {}).get("sources") or []
    is_one_file = len(sources) == 1 and sources[0].get("type") in ("file", "url")
    return {"audio": sources[0]["source"], "offset": start} if is_one_file else {}
