"""Whether words can be taken for one number. With a silent dash, 3-10 would be read as 三十, and 20-1 as twenty one."""

from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass
from itertools import pairwise
from math import inf
from typing import Literal, NamedTuple

from asreval.text.numbers.shapes import Shape, Signed
from asreval.text.patterns import NOTHING, Choice, Pattern, either


class _Heard(NamedTuple):
    """The words of a number so far."""

    last: Literal["nothing", "zero", "units", "tens", "scale", "link", "point", "decimals"] = "nothing"
    scale: float = inf  # the latest in this group of digits; the next must be smaller
    group: float = inf  # the same for the scales that close a group


@dataclass(frozen=True)
class Cardinals:
    values: Mapping[str, int]
    scales: Set[str]  # the words that multiply what stands before them
    group: int  # the first scale that closes a group of digits: a thousand, or 万
    link: str  # as in "a hundred and five"
    point: str

    def may_be_one(self, *parts: Pattern) -> bool:
        """Whether some reading of these parts, one after the other, is a cardinal or a decimal."""
        return any(heard.last not in ("nothing", "link", "point") for heard in self._after(parts, {_Heard()}))

    def keeping_apart(self, first: Pattern, sign: Pattern, second: Pattern) -> Pattern:
        """Those readings of a sign that do not make one number of the two beside it."""
        readings = sign.options if isinstance(sign, Choice) else (sign,)
        joining = [word for word in (NOTHING, self.link) if word in readings and self.may_be_one(first, word, second)]
        return either(*(reading for reading in readings if reading not in joining))

    def signed(self, signed: Signed, sign: Pattern, read: Callable[[Shape], Pattern]) -> Pattern:
        """A number with the sign before it, which may connect it to another."""
        number = read(signed.form)
        return self.keeping_apart(read(signed.follows), sign, number) if signed.follows else sign, number

    def in_a_row(self, groups: list[Pattern], sign: Pattern) -> Pattern:
        """The groups of a code, with a sign between them."""
        later = ((self.keeping_apart(first, sign, second), second) for first, second in pairwise(groups))
        return groups[0], *later

    def _after(self, pattern: Pattern, states: set[_Heard]) -> set[_Heard]:
        if isinstance(pattern, str):
            return {after for heard in states if (after := self._step(heard, pattern))}
        if isinstance(pattern, Choice):
            return {after for option in pattern.options for after in self._after(option, states)}
        for part in pattern:
            states = states and self._after(part, states)
        return states

    def _step(self, heard: _Heard, word: str) -> _Heard | None:
        last, value = heard.last, self.values.get(word)
        if word == self.point:
            return heard._replace(last="point") if last in ("zero", "units", "tens", "scale") else None
        if word == self.link and last == "scale" and min(heard.scale, heard.group) >= 100:
            return heard._replace(last="link")
        if value is None:
            return None
        if word in self.scales:
            if value >= self.group:
                return _Heard("scale", inf, value) if value < heard.group and last not in ("link", "point") else None
            fits = value < heard.scale and last not in ("zero", "point", "decimals")
            return _Heard("scale", value, heard.group) if fits else None
        if last in ("point", "decimals"):
            return heard._replace(last="decimals") if value < 10 else None
        if not value:
            return _Heard("zero") if last == "nothing" else None
        fits = last in ("nothing", "scale", "link") or (last == "tens" and value < 10)
        return heard._replace(last="tens" if value >= 20 else "units") if fits else None
