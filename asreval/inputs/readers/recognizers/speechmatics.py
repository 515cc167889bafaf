"""Speechmatics: batch results, real-time messages, and the first version of its JSON."""

from collections.abc import Iterator

from asreval.inputs.readers.recognizers.phrases import Phrase, Word, best, punctuated, seconds, utterance, with_speakers
from asreval.inputs.readers.records import Record, is_objects

NAME = "Speechmatics"
KEYS = {"results", "job", "message", "speakers"}
_MESSAGES = ("RecognitionStarted", "AudioAdded", "AddPartialTranscript", "AddTranscript")
_UNKNOWN_SPEAKER = "UU"


def matches(record: Record) -> bool:
    results, words = record.get("results"), record.get("words")
    if is_objects(results) and results:
        return "type" in results[0] and "alternatives" in results[0]
    if is_objects(words) and words:
        return words[0].keys() >= {"name", "time"}
    return record.get("message") in _MESSAGES or record.keys() >= {"job", "format"}


def parse(records: list[Record]) -> list[Record]:
    if "words" in records[0]:
        return utterance(map(_first_version, records))
    channels: dict[str | None, list[Word | str]] = {}
    for record in records:
        if record.get("message", "AddTranscript") == "AddTranscript":
            for result in record.get("results") or []:
                channels.setdefault(result.get("channel", record.get("channel")), []).extend(_items(result))
    return utterance(Phrase(punctuated(items), channel=channel) for channel, items in channels.items())


def _items(result: Record) -> Iterator[Word | str]:
    """Nothing for a change of speaker. An entity gives its written form."""
    alternative = best(result.get("alternatives"))
    if result["type"] == "punctuation":
        yield alternative["content"]
    elif result["type"] != "speaker_change":
        speaker = alternative.get("speaker")
        times = seconds(result.get("start_time")), seconds(result.get("end_time"))
        yield Word(alternative["content"], *times, None if speaker == _UNKNOWN_SPEAKER else speaker)


def _first_version(record: Record) -> Phrase:
    def item(word: Record) -> Word | str:
        start, text = float(word["time"]), word["name"]
        return text if text in (".", ",", "?", "!") else Word(text, start, round(start + float(word["duration"]), 9))

    turns = [(float(turn["time"]), turn["name"]) for turn in record.get("speakers") or []]
    named = [(start, None if name == _UNKNOWN_SPEAKER else name) for start, name in turns]
    return Phrase(with_speakers(punctuated(map(item, record["words"])), named))
