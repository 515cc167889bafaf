"""A form: one written unit, with its default tokens and its other readings."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING

from asreval.text.patterns import Choice, Pattern

if TYPE_CHECKING:
    from asreval.text.numbers import Number


class Kind(IntEnum):
    WORD = 0
    FILLER = 1  # dropped; its first other reading is the filler itself
    NUMBER = 2
    ALTERNATIVES = 3  # spelled out by the transcript, as NIST's formats allow
    UNCLEAR = 4  # a `*`
    NAME_START = 5
    NAME_END = 6
    ROW_END = 7


@dataclass(slots=True, eq=False)
class Form:
    tokens: tuple[str, ...]
    kind: Kind = Kind.WORD
    others: tuple[tuple[str, ...], ...] = ()
    number: "Number | None" = None
    digits: str = ""
    hyphenated: bool = False  # written with a hyphen, so it may join its neighbour even as a function word
    id: int = -1  # given by the lexicon

    @classmethod
    def read_as(cls, readings: Iterable[str]) -> "Form":
        """From readings written out with spaces between tokens, the default first."""
        first, *others = (tuple(reading.split()) for reading in readings)
        return cls(first, others=tuple(others))

    def as_filler(self) -> "Form":
        return Form((), Kind.FILLER, (self.tokens, *self.others))

    def cue(self, reading: tuple[str, ...]) -> str:
        """A token that sets this reading apart from the default."""
        return next((token for token in reading if token not in self.tokens), "")

    def readings(self, languages: Iterable[str]) -> Pattern:
        spoken = [self.number.readings(language) for language in languages] if self.number else []
        return Choice(self.tokens, *self.others, *spoken)


# A form and where it stands in a text.
Span = tuple[Form, int, int]
