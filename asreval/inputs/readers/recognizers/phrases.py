"""What the adapters share: words and phrases, and how they make up an utterance."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from asreval.inputs.readers.records import Record


class Word(NamedTuple):
    text: str
    start: float | None = None
    end: float | None = None
    speaker: Any = None


class Phrase(NamedTuple):
    """A stretch of one channel. Without a text, its words are joined."""

    words: list[Word]
    text: str | None = None
    channel: Any = None


def utterance(phrases: Iterable[Phrase]) -> list[Record]:
    """One row for a recording. Several channels are merged in order of time, and count as different speakers."""
    spoken = [phrase for phrase in phrases if phrase.words or (phrase.text or "").strip()]
    if len({phrase.channel for phrase in spoken}) > 1:
        words = [_on_channel(word, phrase.channel) for phrase in spoken for word in _words(phrase)]
        is_timed = all(word.start is not None for word in words)
        spoken = [Phrase(sorted(words, key=lambda word: word.start or 0) if is_timed else words)]
    texts = [(phrase.text or "").strip() or " ".join(word.text for word in phrase.words) for phrase in spoken]
    is_text_only = spoken and not any(phrase.words for phrase in spoken)
    return [{"text": " ".join(texts), "words": None if is_text_only else [w for p in spoken for w in _words(p)]}]


def failure() -> list[Record]:
    """A job that failed has a missing transcript, not an empty one."""
    return [{"text": None, "words": None}]


def _words(phrase: Phrase) -> list[Word]:
    return phrase.words or [Word((phrase.text or "").strip())]


def _on_channel(word: Word, channel: Any) -> Word:
    is_named = word.speaker is not None and word.speaker != channel
    return word._replace(speaker=f"{channel}/{word.speaker}" if is_named else channel)


def punctuated(items: Iterable[Word | str]) -> list[Word]:
    """Words, with each mark between them joined to the one that it belongs to."""
    words: list[Word] = []
    opening = ""
    for item in items:
        if isinstance(item, Word):
            words.append(item._replace(text=opening + item.text) if opening else item)
            opening = ""
        elif mark := item.strip():
            if not words or mark in "¿¡" or unicodedata.category(mark[0]) in ("Ps", "Pi"):
                opening += mark
            else:
                words[-1] = words[-1]._replace(text=words[-1].text + mark)
    return words


def with_speakers(words: list[Word], turns: Iterable[tuple[float, Any]]) -> list[Word]:
    """Give words the speaker of the turn, a start and a name, that they begin in. A later turn corrects one like it."""
    names = dict(turns)
    starts = sorted(names)

    def speaker(start: float) -> Any:
        return names[starts[max(bisect_right(starts, start) - 1, 0)]]

    return [
        word._replace(speaker=speaker(word.start))
        if names and word.speaker is None and word.start is not None
        else word
        for word in words
    ]


def seconds(value: Any, per_second: float = 1) -> float | None:
    return None if value is None else float(value) / per_second


def best(alternatives: Sequence[Record] | None) -> Record:
    """Services put the likeliest alternative first."""
    return alternatives[0] if alternatives else {}


def folded(key: str) -> str:
    """A key as it is in camelCase, PascalCase and snake_case alike."""
    return key.lower().replace("_", "")


def folded_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {folded(key): folded_keys(item) for key, item in value.items()}
    return list(map(folded_keys, value)) if isinstance(value, list) else value
