"""A written number, with its default reading and, on request, all the others."""

import re
from collections.abc import Iterator
from functools import cache

from asreval.text.languages.chinese import amounts as chinese_amounts
from asreval.text.languages.chinese import numbers as chinese
from asreval.text.languages.english import amounts as english_amounts
from asreval.text.languages.english import numbers as english
from asreval.text.languages.generic import numbers as other_languages
from asreval.text.numbers import scanner, tables
from asreval.text.numbers.shapes import Amount, Name, Shape, value_of
from asreval.text.patterns import Pattern, default_reading

_READERS = {"en": english.read, "zh": chinese.read}
_COMMON_DEFAULTS = {"en": english_amounts.common_default, "zh": chinese_amounts.common_default}
_PUNCTUATION = ".,;:!?()[]{}\"'“”‘’…。、—–-"


class Number:
    """`start` and `end` are offsets in the text; `tokens` is the default reading."""

    __slots__ = ("currency", "end", "parsed", "start", "tokens")

    def __init__(self, start: int, end: int, form: Shape, currency: str, language: str) -> None:
        self.start, self.end, self.parsed, self.currency = start, end, form, currency
        tokens = None
        if isinstance(form, Amount) and language in _COMMON_DEFAULTS:
            tokens = _COMMON_DEFAULTS[language](form)
        elif isinstance(form, Name):
            tokens = (form.written,)
        self.tokens: tuple[str, ...] = tokens or default_reading(self.readings(language))

    @property
    def value(self) -> tuple[str, ...]:
        """The numeric fields, equal for equal things however they are written."""
        return value_of(self.parsed)

    def readings(self, language: str) -> Pattern:
        if language in _READERS:
            return _READERS[language](self.parsed)
        return other_languages.read(self.parsed, language) or self.tokens

    def __repr__(self) -> str:
        return f"Number({self.start}, {self.end}, {' '.join(self.tokens)!r}, {self.value}, {self.currency!r})"


def find_numbers(text: str, language: str) -> Iterator[Number]:
    """The numbers in `text`, left to right. Between them they cover every ASCII digit."""
    scan = scanner.scan if language in _READERS else other_languages.scan
    for start, end, form, currency in scan(text, language):
        yield Number(start, end, form, currency, language)


def number_bounds(text: str, start: int, end: int, language: str) -> tuple[int, int]:
    """A part of the text in which `find_numbers` finds the same, so that more texts can share its answer."""
    if language not in _READERS:
        return start, end
    if idle := _idle_opening().match(text, start, end):
        start = idle.end()
    return start, start + len(text[start:end].rstrip(",。 "))


@cache
def _idle_opening() -> re.Pattern[str]:
    leading = "".join(tables.word_list("leading") | tables.word_list("code_cues"))
    return re.compile(f"(?:(?![{leading}])[^\\0-{tables.FIRST_HAN}]|,)+(?=[0-9])")


def is_number_context(word: str) -> bool:
    """Whether the grammars need to see this case-folded piece when it stands beside a number."""
    words = tables.context_words()
    if word in words:
        return True
    if word.isalpha():
        return False
    core = word.strip(_PUNCTUATION)
    # The first part of km/h or million-dollar.
    return core in words or core.partition("/")[0].partition("-")[0] in words


def is_link(word: str) -> bool:
    """Whether the grammars need to see this case-folded piece when it stands between two numbers."""
    return word in tables.word_list("links")


def is_numeral(token: str) -> bool:
    """Whether this token is a spelled-out numeral."""
    return token in tables.numerals()


def number_words() -> frozenset[str]:
    """Every word for which one of the three tests above holds."""
    return tables.context_words() | tables.word_list("links") | tables.numerals()
