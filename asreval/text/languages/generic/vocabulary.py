"""What is written beside numbers and how it is said, by CLDR: units, currencies, magnitudes and months."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

from babel import Locale, localedata
from babel.dates import tokenize_pattern
from babel.numbers import get_decimal_symbol

from asreval.text.characters import half_width, is_invisible, stands_alone
from asreval.text.languages.generic.rules import common, rules_for
from asreval.text.languages.generic.terms import Terms
from asreval.text.languages.generic.writing import Writing

_FEW_COUNTRIES = 3


class Month(NamedTuple):
    number: int
    is_abbreviated: bool


@lru_cache(maxsize=128)
def vocabulary_for(tag: str) -> "Vocabulary":
    return Vocabulary(tag)


class Vocabulary:
    def __init__(self, tag: str) -> None:
        self._rules = rules_for(tag)
        self._writing = Writing(self._rules)
        names = (tag.replace("-", "_"), tag.rpartition("-")[0].replace("-", "_"), tag.partition("-")[0], "root")
        self._locale = Locale.parse(next(name for name in names if name and localedata.exists(name)))
        self._data = self._locale._data  # Babel has no public way to the plural forms of units and currencies
        self.point = get_decimal_symbol(self._locale)
        self.unit_names, self.currency_names = cache(self._unit_names), cache(self._currency_names)
        self.date_template = cache(self._date_template)

    def _terms(self, entries: Iterable[tuple[str, Any]]) -> Terms[Any]:
        return Terms(((self._as_folded(written), meaning) for written, meaning in entries), self._writing.lower)

    def _as_folded(self, written: str) -> str:
        """As a transcript has it by the time that numbers are looked for. A closing dot may be left out."""
        text = "".join(half_width(c) for c in written if not is_invisible(c)).translate(self._writing.letters).strip()
        return text if stands_alone(text[:1] or " ") else text.removesuffix(".")

    @cached_property
    def written_terms(self) -> list[str]:
        """Everything that may belong to a number beside it."""
        tables = (self.units, self.currencies, self.magnitudes, self.months, self.clock_terms)
        return [*(term for table in tables for term in table.written), *self.date_links]

    def plural(self, number: int) -> str:
        return self._locale.plural_form(number)

    # Units

    @cached_property
    def units(self) -> Terms[str]:
        """The language's own abbreviations, then the international ones."""
        listed = common()["units"]
        own = [
            (pattern.replace("{0}", ""), unit)
            for unit in listed
            for pattern in self._unit_patterns(unit, "short").values()
            if "{0}" in pattern and pattern not in self.unit_names(unit)
        ]
        given = [(written, unit) for written, unit in self._rules.abbreviations.items() if unit in listed]
        return self._terms([*given, *own, *((written, unit) for unit, signs in listed.items() for written in signs)])

    def _unit_patterns(self, unit: str, length: str) -> dict[str, str]:
        patterns = self._data["unit_patterns"].get(unit, {}).get(length, {})
        return {form: pattern for form, pattern in patterns.items() if form != "per"}

    def _unit_names(self, unit: str, plural: str = "other") -> list[str]:
        """Patterns with {0} for the number, the one for this plural form first."""
        patterns = _in_order(self._unit_patterns(unit, "long"), plural)
        worded = [pattern for pattern in patterns if "{0}" in pattern and not re.search("[%‰٪°/]", pattern)]
        return self._rules.units.get(unit, []) + worded

    def per_unit(self, unit: str) -> list[str]:
        """The patterns for so much per this unit."""
        pattern = self._data["unit_patterns"].get(unit, {}).get("long", {}).get("per", "/")
        return [] if "/" in pattern else [pattern]

    # Currencies

    @cached_property
    def currencies(self) -> Terms[str]:
        symbols = [(symbol, code) for code, symbol in self._locale.currency_symbols.items() if symbol != code]
        given = [(written, code) for written, code in self._rules.abbreviations.items() if code.isupper()]
        listed = [(written, code) for code, signs in common()["currencies"].items() for written in (code, *signs)]
        # A lone letter is more often something else.
        return self._terms(
            [*given, *(entry for entry in symbols if not re.fullmatch(r"[A-Za-z]\.?", entry[0])), *listed]
        )

    def _currency_names(self, code: str, plural: str = "other", in_full: bool = False) -> list[str]:
        """Dollars, then US dollars. With `in_full` it is the other way round, if many countries have that name."""
        full = self._full_names(code, plural)
        short = [*self._rules.currencies.get(code, []), *map(self._head_word, full)]
        is_shared = any(len(self._countries[name]) > _FEW_COUNTRIES for name in short)
        return list(dict.fromkeys(full + short if in_full and is_shared else short + full))

    def _full_names(self, code: str, plural: str = "other") -> list[str]:
        names = _in_order(self._data["currency_names_plural"].get(code, {}), plural)
        return [self._writing.plain(name) for name in (*names, self._locale.currencies.get(code, code)) if name != code]

    def _head_word(self, name: str) -> str:
        """The word that most countries' currencies share, or else the one that stands where "dollar" does."""
        words = [word for word in name.split() if len(word) > 2] or [name]
        return max(words if self._noun_comes_first else reversed(words), key=lambda word: len(self._countries[word]))

    @cached_property
    def _countries(self) -> defaultdict[str, set[str]]:
        countries = defaultdict(set)
        for code in map(str, self._locale.currencies):
            for word in " ".join(self._full_names(code)).split():
                countries[word].add(code[:2])
        return countries

    @cached_property
    def _noun_comes_first(self) -> bool:
        return len({name.split()[0] for code in ("CAD", "AUD") for name in self._full_names(code)[:1]}) == 1

    # Magnitudes

    @cached_property
    def magnitudes(self) -> Terms[int]:
        """Million and its abbreviations, with their powers of ten."""
        return self._terms((word, power) for length in ("long", "short") for word, power, _ in self._compact(length))

    def magnitude_names(self, power: int, plural: str = "other") -> list[str]:
        return _in_order({form: word for word, own, form in self._compact_names if own == power}, plural)

    @cached_property
    def _compact_names(self) -> list[tuple[str, int, str]]:
        return list(self._compact("long"))

    def _compact(self, length: str) -> Iterator[tuple[str, int, str]]:
        for form, patterns in self._locale.compact_decimal_formats.get(length, {}).items():
            for size, pattern in patterns.items():
                if match := re.fullmatch(r"(0+)\s*([^0;\s][^0;]*)", pattern.pattern):
                    yield match[2].replace("'", ""), len(size) - len(match[1]), form

    # Dates and times

    @cached_property
    def months(self) -> Terms[Month]:
        """Names only: where months go by numbers, a date in words needs no rule."""
        return self._terms(
            (name, Month(number, width == "abbreviated"))
            for width in ("wide", "abbreviated")
            for context in ("format", "stand-alone")
            for number, name in self._locale.months[context][width].items()
            if not re.search(r"\d", name)
        )

    def month_names(self, month: int) -> list[str]:
        return [self._locale.months[context]["wide"][month] for context in ("format", "stand-alone")]

    def _date_template(self, with_year: bool) -> str:
        """The long date, less its abbreviations."""
        layout = self._locale.date_formats["long"] if with_year else self._locale.datetime_skeletons["MMMMd"]
        fields = {"d": "{day}", "M": "{month}", "L": "{month}", "y": "{year}"}
        parts = tokenize_pattern(re.sub(r"'\w+(?:'\.|\.')", "", layout.pattern))
        return " ".join(
            fields.get(part[0], "") if kind == "field" else self._writing.plain(str(part)) for kind, part in parts
        )

    @cached_property
    def date_links(self) -> list[str]:
        """The words between a day and its month."""
        return [word for word in self.date_template(with_year=False).split() if word[0] != "{"]

    @cached_property
    def month_comes_first(self) -> bool:
        """In a date of digits that ends with the year."""
        return self._locale.date_formats["short"].pattern.startswith("M")

    @cached_property
    def clock_words(self) -> list[str]:
        skeleton = self._locale.datetime_skeletons.get("H")
        words = [str(part) for kind, part in tokenize_pattern(skeleton.pattern if skeleton else "") if kind == "chars"]
        return [word for word in (*self._rules.clock_words, *words) if self._writing.plain(word)]

    @cached_property
    def clock_terms(self) -> Terms[str]:
        return self._terms((word, word) for word in (*self.clock_words, "h"))


def _in_order(by_plural: Any, first: str) -> list[str]:
    return list(dict.fromkeys(by_plural[form] for form in sorted(by_plural, key=lambda form: (form != first, form))))
