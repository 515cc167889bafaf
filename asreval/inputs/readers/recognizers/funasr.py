"""FunASR, which times each Han character or word in milliseconds, and names speakers by the sentence."""

import re

from asreval.inputs.readers.recognizers.phrases import Word, seconds
from asreval.inputs.readers.records import Record, is_objects

NAME = "FunASR"
KEYS = {"timestamp"}
_HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_TOKEN = rf"[{_HAN}]|[^\W{_HAN}]+(?:['’.-][^\W{_HAN}]+)*"
_TAG = r"<\|[^|]*\|>"


def matches(record: Record) -> bool:
    pairs = record.get("timestamp")
    is_pairs = isinstance(pairs, list) and all(isinstance(pair, list) and len(pair) == 2 for pair in pairs)
    return is_pairs and isinstance(record.get("text"), str) and not is_objects(record.get("words") or None)


def parse(records: list[Record]) -> list[Record]:
    return list(map(_utterance, records))


def words_of(record: Record) -> list[Word] | None:
    """None where the times do not fit the text."""
    pairs, text = record.get("timestamp") or [], re.sub(_TAG, " ", record["text"])
    for tokens in (record.get("words"), text.split(), re.findall(_TOKEN, text)):
        if isinstance(tokens, list) and len(tokens) == len(pairs):
            return [
                Word(token, seconds(start, 1000), seconds(end, 1000), record.get("spk"))
                for token, (start, end) in zip(tokens, pairs, strict=True)
            ]
    return None


def _utterance(record: Record) -> Record:
    row = {key: value for key, value in record.items() if key not in ("timestamp", "sentence_info")}
    sentences = record.get("sentence_info") or []
    if not any("spk" in sentence for sentence in sentences):
        return row | {"words": words_of(record)}
    return row | {"words": [word for sentence in sentences for word in _sentence_words(sentence)]}


def _sentence_words(sentence: Record) -> list[Word]:
    text = sentence.get("text") or sentence.get("sentence") or ""
    whole = Word(text, seconds(sentence.get("start"), 1000), seconds(sentence.get("end"), 1000), sentence.get("spk"))
    return words_of(sentence | {"text": text}) or [whole]
