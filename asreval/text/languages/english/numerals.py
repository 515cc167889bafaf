"""English numerals: the ways to say a string of digits."""

from collections.abc import Callable
from functools import cache, lru_cache
from itertools import groupby
from typing import Any

from asreval.text.languages.mixed.tables import ordinals, spoken
from asreval.text.numbers.cardinals import Cardinals
from asreval.text.patterns import NOTHING, Choice, Pattern, allowed, either, optional

LONGEST_CARDINAL = 21
ZERO = Choice("zero", "oh", "o")
OH = Choice("oh", "o", "zero")
ONE_OR_A = Choice("one", "a", NOTHING)
AND = optional("and")
ALLOWED_AND = allowed("and")


def words() -> dict[str, Any]:
    return spoken("english")


@cache
def cardinals() -> Cardinals:
    sizes = {"hundred": 100} | {scale: 1000**power for power, scale in enumerate(scales()) if scale}
    values = dict(zip(ordinals(), [*range(20), *range(20, 100, 10)], strict=False))
    return Cardinals(values | sizes | {"a": 1, "oh": 0, "o": 0}, sizes.keys(), 1000, "and", "point")


@cache
def digit_names() -> dict[str, str]:
    return dict(zip("0123456789", words()["digits"].split(), strict=True))


@cache
def scales() -> tuple[str, ...]:
    return ("", *words()["scales"].split())


@lru_cache(maxsize=1000)
def small(number: int) -> tuple[str, ...]:
    """A number below 1,000."""
    from num2words import num2words

    return tuple(num2words(number).replace("-", " ").split())


def _groups(digits: str) -> list[tuple[int, str]]:
    """The groups of three digits that are not zero, each with its scale word."""
    number, groups = int(digits), []
    for scale in scales():
        number, group = divmod(number, 1000)
        if group:
            groups.append((group, scale))
        if not number:
            break
    return groups[::-1]


def cardinal_tokens(digits: str) -> tuple[str, ...]:
    """The default reading of `cardinal`, without building the pattern."""
    if len(digits) <= 3:
        return small(int(digits))
    if len(digits) > LONGEST_CARDINAL:
        return tuple(digit_names()[digit] for digit in digits)
    tokens: tuple[str, ...] = ()
    for group, scale in _groups(digits):
        if scale:
            tokens += (*small(group), scale)
        else:
            tokens += ("and", *small(group)) if tokens and group < 100 else small(group)
    return tokens or small(0)


def pair(number: int) -> Pattern:
    """The last two digits of a year, a time or a price: "oh five"."""
    return small(number) if number >= 10 else (OH, *small(number))


@lru_cache(maxsize=4096)
def _hundreds(number: int, leading: bool) -> Pattern:
    """A number below 10,000, counted in hundreds."""
    hundreds, rest = divmod(number, 100)
    if not hundreds:
        return small(rest)
    count = ONE_OR_A if hundreds == 1 and leading else small(hundreds)
    if not rest:
        return count, "hundred"
    in_full = (count, "hundred", AND, *small(rest))
    return Choice(in_full, (small(hundreds), pair(rest))) if leading else in_full


@lru_cache(maxsize=4096)
def _cardinal(digits: str) -> Pattern:
    groups = _groups(digits)
    if not groups:
        return Choice("zero", "oh", "o", "nought", "nil")
    parts: list[Pattern] = []
    for group, scale in groups:
        if parts:
            parts.append(AND if group < 100 and not scale else ALLOWED_AND)
        parts.append(ONE_OR_A if group == 1 and scale and not parts else _hundreds(group, not parts))
        if scale:
            parts.append(scale)
    number = int(digits)
    if 1000 < number < 10000 and number % 1000 >= 100:
        return Choice(tuple(parts), _hundreds(number, True))
    return tuple(parts)


def cardinal(digits: str) -> Pattern:
    return _cardinal(digits) if len(digits) <= LONGEST_CARDINAL else one_by_one(digits)


