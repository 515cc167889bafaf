"""What Whisper and its kin, FunASR and Lhotse put in a JSON record, as plain `text` and `words`."""

import re
from typing import Any

from asreval.inputs.readers.records import Record
from asreval.inputs.words import from_milliseconds, seconds

_SPECIAL_KEYS = frozenset(["supervisions", "alignment", "segments", "chunks", "timestamp", "result"])
_HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_FUNASR_TOKEN = re.compile(rf"[{_HAN}]|[^\W{_HAN}]+(?:['’.-][^\W{_HAN}]+)*")
_FUNASR_TAG = re.compile(r"<\|[^|]*\|>")


def utterances_in(record: Record) -> list[Record]:
    """The record, or the supervisions of a Lhotse cut. Raises ValueError for a time that is none."""
    if _SPECIAL_KEYS.isdisjoint(record):
        return [record]
    if is_objects(record.get("supervisions")):
        offset = seconds(record.get("start")) or 0.0
        return [_with_words(_shifted(supervision, offset)) for supervision in record["supervisions"]]
    return [_with_words(record)]


def is_objects(value: Any) -> bool:
    return isinstance(value, list) and all(type(item) is dict for item in value)


def is_timed_text(items: Any) -> bool:
    """Whether this is a list of the segments or words of one recording."""
    return is_objects(items) and all(
        ("text" in item or "word" in item) and ({"start", "end"} <= item.keys() or _has_time_pair(item))
        for item in items
    )


def _has_time_pair(item: Record) -> bool:
    return isinstance(item.get("timestamp"), list) and len(item["timestamp"]) == 2 and not _is_funasr(item)


def _shifted(supervision: Record, offset: float) -> Record:
    """A cut counts time from its own start; a supervision on its own, from the recording's."""
    start = seconds(supervision.get("start"))
    return supervision if start is None or not offset else supervision | {"start": str(round(start + offset, 9))}


def _with_words(record: Record) -> Record:
    record = dict(record)
    if _is_funasr(record):
        record["words"] = _funasr_words(record)
        del record["timestamp"]
    if isinstance(alignment := record.get("alignment"), dict) and isinstance(alignment.get("word"), list):
        items = [_lhotse_item(item) for item in record.pop("alignment")["word"]]
        record.setdefault("words", [item for item in items if item.get("symbol")])
    for key in ("chunks", "segments", "result"):
        parts: Any = record.get(key)
        if is_objects(parts) and all("text" in part or "word" in part for part in parts):
            _take_parts(record, record.pop(key), pieces_are_spaced=key == "chunks")
    return record


def _take_parts(record: Record, parts: list[Record], pieces_are_spaced: bool) -> None:
    record.pop("word_segments", None)
    if not record.get("words"):
        record["words"] = [word for part in parts for word in _words_of(part)]
    if "text" not in record and not pieces_are_spaced and all("text" in part for part in parts):
        record["text"] = " ".join(str(part["text"] or "").strip() for part in parts)


def _words_of(segment: Record) -> list[Any]:
    """A segment without times for its words lends its own to all of them."""
    if _is_funasr(segment):
        return _funasr_words(segment) or [segment["text"]]
    words = segment.get("words")
    return words if words and isinstance(words, list) else [segment]


def _lhotse_item(item: Any) -> Record:
    if isinstance(item, list):
        return dict(zip(("symbol", "start", "duration"), item, strict=False))
    return item if isinstance(item, dict) else {"symbol": item}


def _is_funasr(record: Record) -> bool:
    pairs = record.get("timestamp")
    is_pairs = isinstance(pairs, list) and all(isinstance(pair, list) and len(pair) == 2 for pair in pairs)
    return is_pairs and isinstance(record.get("text"), str) and not is_objects(record.get("words") or None)


def _funasr_words(record: Record) -> list[Any] | None:
    """FunASR times each Han character or word in milliseconds. Without a fit there are no times."""
    pairs = record["timestamp"]
    text = _FUNASR_TAG.sub(" ", record["text"])
    for tokens in (record.get("words"), text.split(), _FUNASR_TOKEN.findall(text)):
        if isinstance(tokens, list) and len(tokens) == len(pairs):
            return [(token, *map(from_milliseconds, pair)) for token, pair in zip(tokens, pairs, strict=True)]
    return None
