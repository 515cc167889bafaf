"""Finding signs and abbreviations beside a number."""

import re
from collections.abc import Callable, Iterable
from typing import Generic, NamedTuple, TypeVar

# A letter or mark that carries a word on. In Korean and in scripts without spaces, a word may end anywhere.
LETTER = r"(?:[^\W\d_\u0e00-\u109f\u1780-\u17ff\u3000-\ud7ff]|[\u0300-\u036f\u0900-\u0963\u0980-\u0dff])"
_INSIDE_A_WORD = re.compile(f"(?<={LETTER})'?{LETTER}")
_GAP = re.compile(r"(?:(?<=\D)\.)? ?")  # the dot is that of an abbreviation before

Meaning = TypeVar("Meaning")


class Term(NamedTuple, Generic[Meaning]):
    meaning: Meaning
    written: str
    start: int
    end: int


class Terms(Generic[Meaning]):
    """The longest term wins, and of equal ones the first that was given. Only a lone letter must match in case."""

    def __init__(self, entries: Iterable[tuple[str, Meaning]], lower: Callable[[str], str]) -> None:
        self._lower = lower
        self._exact = dict(reversed([entry for entry in entries if entry[0]]))
        self._caseless = {lower(written): meaning for written, meaning in self._exact.items() if len(written) > 1}
        self.written = self._exact.keys()
        self._longest = max(map(len, self._exact), default=0)

    def after(self, text: str, position: int) -> Term[Meaning] | None:
        """The term that begins here, or after a space."""
        start = gap.end() if (gap := _GAP.match(text, position)) else position
        ends = range(min(start + self._longest, len(text)), start, -1)
        return next(filter(None, (self._term(text, start, end) for end in ends)), None)

    def before(self, text: str, floor: int, position: int) -> Term[Meaning] | None:
        """The term that ends here, or before a space, and begins no earlier than `floor`."""
        end = floor + len(text[floor:position].removesuffix(" "))
        starts = range(max(end - self._longest, floor), end)
        return next(filter(None, (self._term(text, start, end) for start in starts)), None)

    def _term(self, text: str, start: int, end: int) -> Term[Meaning] | None:
        written = text[start:end]
        meaning = self._exact.get(written) or self._caseless.get(self._lower(written))
        if not meaning or _INSIDE_A_WORD.match(text, start) or _INSIDE_A_WORD.match(text, end):
            return None
        return Term(meaning, written, start, end)
