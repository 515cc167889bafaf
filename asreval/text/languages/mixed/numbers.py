"""What English and Chinese have in common about written numbers."""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property, lru_cache
from typing import Any

from asreval.text import rule_data
from asreval.text.forms import Form
from asreval.text.language import Language, SymbolPlace
from asreval.text.languages.mixed import scanner, tables
from asreval.text.languages.mixed.roles import Habits
from asreval.text.numbers import Number
from asreval.text.numbers.cardinals import Cardinals
from asreval.text.numbers.neighbours import FIRST_HAN
from asreval.text.numbers.shapes import Amount, Name, Shape, Signed
from asreval.text.patterns import Pattern, default_reading

_PUNCTUATION = ".,;:!?()[]{}\"'“”‘’…。、—–-"


class SharedNumbers(Language):
    """Both write numbers in the same ways, and each says them in its own."""

    habits: Habits
    symbols: dict[str, Any]  # the language's symbols.toml

    def read_shape(self, shape: Shape) -> Pattern:
        raise NotImplementedError

    def cardinals(self) -> Cardinals:
        raise NotImplementedError

    def common_default(self, amount: Amount) -> tuple[str, ...] | None:
        """The default reading of the commonest amounts, without building their pattern."""
        raise NotImplementedError

    def symbol(self, symbol: str, place: SymbolPlace) -> Form | None:
        readings = self.symbols.get(place, {}).get(symbol)
        return Form.read_as(readings) if readings else None

    def names_a_key(self, before: str, after: str) -> bool:
        """Whether a * or a # between these texts is a telephone's key."""
        before, after = before.casefold(), after.casefold()
        return bool(re.search(self.symbols["keys"]["before"], before) or re.match(self.symbols["keys"]["after"], after))

    def read_number(self, number: Number) -> Pattern:
        return self.read_shape(number.parsed)

    def find_numbers(self, text: str) -> Iterator[Number]:
        """Between them the numbers cover every ASCII digit."""
        last = None
        for start, end, shape, currency in scanner.scan(text, self.habits):
            number = Number(start, end, shape, currency, tuple(map(self.spoken_token, self._default(shape))))
            if last and not isinstance(shape, Signed) and not any(map(str.isalnum, text[last.end : start])):
                self._keep_apart(last, number, text[last.end : start])
            yield number
            last = number

    def _keep_apart(self, last: Number, number: Number, gap: str) -> None:
        """Items of a list are not one number: 20, 3 must not have the tokens of 23, nor 3、5 a reading of 35."""
        before = last.tokens[1:] if isinstance(last.parsed, Signed) and last.parsed.symbol == "pause" else last.tokens
        if self._run_together(before, number.tokens):
            number.parsed = Signed("pause", True, number.parsed)
            number.tokens = tuple(map(self.spoken_token, default_reading(self.read_number(number))))
        elif gap.strip() and max(last.end - last.start, number.end - number.start) <= 2:
            number.parsed = Signed(",", True, number.parsed)

    @cached_property
    def _run_together(self) -> Callable[[tuple[str, ...], tuple[str, ...]], bool]:
        return lru_cache(maxsize=1024)(self.cardinals().may_be_one)

    def _default(self, shape: Shape) -> tuple[str, ...]:
        if isinstance(shape, Name):
            return (shape.written,)
        return (isinstance(shape, Amount) and self.common_default(shape)) or default_reading(self.read_shape(shape))

    def number_bounds(self, text: str, start: int, end: int) -> tuple[int, int]:
        if idle := _idle_opening().match(text, start, end):
            start = idle.end()
        return start, start + len(text[start:end].rstrip(",。 "))


@cache
def _idle_opening() -> re.Pattern[str]:
    leading = "".join(tables.word_list("leading") | tables.word_list("code_cues"))
    return re.compile(f"(?:(?![{leading}])[^\\0-{FIRST_HAN}]|,)+(?=[0-9])")


def spoken_kinds(folder: str) -> dict[str, str]:
    """The expressions of a language's spoken.toml, with their parts put in."""
    data = rule_data.load(f"languages/{folder}/spoken")
    kinds: dict[str, str] = data["kinds"]
    for name, part in data["parts"].items():
        kinds = {kind: pattern.replace(f"{{{name}}}", f"(?:{part})") for kind, pattern in kinds.items()}
    return kinds


def is_number_context(piece: str) -> bool:
    words = tables.context_words()
    if piece in words:
        return True
    if piece.isalpha():
        return False
    core = piece.strip(_PUNCTUATION).removeprefix("/")
    # The first part of km/h or million-dollar.
    return core in words or core.partition("/")[0].partition("-")[0] in words
