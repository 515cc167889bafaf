"""Azure Speech: batch transcription (v2 and v3), fast transcription, and the results of the SDK and of short audio."""

import re
from collections.abc import Iterator
from typing import Any

from asreval.inputs.readers.recognizers.phrases import Phrase, Word, best, folded, folded_keys, utterance
from asreval.inputs.readers.records import Record

NAME = "Azure Speech"
_FILE_KEYS = {"recognizedphrases", "combinedrecognizedphrases", "audiofileresults", "combinedphrases"}
KEYS = _FILE_KEYS | {"recognitionstatus", "nbest", "displaytext", "phrases"}
_TICKS, _MILLISECONDS = 10**7, 1000
_ISO_DURATION = r"P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?"


def matches(record: Record) -> bool:
    keys = set(map(folded, record))
    return bool(keys & {*_FILE_KEYS, "recognitionstatus"} or record.keys() & {"NBest", "DisplayText"})


def parse(records: list[Record]) -> list[Record]:
    phrases = [phrase for record in records for phrase in sorted(_phrases(folded_keys(record)), key=_start)]
    # Azure's own `duration` is not in seconds.
    return [row | {"duration": None} for row in utterance(phrases)]


def _start(phrase: Phrase) -> float:
    return (phrase.words[0].start or 0) if phrase.words else 0


def _phrases(record: Record) -> Iterator[Phrase]:
    if "audiofileresults" in record:
        for index, file in enumerate(record["audiofileresults"]):
            yield from (_phrase(part, _TICKS, index) for part in file["segmentresults"])
    elif "combinedphrases" in record:
        yield from (_phrase(part, _MILLISECONDS) for part in record.get("phrases") or record["combinedphrases"])
    elif parts := record.get("recognizedphrases") or record.get("combinedrecognizedphrases"):
        yield from (_phrase(part, _TICKS) for part in parts)
    elif record.get("nbest") or record.get("displaytext"):  # an interim result has only `Text`
        yield _phrase(record, _TICKS)


def _phrase(part: Record, per_second: int, channel: Any = 0) -> Phrase:
    """`per_second` is the unit of times whose names do not say it."""
    part = part | best(part.get("nbest"))
    text = part.get("display") or part.get("displaytext") or part.get("text") or part.get("lexical") or ""
    speaker = part.get("speaker", part.get("speakerid"))
    speaker = None if speaker in ("Unknown", "Unidentified") else speaker
    words = [
        Word(item.get("displaytext") or item.get("word") or item["text"], *_edges(item, per_second), speaker)
        for item in part.get("displaywords") or part.get("words") or []
    ]
    if text and not words and (edges := _edges(part, per_second))[0] is not None:
        words = [Word(text, *edges, speaker)]
    return Phrase(words, text, str(part.get("channel") or part.get("channelnumber") or channel))


def _edges(item: Record, per_second: int) -> tuple[float | None, float | None]:
    start, length = (_time(item, name, per_second) for name in ("offset", "duration"))
    return start, None if start is None or length is None else round(start + length, 9)


def _time(item: Record, name: str, per_second: int) -> float | None:
    for key, unit in ((f"{name}inticks", _TICKS), (f"{name}milliseconds", _MILLISECONDS), (name, per_second)):
        if (value := item.get(key)) is None:
            continue
        if found := re.fullmatch(_ISO_DURATION, str(value)):
            return sum(float(part or 0) * size for part, size in zip(found.groups(), (86400, 3600, 60, 1), strict=True))
        return float(value) / unit
    return None
