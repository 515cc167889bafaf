"""Whole numbers in words, in every gender and case: from CLDR's rules, and from num2words where those fall short."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, lru_cache
from typing import Any, Literal

from babel.core import get_global
from unicode_rbnf import RbnfEngine
from unicode_rbnf.engine import RbnfError

from asreval.text.languages.generic.rules import rules_for
from asreval.text.languages.generic.writing import JOINT, Writing

LONGEST_CARDINAL = 17  # digits
_MOST_SPELLINGS = 300  # of one number; variants multiply
_REMEMBERED = 4096  # numbers
_REMEMBERED_PARTS = 30_000
_SAMPLES = (*range(101), *range(200, 1000, 100), *(times * 10**power for power in range(3, 13) for times in (1, 2, 5)))
_LETTER_OR_BREAK = re.compile(r"[^\W\d]|[\s\xad\u200b-\u200d,'’-]")
_AROUND_SEVEN = {"-": ("-7", "(.+){0}"), ".": ("7.7", "{0}(.+){0}")}

Purpose = Literal["cardinal", "ordinal", "year"]


class Numerals:
    """Spellings are plain text (see `Writing`), the usual one first. With `usual_only` no others are worked out."""

    def __init__(self, tag: str, usual_only: bool) -> None:
        self._tag, self._usual_only = tag, usual_only
        self._rules = rules_for(tag)
        self._writing = Writing(self._rules)
        self._engines = [_engine(name) for name in _rule_files(tag)]
        self.spell = lru_cache(_REMEMBERED)(self._spell)
        self.pieces, self.sign = cache(self._find_pieces), cache(self._find_sign)
        self._rule_sets, self._limit = cache(self._find_rule_sets), cache(self._find_limit)

    def _spell(self, number: int | str, purpose: Purpose = "cardinal") -> tuple[str, ...]:
        """Nothing where the language has no words for it. A decimal is given as a string."""
        is_sound = abs(float(number)) < self._limit(purpose)
        spelled = [_format(engine, name, number) for engine, name in self._rule_sets(purpose) if is_sound]
        wants_more = self._rules.num2words and not self._usual_only
        if purpose != "year" and isinstance(number, int) and (wants_more or not spelled):
            spelled.append(_num2words(number, self._tag, purpose))
        plain = self._plain(spelled)
        if self._usual_only:
            return tuple(plain)
        if isinstance(number, int) and (100 <= number < 200 or 1000 <= number < 2000):
            plain += self._without_leading_one(plain)
        return varied(plain, self._rules.variants)

    def run_together(self, first: str, second: str) -> bool:
        """Whether two figures, said one straight after the other, can be one numeral, as drei and zehn are."""
        wholes = first, second.partition(".")[0]
        if not all(whole.isdecimal() and len(whole) < LONGEST_CARDINAL // 2 for whole in wholes):
            return False
        a, b = map(int, wholes)
        # The first may be added to the second's leading digits, or its last digit may take the place of a leading one.
        scales = [10**power for power in range(len(str(b)))]
        sums = {a + b, a * b, *(a * scale + b for scale in scales), *((a - 1) * scale + b for scale in scales)}
        sums |= {a - a % 10 + (a % 10 - 1) * scale + b for scale in scales}
        starts, ends = self._unbroken(a), self._unbroken(b)
        thirds = (text for number in sums if number > 0 for text in self._unbroken(number))
        return any(text[len(start) :] in ends for text in thirds for start in starts if text.startswith(start))

    def _unbroken(self, number: int) -> set[str]:
        return {text.replace(" ", "").replace(JOINT, "") for text in self.spell(number)}

    def _plain(self, spelled: list[str]) -> list[str]:
        return [self._writing.plain(text) for text in dict.fromkeys(spelled) if _is_words(text)]

    def _find_rule_sets(self, purpose: Purpose) -> list[tuple["_Engine", str]]:
        found = [
            (engine, name)
            for engine in self._engines
            for name in sorted(engine.rulesets, key=lambda name: (name != "spellout-numbering", "plural" in name))
            if not engine.rulesets[name].is_private and _purpose(name) == purpose
        ]
        return found[:1] if self._usual_only else found

    def _find_limit(self, purpose: Purpose) -> float:
        """Where the rules first give two numbers the same words, as Slovenian's do for 2,000 and 3,000."""
        for engine, name in self._rule_sets(purpose)[:1]:
            seen = set()
            for number in (times * 10**power for power in range(9) for times in range(1, 10)):
                if (text := _format(engine, name, number)) and text in seen:
                    return number
                seen.add(text)
        return math.inf

    def _without_leading_one(self, spellings: list[str]) -> list[str]:
        """A hundred for one hundred."""
        parts = (re.split(f"[ {JOINT}]", spelling, maxsplit=1) for spelling in spellings)
        return [rest[0] for first, *rest in parts if rest and first in self.spell(1)]

    def _find_pieces(self, purpose: Purpose) -> frozenset[str]:
        """The words and parts of words of which numerals are made."""
        spellings = {spelling for number in _SAMPLES for spelling in self.spell(number, purpose)}
        splits = (self._writing.pieces, self._writing.tokens)
        return frozenset(piece for spelling in spellings for split in splits for piece in split(spelling))

    @cached_property
    def words(self) -> frozenset[str]:
        """Those that are numerals by themselves. An "and" never stands at either end of one."""
        phrases = [self._writing.tokens(spelling) for number in _SAMPLES for spelling in self.spell(number)]
        return frozenset(token for phrase in phrases for token in phrase[:1] + phrase[-1:])

    def _find_sign(self, symbol: str) -> tuple[str, ...]:
        """The words for a minus or a point. The libraries have no table of them, so they are cut out of a number."""
        if symbol not in _AROUND_SEVEN:
            return ()
        number, shape = _AROUND_SEVEN[symbol]
        spellings = list(self.spell(number))
        if not (self._usual_only and self._engines):
            spellings += self._plain([_num2words(float(number), self._tag, "cardinal")])
        patterns = [shape.format(re.escape(seven)) for seven in self.spell(7)]
        matches = (re.fullmatch(pattern, spelling) for spelling in spellings for pattern in patterns)
        return tuple(dict.fromkeys(word for match in matches if match and (word := match[1].strip(f" {JOINT}"))))

    @cached_property
    def ordinal_affixes(self) -> tuple[str, str]:
        """What CLDR writes before and after the digits of an ordinal; a dot after them unless it says otherwise."""
        names = _rule_files(self._tag.partition("-")[0])
        written = _format(_engine(names[0]), "digits-ordinal", 7) if names else ""
        before, _, after = (written or "7.").partition("7")
        return before.strip(" \xa0\u200b"), after