@lru_cache(maxsize=64)
def _run(digit: str, length: int) -> Pattern:
    word: Pattern = ZERO if digit == "0" else digit_names()[digit]
    if length == 1:
        return word
    options = [(word, _run(digit, length - 1))]
    for name, size in (("double", 2), ("triple", 3)):
        if length >= size:
            options.append((name, (word, _run(digit, length - size)) if length > size else word))
    return Choice(*options)


def one_by_one(digits: str) -> Pattern:
    """Digit by digit, with "double five"."""
    parts: list[Pattern] = []
    for digit, run in groupby(digits):
        length = len(list(run))
        parts += [_run(digit, length)] if length <= 4 else [_run(digit, 2)] * (length // 2)
        if length > 4 and length % 2:
            parts.append(_run(digit, 1))
    return tuple(parts)


def _in_pairs(digits: str) -> Pattern:
    odd = len(digits) % 2
    parts: list[Pattern] = [one_by_one(digits[:odd])]
    for index in range(odd, len(digits), 2):
        two = digits[index : index + 2]
        if two[0] != "0":
            parts.append(Choice(small(int(two)), one_by_one(two)))
        else:
            parts.append("hundred" if two == "00" and 0 < index == len(digits) - 2 else one_by_one(two))
    return tuple(parts)


def code(digits: str) -> Pattern:
    """Digits that may be no quantity: one by one, in pairs, or as a cardinal."""
    options = [one_by_one(digits)]
    if 3 <= len(digits) <= 8:
        options.append(_in_pairs(digits))
    if 2 <= len(digits) <= LONGEST_CARDINAL and (digits[0] != "0" or len(digits) == 2):
        options.append(cardinal(digits))
    return either(*options)


def integer(digits: str) -> Pattern:
    """As `code`, with the cardinal first."""
    if len(digits) > LONGEST_CARDINAL or (digits[0] == "0" and len(digits) > 1):
        return code(digits)
    options = [cardinal(digits)]
    if len(digits) > 1:
        options.append(one_by_one(digits))
    if 4 <= len(digits) <= 8:
        options.append(_in_pairs(digits))
    return either(*options)


def year_tokens(digits: str) -> tuple[str, ...]:
    century, rest = divmod(int(digits), 100)
    if century % 10 == 0 and rest < 10:
        return cardinal_tokens(digits)
    return small(century) + (small(rest) if rest >= 10 else ("oh", *small(rest)) if rest else ("hundred",))


@lru_cache(maxsize=512)
def year(digits: str) -> Pattern:
    if len(digits) == 2 and digits[0] == "0":
        return OH, one_by_one(digits[1])
    return Choice(year_tokens(digits), integer(digits)) if len(digits) == 4 else integer(digits)


def with_last(pattern: Pattern, change: Callable[[str], Pattern]) -> Pattern:
    """Change the last word of every reading of a numeral."""
    if isinstance(pattern, str):
        return change(pattern)
    if isinstance(pattern, Choice):
        return Choice(*(with_last(option, change) for option in pattern.options))
    return (*pattern[:-1], with_last(pattern[-1], change)) if pattern else pattern


def with_its_one(pattern: Pattern) -> Pattern:
    """Without the readings that begin with a bare "hundred", which would multiply the number before them."""
    if pattern is ONE_OR_A:
        return Choice("one", "a")
    if isinstance(pattern, Choice):
        return Choice(*map(with_its_one, pattern.options))
    return pattern if isinstance(pattern, str) else tuple(map(with_its_one, pattern))


def ordinal_word(word: str) -> str:
    return ordinals().get(word, word + "th")


def plural_word(word: str) -> str:
    return word[:-1] + "ies" if word.endswith("y") else word + ("es" if word.endswith("x") else "s")


def ordinal(digits: str) -> Pattern:
    return with_last(cardinal(digits), ordinal_word)


def plural(pattern: Pattern) -> Pattern:
    """1990s and 1990's: the apostrophe may or may not be a possessive."""
    return with_last(pattern, lambda word: Choice(plural_word(word), word + "'s"))
