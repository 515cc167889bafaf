"""A form: one written unit, with its default tokens and its other readings."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import TYPE_CHECKING, Any

from asreval.text.patterns import Choice, Pattern

if TYPE_CHECKING:
    from asreval.text.language import Language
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
    is_numeral: bool = False  # a number in words; set by the lexicon
    id: int = -1  # given by the lexicon
    _variants: "dict[object, Form] | None" = None

    @classmethod
    def read_as(cls, readings: Iterable[str]) -> "Form":
        """From readings written out with spaces between tokens, the default first."""
        first, *others = (tuple(reading.split()) for reading in readings)
        return cls(first, others=tuple(others))

    def as_filler(self) -> "Form":
        return Form((), Kind.FILLER, (self.tokens, *self.others))

    def variant(self, **changes: Any) -> "Form":
        """This form with other fields. It is made once, so that it has one id."""
        self._variants = self._variants or {}
        if (key := tuple(changes.items())) not in self._variants:
            self._variants[key] = replace(self, id=-1, _variants=None, **changes)
        return self._variants[key]

    def silenced(self, kind: Kind = Kind.FILLER) -> "Form":
        """Dropped, though it still matches where the other side keeps it."""
        return self.variant(tokens=(), kind=kind, others=(self.tokens, *self.others), number=None, digits="")

    def kept(self) -> "Form":
        """A dropped filler, put back."""
        return self.variant(tokens=self.others[0], kind=Kind.WORD, others=self.others[1:])

    def cue(self, reading: tuple[str, ...]) -> str:
        """A token that sets this reading apart from the default."""
        return next((token for token in reading if token not in self.tokens), "")

    def readings(self, languages: "Iterable[Language]") -> Pattern:
        spoken = [language.read_number(self.number) for language in languages] if self.number else []
        return Choice(self.tokens, *self.others, *spoken)


# A form and where it stands in a text.
Span = tuple[Form, int, int]
