"""AssemblyAI's transcripts, whose times are milliseconds."""

from asreval.inputs.readers.recognizers.phrases import Phrase, Word, failure, seconds, utterance, with_speakers
from asreval.inputs.readers.records import Record, is_objects

NAME = "AssemblyAI"
KEYS = {"status", "confidence", "utterances", "audiourl", "audioduration", "acousticmodel", "speechmodel"}


def matches(record: Record) -> bool:
    """Other tools have `text` and `words` too, but not with whole numbers for times under these names."""
    words = record.get("words")
    if not (is_objects(words) and words):
        return record.keys() >= {"audio_url", "words"} and record.get("status") in ("completed", "error")
    times = [word.get(edge) for word in words for edge in ("start", "end")]
    if "confidence" in words[0]:
        return "text" in words[0] and all(str(time).removesuffix(".0").isdigit() for time in times)
    return "text" in words[0] and record.get("status") == "completed" and all(type(time) is int for time in times)


def parse(records: list[Record]) -> list[Record]:
    if any(record.get("status") == "error" for record in records):
        return failure()
    return utterance(phrase for record in records for phrase in _phrases(record))


def _phrases(record: Record) -> list[Phrase]:
    channels: dict[str | None, list[Word]] = {}
    for item in record["words"] or []:
        word = Word(item["text"], seconds(item["start"], 1000), seconds(item["end"], 1000), item.get("speaker"))
        channels.setdefault(item.get("channel"), []).append(word)
    if len(channels) > 1:
        return [Phrase(words, channel=channel) for channel, words in channels.items()]
    turns = [(float(turn["start"]) / 1000, turn.get("speaker")) for turn in record.get("utterances") or []]
    return [Phrase(with_speakers(next(iter(channels.values()), []), turns), record.get("text"))]
