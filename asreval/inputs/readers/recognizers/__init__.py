"""What recognizers write, as plain `text` and `words`. A new one is a module, and its name in a list here."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Protocol

from asreval.inputs.readers.recognizers import (
    amazon,
    assemblyai,
    azure,
    deepgram,
    funasr,
    google,
    ibm,
    lhotse,
    rev,
    speechmatics,
    whisper,
    whisper_cpp,
)
from asreval.inputs.readers.recognizers.phrases import folded
from asreval.inputs.readers.records import Record
from asreval.inputs.readers.source import RowError


class Recognizer(Protocol):
    NAME: str
    KEYS: set[str]  # `folded`; a record with none of these is not asked about

    def matches(self, record: Record) -> bool: ...

    def parse(self, records: list[Record]) -> list[Record]:
        """The utterances in one result, or in the messages of a stream."""


# A service answers for one recording, perhaps in many messages, and gives it no id that a reference would know.
SERVICES: tuple[Recognizer, ...] = (amazon, assemblyai, azure, deepgram, ibm, rev, speechmatics, whisper_cpp, google)
_TOOLKITS: tuple[Recognizer, ...] = (lhotse, funasr, whisper)


def recognizer_of(record: Record) -> Recognizer | None:
    return next((recognizer for recognizer in _candidates(tuple(record)) if recognizer.matches(record)), None)


@lru_cache(256)
def _candidates(keys: tuple[str, ...]) -> list[Recognizer]:
    return [recognizer for recognizer in (*SERVICES, *_TOOLKITS) if recognizer.KEYS & set(map(folded, keys))]


def parse(records: list[Record], row: int = 0) -> list[Record]:
    """The utterances in what one recognizer wrote about one recording. A fault is a RowError for `row`."""
    if not (recognizer := recognizer_of(records[0])):
        return records
    try:
        return recognizer.parse(records)
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError) as error:
        problem = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise RowError(row, f"looks like the output of {recognizer.NAME}, but cannot be read: {problem}") from None


def utterances_in(records: list[Record]) -> tuple[list[Record], Sequence[int]]:
    """The rows of a manifest, any of which may hold a recognizer's result, and the record that each came from."""
    if not _candidates(tuple(set().union(*records))):
        return records, range(len(records))
    rows, origins = [], []
    for index, record in enumerate(records):
        recognizer = recognizer_of(record)
        found = parse([record], index) if recognizer else [record]
        if recognizer and recognizer in SERVICES:
            found = [_beside(row, record, recognizer) for row in found]
        rows += found
        origins += [index] * len(found)
    return rows, origins


def _beside(row: Record, record: Record, service: Recognizer) -> Record:
    """A service's result, with the columns that the manifest's author put beside it."""
    replaced = service.KEYS | row.keys() - {"text"}
    return row | {key: value for key, value in record.items() if folded(key) not in replaced}
