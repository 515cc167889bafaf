"""Whisper and its kin: faster-whisper, WhisperX, OpenAI's API, the transformers pipeline, and Vosk."""

import re
from typing import Any

from asreval.inputs.readers.recognizers import funasr
from asreval.inputs.readers.records import Record, is_objects
from asreval.inputs.roles import KNOWN_NAMES, comparable

NAME = "Whisper"
KEYS = {"chunks", "segments", "result"}
_ROW_KEYS = {"text", "utt_id", "id", "key", "audio_filepath", "ref"}
_SEGMENT_KEYS = {"text", "words", "speaker", "speaker_id", "lang", "language", "duration"}


def matches(record: Record) -> bool:
    key = _parts_key(record)
    is_row = not _ROW_KEYS.isdisjoint(record)
    return key == "chunks" or (key is not None and (is_row or is_one_recording(record[key])))


def parse(records: list[Record]) -> list[Record]:
    return list(map(_utterance, records))


def is_one_recording(items: Any) -> bool:
    """Whether these are a recognizer's segments or words, not utterances that happen to have times."""
    if not (is_objects(items) and all(map(_is_timed_text, items))):
        return False
    keys = set(map(comparable, items[0] if items else ()))
    if keys & {"seek", "avg_logprob"}:
        return True
    names_audio = any(re.search("audio|file|path|wav|name|session", key) for key in keys)
    return not names_audio and not keys & KNOWN_NAMES - _SEGMENT_KEYS - {"word"}


def _is_timed_text(item: Record) -> bool:
    has_pair = isinstance(item.get("timestamp"), list) and len(item["timestamp"]) == 2 and not funasr.matches(item)
    return ("text" in item or "word" in item) and ({"start", "end"} <= item.keys() or has_pair)


def _parts_key(record: Record) -> str | None:
    for key in sorted(KEYS & record.keys()):
        if is_objects(record[key]) and all("text" in part or "word" in part for part in record[key]):
            return key
    return None


def _utterance(record: Record) -> Record:
    key = _parts_key(record) or ""
    parts = record[key]
    row = {name: value for name, value in record.items() if name not in (key, "word_segments")}
    if not row.get("words") or any(part.get("speaker") is not None for part in parts):
        row["words"] = [word for part in parts for word in _words(part)]
    # Chunks carry their own spaces, and may be parts of words.
    if "text" not in row and key != "chunks" and all("text" in part for part in parts):
        row["text"] = " ".join(str(part["text"] or "").strip() for part in parts)
    return row


def _words(segment: Record) -> list[Any]:
    """A segment lends its speaker to words that have none, and its times where it has no words."""
    if funasr.matches(segment):
        return funasr.words_of(segment) or [segment["text"]]
    words, speaker = segment.get("words"), segment.get("speaker")
    if not (words and isinstance(words, list)):
        return [segment]
    if speaker is None or not is_objects(words):
        return words
    return [word if word.get("speaker") is not None else word | {"speaker": speaker} for word in words]
