"""Rev AI's JSON: monologues of words and punctuation."""

from typing import Any

from asreval.inputs.readers.recognizers.phrases import Phrase, Word, punctuated, utterance
from asreval.inputs.readers.records import Record, is_objects

NAME = "Rev"
KEYS = {"monologues"}


def matches(record: Record) -> bool:
    return is_objects(record.get("monologues"))


def parse(records: list[Record]) -> list[Record]:
    return utterance(
        Phrase(punctuated(_item(element, monologue.get("speaker")) for element in monologue["elements"]))
        for record in records
        for monologue in record["monologues"]
    )


def _item(element: Record, speaker: Any) -> Word | str:
    text = element["value"].strip()
    if element.get("type") == "punct" or not any(map(str.isalnum, text)):
        return text
    # Transcripts by people have clock times, which the parser of words reads.
    start, end = element.get("ts", element.get("timestamp")), element.get("end_ts", element.get("end_timestamp"))
    return Word(text, start, end, speaker)
