"""Deepgram: the response for a recording, or the messages of a live stream."""

from collections.abc import Iterator

from asreval.inputs.readers.recognizers.phrases import Phrase, Word, best, seconds, utterance
from asreval.inputs.readers.records import Record

NAME = "Deepgram"
KEYS = {"results", "channelindex", "isfinal", "transactionkey", "timestamp"}


def matches(record: Record) -> bool:
    results, channel = record.get("results"), record.get("channel")
    is_response = isinstance(results, dict) and isinstance(results.get("channels"), list)
    is_message = isinstance(channel, dict) and "alternatives" in channel
    return is_response or is_message or record.get("type") == "SpeechStarted" or "transaction_key" in record


def parse(records: list[Record]) -> list[Record]:
    return utterance(phrase for record in records for phrase in _phrases(record))


def _phrases(record: Record) -> Iterator[Phrase]:
    # `utterances` and `paragraphs` only repeat the channels' words.
    if "results" in record:
        yield from (_phrase(channel, index) for index, channel in enumerate(record["results"]["channels"]))
    elif isinstance(record.get("channel"), dict) and record.get("is_final", True):
        yield _phrase(record["channel"], record.get("channel_index", [0])[0])


def _phrase(channel: Record, index: int) -> Phrase:
    alternative = best(channel["alternatives"])
    return Phrase(list(map(_word, alternative.get("words") or [])), alternative.get("transcript"), index)


def _word(item: Record) -> Word:
    text = item.get("punctuated_word") or item["word"]
    return Word(text, seconds(item["start"]), seconds(item["end"]), item.get("speaker"))
