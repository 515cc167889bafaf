"""What CLDR lacks about a language, from its file in `data/`. A language without a file has the defaults."""

from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from asreval.text import rule_data

_FOLDER = "languages/generic/data"


@dataclass(frozen=True)
class Rules:
    """The keys of a language's file. Templates are explained at `Wording.fill`."""

    # Writing
    letters: dict[str, str] = field(default_factory=dict)  # a lower-case letter, and the usual way to write it
    unspoken: str = ""  # characters that are dropped
    capitals: dict[str, str] = field(default_factory=dict)  # where Unicode's lower case is not the language's
    spacing: Literal["words", "compounds", "free"] = "words"  # which words may be written together or apart
    never_joined: list[str] = field(default_factory=list)  # no part of a compound, unless a hyphen says so
    prefixes: list[str] = field(default_factory=list)  # words that may be written as one with the next
    fillers: list[str] = field(default_factory=list)
    key_words: list[str] = field(default_factory=list)  # beside one of these, * is the key of that name
    short_forms: dict[str, list[str]] = field(default_factory=dict)  # titles and the like, with what they stand for

    # Numerals. A variant is a regular expression and what may be said for it; · parts the pieces of one word.
    variants: list[tuple[str, str]] = field(default_factory=list)
    denominators: list[tuple[str, str]] = field(default_factory=list)  # variants of ordinals; the last is the default
    num2words: bool = False  # whether its spellings count beside CLDR's
    ordinal_marks: list[str] = field(default_factory=list)  # signs or letters that are not how the ordinal ends
    ordinal_years: bool = False  # whether a year is said as an ordinal
    counts_in_hundreds: bool = False  # whether 1,200 may be twelve hundred

    # Words around numerals
    signs: dict[str, list[str]] = field(
        default_factory=dict
    )  # with "." for the point, "~" for a range, ":" for a score
    conjunction: list[str] = field(default_factory=list)
    units: dict[str, list[str]] = field(default_factory=dict)  # by CLDR's names, with {0} for the number
    currencies: dict[str, list[str]] = field(default_factory=dict)
    cents: dict[str, list[str]] = field(default_factory=dict)  # by currency, or "any"
    abbreviations: dict[str, str] = field(default_factory=dict)  # of a unit or a currency
    clock_words: list[str] = field(default_factory=list)  # what may follow a written time, as o'clock does
    templates: dict[str, list[str]] = field(default_factory=dict)


def common() -> dict[str, Any]:
    """What holds for every language."""
    return rule_data.load(f"{_FOLDER}/common")


@cache
def rules_for(tag: str) -> Rules:
    """A region's file replaces keys of its language's."""
    keys: dict[str, Any] = {}
    for name in dict.fromkeys([tag.partition("-")[0], tag]):
        if name in _languages_with_a_file():
            keys |= rule_data.load(f"{_FOLDER}/{name}")
    return Rules(**keys)


@cache
def _languages_with_a_file() -> frozenset[str]:
    names = (file.name.removesuffix(".toml") for file in (files("asreval.text") / _FOLDER).iterdir())
    return frozenset(names) - {"common"}
