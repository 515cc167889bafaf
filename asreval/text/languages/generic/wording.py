"""A language's words for numerals and signs, as patterns. The readings of amounts and times are built from these."""

from collections.abc import Iterable
from functools import lru_cache

from asreval.text.characters import without_accents
from asreval.text.languages.generic.numerals import LONGEST_CARDINAL, Numerals, Purpose, varied
from asreval.text.languages.generic.rules import common, rules_for
from asreval.text.languages.generic.vocabulary import vocabulary_for
from asreval.text.languages.generic.writing import JOINT, Writing
from asreval.text.patterns import NOTHING, Pattern, allowed, either, optional

_YEARS = range(1000, 2100)
_REMEMBERED = 4096


@lru_cache(maxsize=256)
def wording_for(tag: str, usual_only: bool = False) -> "Wording":
    """With `usual_only`, patterns hold little more than the default reading, and are far cheaper to build."""
    return Wording(tag, usual_only)


class Wording:
    """Where the language has no words for something, its pattern is `NOTHING`."""

    def __init__(self, tag: str, usual_only: bool) -> None:
        self.tag, self.usual_only = tag, usual_only
        self.rules, self.vocabulary, self.numerals = rules_for(tag), vocabulary_for(tag), Numerals(tag, usual_only)
        self.writing = Writing(self.rules)
        self.phrase = lru_cache(_REMEMBERED)(self.writing.phrase)
        self.spelled = lru_cache(_REMEMBERED)(self._spelled)

    def any_of(self, phrases: Iterable[str]) -> Pattern:
        options = dict.fromkeys(map(self.phrase, phrases))
        return either(*options) if options else NOTHING

    def sign(self, symbol: str) -> Pattern:
        """A sign for which the language has no word stays as a token."""
        spelled = self.numerals.sign(symbol) or wording_for(self.tag).numerals.sign(symbol)
        return self.any_of([*spelled, *self.rules.signs.get(symbol, [])]) or symbol

    def between(self, first: str, symbol: str, second: str) -> Pattern:
        """The sign between two figures is silent by default, unless the two would then sound like a third."""
        if wording_for(self.tag).numerals.run_together(first, second):
            return self.sign(symbol)
        return allowed(self.any_of(self.rules.signs.get(symbol, [])))

    # Templates

    def filled(self, kind: str, **fields: Pattern) -> list[Pattern]:
        """By the language's own templates, then by those of every language."""
        templates = [*self.rules.templates.get(kind, []), *common()["templates"].get(kind, [])]
        return [pattern for template in templates if (pattern := self.fill(template, **fields))]

    def fill(self, template: str, **fields: Pattern) -> Pattern:
        """The readings of a template such as "{minute} minuten? nach|über {hour}"; none if it lacks a field.

        Spaces part the items. An item is a word or a {field}, or several with | between them; ? makes it optional.
        """
        fields["and"] = self.any_of(self.rules.conjunction)
        items: list[Pattern] = []
        for item in template.split():
            names = item.removesuffix("?").split("|")
            options = [fields[name.strip("{}")] if name[0] == "{" else self.phrase(name) for name in names]
            if said := [option for option in options if option]:
                items.append(optional(either(*said)) if item.endswith("?") else either(*said))
            elif not item.endswith("?"):
                return NOTHING
        return tuple(items)

    # Numerals

    def numeral(self, spellings: Iterable[str]) -> Pattern:
        """Each as it is usually written, and in its smallest pieces."""
        splits = [self.writing.tokens] if self.usual_only else [self.writing.tokens, self.writing.pieces]
        options = dict.fromkeys(split(spelling) for spelling in spellings for split in splits)
        return either(*options) if options else NOTHING

    def _spelled(self, number: int | str, purpose: Purpose = "cardinal") -> Pattern:
        return self.numeral(self.numerals.spell(number, purpose))

    def cardinal(self, number: int) -> Pattern:
        return self.spelled(number) or str(number)

    def ordinal(self, number: int) -> Pattern:
        return self.spelled(number, "ordinal") or self.cardinal(number)

    def denominator(self, number: int) -> Pattern:
        spellings = varied(self.numerals.spell(number, "ordinal"), self.rules.denominators)
        return self.numeral(reversed(spellings) if self.rules.denominators else spellings)

    def ending_in(self, number: int, ending: str) -> list[str]:
        """The ordinals that end as a written one does. After a hyphen, so may a cardinal in another case."""
        spell = wording_for(self.tag).numerals.spell
        spellings = spell(number, "ordinal") + (spell(number)[1:] if ending.startswith("-") else ())
        letters = without_accents(ending.removeprefix("-"))
        return [text for text in spellings if without_accents(text.replace(JOINT, "").split()[-1]).endswith(letters)]

    def digit_by_digit(self, digits: str) -> Pattern:
        return tuple(self.cardinal(int(digit)) for digit in digits) if self.spelled(1) or not digits else digits

    def zeros_then_number(self, digits: str) -> Pattern:
        rest = digits.lstrip("0")
        return self.digit_by_digit(digits.removesuffix(rest)), self.cardinal(int(rest)) if rest else NOTHING

    def whole(self, digits: str) -> Pattern:
        if len(digits) > LONGEST_CARDINAL or not self.spelled(int(digits)):
            return self.digit_by_digit(digits)
        if digits[0] != "0" or len(digits) == 1:
            return either(self.cardinal(int(digits)), *self._in_hundreds(int(digits)))
        padded = [self.cardinal(int(digits))] if len(digits) == 2 else []
        return either(self.digit_by_digit(digits), self.zeros_then_number(digits), *padded)

    def _in_hundreds(self, number: int) -> list[Pattern]:
        """Nineteen hundred and so on."""
        hundreds, rest = divmod(number, 100)
        if self.usual_only or not (10 < hundreds < 100 and hundreds % 10 and self.rules.counts_in_hundreds):
            return []
        return [(self.cardinal(hundreds), self.cardinal(100), self.cardinal(rest) if rest else NOTHING)]

    def bare_whole(self, digits: str) -> Pattern:
        """With nothing written beside it, a number may be a code or a year."""
        if self.usual_only or len(digits) < 3:
            return self.whole(digits)
        options = [self.whole(digits), self.digit_by_digit(digits)]
        if len(digits) == 4 and (year := int(digits)) in _YEARS:
            in_pairs = (self.cardinal(year // 100), self.zeros_then_number(digits[2:])) if year % 100 else NOTHING
            ordinal = self.spelled(year, "ordinal") if self.rules.ordinal_years else NOTHING
            options += filter(None, [self.spelled(year, "year"), in_pairs, ordinal])
        return either(*options)
