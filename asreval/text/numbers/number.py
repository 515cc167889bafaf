"""A written number that a language has found."""

from dataclasses import dataclass
from typing import Any

from asreval.text.numbers.shapes import AnyOf, value_of, values_of


@dataclass(slots=True, eq=False)
class Number:
    start: int  # in the text where it was first found
    end: int
    parsed: Any  # a `Shape`, or anything hashable in a subclass that has its own `value`
    currency: str  # or a unit that may sound like another; two numbers with different ones differ
    tokens: tuple[str, ...]  # the default reading

    @property
    def value(self) -> tuple[str, ...]:
        """The numeric fields, equal for equal things however they are written."""
        return value_of(self.parsed)

    @property
    def values(self) -> set[tuple[str, ...]]:
        """With those of its other meanings."""
        return values_of(self.parsed) if isinstance(self.parsed, AnyOf) else {self.value}
