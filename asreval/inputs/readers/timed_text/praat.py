"""The tiers of a TextGrid in any of Praat's forms: long, short, chronological or binary.

praatio misreads exponents, negative times and comments, and stops in silence at an interval that it cannot parse.
"""

import re
import struct
from io import BytesIO
from typing import NamedTuple

# To Praat a text file is a series of texts, numbers and flags. All else in it is a comment.
_TEXT = r'"((?:[^"]++|"")*+)"'
_NUMBER = r'([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)[^\s"!]*'
_COMMENT = r'[\s=]++|!.*|\[[^\]"\n]*\]|(?!<\w+>|[-+]?\.?\d)[^\s="]++'
_TOKEN = re.compile(rf"(?:{_COMMENT})*+(?:{_TEXT}|(<\w+>)|{_NUMBER}|\Z)")
_CHRONOLOGICAL = "Praat chronological TextGrid text file"
BINARY = b"ooBinaryFile"


class Tier(NamedTuple):
    name: str
    has_intervals: bool  # or else points
    intervals: list[tuple[str, float, float]]


class TextValues:
    """A text file's values, one by one. Raises ValueError for one of another kind than is asked for."""

    def __init__(self, content: str) -> None:
        self._content = content
        self._tokens = _TOKEN.finditer(content)
        self._coming = next(self._tokens)

    def has_more(self) -> bool:
        return self._coming.lastindex is not None

    def text(self) -> str:
        return self._next(1, "a text in quotes").replace('""', '"')

    def exists(self) -> bool:
        return self._next(2, "<exists>") == "<exists>"

    def time(self) -> float:
        return float(self._next(3, "a number"))

    def count(self) -> int:
        return int(self.time())

    class_name = text

    def _next(self, group: int, expected: str) -> str:
        token = self._coming
        if token.lastindex == group:
            self._coming = next(self._tokens)
            return token[group]
        if token.lastindex is None:
            raise ValueError("the file breaks off")
        line = self._content.count("\n", 0, token.end()) + 1
        raise ValueError(f"line {line} has {token[token.lastindex][:40]} where {expected} belongs")


class BinaryValues:
    def __init__(self, content: bytes) -> None:
        self._stream = BytesIO(content.removeprefix(BINARY))

    def class_name(self) -> str:
        return self._bytes(self._unpack(">B")).decode("latin-1")

    def text(self) -> str:
        if (size := self._unpack(">H")) != 0xFFFF:
            return self._bytes(size).decode("latin-1")
        # The size counts characters, and one that begins with a high surrogate takes two units.
        units = b""
        for _ in range(self._unpack(">H")):
            units += self._bytes(2)
            units += self._bytes(2) if 0xD8 <= units[-2] <= 0xDB else b""
        return units.decode("utf-16-be")

    def exists(self) -> bool:
        return bool(self._unpack(">B"))

    def time(self) -> float:
        return self._unpack(">d")

    def count(self) -> int:
        return self._unpack(">i")

    def _unpack(self, layout: str) -> int:
        return struct.unpack(layout, self._bytes(struct.calcsize(layout)))[0]

    def _bytes(self, size: int) -> bytes:
        if len(data := self._stream.read(size)) < size:
            raise ValueError("the file breaks off")
        return data


def text_grid(content: str | bytes) -> tuple[list[Tier], float]:
    """The tiers and the duration. Raises ValueError."""
    values = BinaryValues(content) if isinstance(content, bytes) else TextValues(content)
    if isinstance(values, TextValues) and values.text() == _CHRONOLOGICAL:
        return _chronological(values)
    if not values.class_name().startswith("TextGrid"):
        raise ValueError("it holds another of Praat's objects")
    duration = -values.time() + values.time()
    tiers = []
    for _ in range(values.count() if values.exists() else 0):
        tiers.append(tier := _tier(values))
        count = values.count()
        for done in range(count):
            try:
                _add_item(tier, values)
            except ValueError as error:
                raise ValueError(f"in tier {tier.name!r}, after {done} of {count} intervals, {error}") from None
    if isinstance(values, TextValues) and values.has_more():
        raise ValueError("it has more intervals or tiers than it declares")
    return tiers, duration


def _chronological(values: TextValues) -> tuple[list[Tier], float]:
    duration = -values.time() + values.time()
    tiers = [_tier(values) for _ in range(values.count())]
    while values.has_more():
        if not 1 <= (number := values.count()) <= len(tiers):
            raise ValueError(f"there is no tier {number}")
        _add_item(tiers[number - 1], values)
    return tiers, duration


def _tier(values: TextValues | BinaryValues) -> Tier:
    kind, name, _, _ = values.class_name(), values.text(), values.time(), values.time()
    return Tier(name, kind.startswith("IntervalTier"), [])


def _add_item(tier: Tier, values: TextValues | BinaryValues) -> None:
    start = values.time()
    end = values.time() if tier.has_intervals else start
    tier.intervals.append((values.text(), start, end))
