"""The tables in this folder, indexed on first use."""

from functools import cache, lru_cache
from typing import Any, NamedTuple

from asreval.text import rule_data
from asreval.text.numbers.neighbours import FIRST_HAN
from asreval.text.patterns import Choice, Pattern, either

VULGAR_FRACTIONS = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"


class Unit(NamedTuple):
    name: str  # its first spelling
    power: int = 1


def load(name: str) -> dict[str, Any]:
    return rule_data.load(f"languages/mixed/{name}")


def spoken(language: str) -> dict[str, Any]:
    """The readings in the folder of that name."""
    return rule_data.load(f"languages/{language}/numbers")


def _inflected(word: str, plural: bool) -> Pattern:
    singular, _, ending = word.partition("/")
    if not ending:
        return word
    many = singular + ending if ending in ("s", "es") else ending
    # Both are always accepted: "a ten dollar bill".
    return Choice(many, singular) if plural else Choice(singular, many)


@lru_cache(maxsize=2048)
def say(readings: str, plural: bool = False) -> Pattern:
    """The pattern for the tables' notation: "mile/s an hour|mph", "公里|千米"."""
    options: list[Pattern] = []
    for reading in readings.split("|"):
        tokens: list[Pattern] = []
        for word in reading.split():
            tokens += word if word[0] >= FIRST_HAN else [_inflected(word, plural)]
        options.append(tokens[0] if len(tokens) == 1 else tuple(tokens))
    return either(*options)


@cache
def word_list(key: str, file: str = "words") -> frozenset[str]:
    return frozenset(load(file)[key].split())


@cache
def ordinals() -> dict[str, str]:
    words = spoken("english")["ordinals"].split()
    return dict(zip(words[::2], words[1::2], strict=True))


@cache
def months() -> dict[str, int]:
    lines = load("words")["months"]
    return {word: number for number, line in enumerate(lines, 1) for word in line.split()}


def month_name(month: int) -> str:
    return str(load("words")["months"][month - 1].split()[0])


@cache
def magnitudes() -> dict[str, int]:
    """The power of ten of each magnitude word and abbreviation."""
    words = load("words")
    powers = words["magnitudes"]
    return {**powers, **{short: powers[word] for short, word in words["short_magnitudes"].items()}}


@cache
def short_magnitudes() -> dict[str, str]:
    return dict(load("words")["short_magnitudes"])


@cache
def currency_spellings() -> dict[str, str]:
    """The code of each symbol and abbreviation, in capitals."""
    rows = load("currencies")["currencies"]
    return {spelling: code for code, row in rows.items() for spelling in (code, *row.split())}


@cache
def currency_names() -> dict[str, str]:
    rows = load("currencies")["names"]
    return {name: code for code, names in rows.items() for name in names.split()}


@cache
def _units() -> dict[str, Unit]:
    rows = load("units")["units"]
    units = {spelling: Unit(row.split()[0]) for row in rows for spelling in row.split()}
    for length in word_list("lengths", "units"):
        for power, marks in ((2, "²2"), (3, "³3")):
            units |= {length + mark: Unit(units[length].name, power) for mark in marks}
    for spelling, found in list(units.items()):
        if len(spelling) > 1:
            units.setdefault(spelling.lower(), found)
    return units


@cache
def unit_initials() -> frozenset[str]:
    """日 and 号 are left out, since only a date takes them as its unit."""
    initials = {spelling[0] for spelling in _units()} - {"日", "号"}
    # The last two are the kelvin and ohm signs, whose lower case is that of other letters.
    return frozenset(initials | {initial.upper() for initial in initials} | {"\u212a", "\u2126"})


def unit(written: str) -> Unit | None:
    units = _units()
    return units.get(written) or (units.get(written.lower()) if len(written) > 1 else None)


@cache
def numerals() -> frozenset[str]:
    digits = spoken("chinese")["digits"]
    return frozenset((*ordinals(), *ordinals().values(), *digits, *word_list("other_numerals")))


@cache
def context_words() -> frozenset[str]:
    """Every piece that a grammar looks at beside a number, case-folded."""
    entries = {*months(), *magnitudes(), *currency_spellings(), *currency_names(), *_units()}
    entries |= {word for key in ("nouns", "halved", "han_per") for word in word_list(key, "units")}
    for key in ("signs", "connectors", "measure_words", "calendar_words", "code_cues", "context"):
        entries |= word_list(key)
    pieces = {piece for entry in entries for piece in (entry if entry[0] >= FIRST_HAN else [entry.casefold()])}
    pieces |= {piece.removesuffix(".") for piece in pieces if piece[:-1].isalpha()}  # words are looked up bare
    return frozenset(pieces - word_list("attached_only", "units") | word_list("pauses"))