def varied(spellings: Iterable[str], variants: Sequence[tuple[str, str]]) -> tuple[str, ...]:
    """The spellings, and what each variant makes of them and of the variants before it."""
    found = dict.fromkeys(spellings)
    for pattern, replacement in variants:
        if len(found) < _MOST_SPELLINGS:
            found |= dict.fromkeys([re.sub(pattern, replacement, spelling) for spelling in found])
    return tuple(found)


class _Engine(RbnfEngine):
    """Remembers the parts that numbers and rule sets share, which about halves the time to spell them."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.rulesets = RbnfEngine.for_language(name).rulesets
        self.spelled = lru_cache(_REMEMBERED_PARTS)(self._spelled)

    def _spelled(self, number: Any, rule_set: str) -> str:
        return "".join(super().iter_format_number(number, rule_set))

    def iter_format_number(self, number: Any, ruleset_name: str, *_: Any, **__: Any) -> Iterable[str]:
        return [self.spelled(number, ruleset_name)]


_engine = cache(_Engine)


def _rule_files(tag: str) -> list[str]:
    """A region has its own rules or those that it inherits. With no region named, any region's count."""
    language, locale = tag.partition("-")[0], tag.replace("-", "_")
    known = sorted(name for name in RbnfEngine.get_supported_languages() if name.partition("_")[0] == language)
    if tag == language:
        return known
    nearest = (locale, get_global("parent_exceptions").get(locale), locale.rpartition("_")[0], language)
    return [name for name in nearest if name in known][:1]


def _purpose(rule_set: str) -> Purpose | None:
    if rule_set.startswith("digits") or "financial" in rule_set:
        return None
    return "ordinal" if "ordinal" in rule_set else "year" if "year" in rule_set else "cardinal"


def _format(engine: _Engine, rule_set: str, number: int | str) -> str:
    try:
        return engine.spelled(number, rule_set).strip()
    except (RbnfError, RecursionError):
        return ""


def _num2words(number: float, tag: str, purpose: Purpose) -> str:
    from num2words import CONVERTER_CLASSES, num2words

    # It would take a code that it lacks by its first two letters.
    known = [code for code in (tag.replace("-", "_"), tag.partition("-")[0]) if code in CONVERTER_CLASSES]
    try:
        return num2words(number, lang=known[0], to=purpose) if known else ""
    except Exception:  # Each of its languages fails in its own way.
        return ""


def _is_words(text: str) -> bool:
    """Rules fall back on digits and signs where they run out of words."""
    others = _LETTER_OR_BREAK.sub("", text)
    return bool(text) and all(unicodedata.category(character)[0] == "M" for character in others)
