"""Amazon Transcribe's batch results. Older ones name speakers only in a list of their own."""

from asreval.inputs.readers.recognizers.phrases import Phrase, Word, best, punctuated, seconds, utterance, with_speakers
from asreval.inputs.readers.records import Record

NAME = "Amazon Transcribe"
KEYS = {"results"}


def matches(record: Record) -> bool:
    results = record.get("results")
    return isinstance(results, dict) and isinstance(results.get("transcripts"), list)


def parse(records: list[Record]) -> list[Record]:
    return utterance(phrase for record in records for phrase in _phrases(record["results"]))


def _phrases(results: Record) -> list[Phrase]:
    labels = results.get("speaker_labels") or []
    labels = labels if isinstance(labels, list) else [labels]
    channels = (results.get("channel_labels") or {}).get("channels")
    if not channels:
        text = " ".join(part["transcript"] for part in results["transcripts"])
        return [Phrase(_words(results.get("items") or [], labels), text)]
    # `items` and `transcripts` then repeat the words of all the channels.
    phrases = []
    for channel in channels:
        name = channel["channel_label"]
        own_labels = [group for group in labels if group.get("channel_label", name) == name]
        phrases.append(Phrase(_words(channel["items"], own_labels), channel=name))
    return phrases


def _words(items: list[Record], labels: list[Record]) -> list[Word]:
    segments = [segment for group in labels for segment in group.get("segments") or []]
    turns = [
        (float(part["start_time"]), part.get("speaker_label", segment["speaker_label"]))
        for segment in segments
        for part in segment.get("items") or [segment]
    ]
    return with_speakers(punctuated(map(_item, items)), turns)


def _item(item: Record) -> Word | str:
    text = best(item["alternatives"])["content"]
    if item.get("type") == "punctuation":
        return text
    return Word(text, seconds(item.get("start_time")), seconds(item.get("end_time")), item.get("speaker_label"))
