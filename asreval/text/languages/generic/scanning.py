"""Finding the numbers in a text of any language, and parsing each into a shape."""

import re
from collections.abc import Iterator
from string import ascii_letters

from asreval.text.languages.generic.scanning_amounts import CLOCK, NAME, NO_MORE_DIGITS, Found, parse_amount
from asreval.text.languages.generic.terms import LETTER
from asreval.text.languages.generic.wording import Wording
from asreval.text.numbers.shapes import Amount, AnyOf, Clock, Code, Date, Joined, Name, Shape, Signed

_DIGIT = re.compile("[0-9¼-¾⅐-⅞]")
_DATE = re.compile(rf"([0-9]{{1,4}})([./-])([0-9]{{1,2}})\2([0-9]{{1,4}}){NO_MORE_DIGITS}")
_SIGN = re.compile(rf"(?<![0-9<>=-])(?<!{LETTER})([-–]|[<>] ?)$")
_CONNECTOR = re.compile("[-–~〜:]| [-–~〜:] ")


def scan(text: str, words: Wording) -> Iterator[Found]:
    floor, before = 0, None
    while digit := _DIGIT.search(text, floor):
        index = digit.start()
        found = (
            _name(text, floor, index, words)
            or _date(text, index, words)
            or _clock(text, index, words)
            or parse_amount(text, floor, index, words)
        )
        shape = found.shape
        if before and (connector := _CONNECTOR.fullmatch(text, floor, found.start)):
            connected = Signed(":" if ":" in connector[0] else "~", True, shape, before)
            found = found._replace(start=floor + (text[floor] == " "), shape=connected)
        elif sign := _SIGN.search(text, max(floor, found.start - 2), found.start):
            found = found._replace(start=sign.start(), shape=_signed(sign[1][0].replace("–", "-"), found.shape))
        yield found
        floor, before = found.end, shape


def _name(text: str, floor: int, index: int, words: Wording) -> Found | None:
    """Latin letters and then digits, as in MP3."""
    start = floor + len(text[floor:index].rstrip(ascii_letters))
    if (
        start == index
        or re.match(LETTER, text[start - 1 : start])
        or words.vocabulary.currencies.before(text, floor, index)
    ):
        return None
    name = NAME.match(text, start)
    return Found(*name.span(), Name(name[0].lower())) if name else None


def _date(text: str, index: int, words: Wording) -> Found | None:
    if not (match := _DATE.match(text, index)):
        return None
    first, mark, second, last = match.groups()
    year, month, day = (first, second, last) if len(first) == 4 else (last, second, first)
    if len(first) < 4 and (words.vocabulary.month_comes_first or int(month) > 12):
        month, day = day, month
    if not (len(year) in (2, 4) and 1 <= int(month) <= 12 and 1 <= int(day) <= 31):
        return None
    return Found(index, match.end(), AnyOf((Date(year, int(month), int(day)), Code((first, second, last), mark))))


def _clock(text: str, index: int, words: Wording) -> Found | None:
    """14:30, 14h30, or 14.30 before a word such as Uhr."""
    if not (match := CLOCK.match(text, index)):
        return None
    hour, mark, minute, second = match.groups()
    word = words.vocabulary.clock_terms.after(text, match.end())
    if "h" in mark.lower() and (unit := words.vocabulary.units.after(text, match.end())):
        word = unit if unit.meaning == "duration-minute" else word
    if mark == "." and not word:
        return None
    return Found(
        index, word.end if word else match.end(), Clock(int(hour), int(minute), int(second) if second else None)
    )


def _signed(symbol: str, shape: Shape) -> Shape:
    """A minus is part of an amount's value."""
    match shape:
        case Amount() if symbol == "-":
            return shape._replace(sign="-")
        case AnyOf():
            return AnyOf(tuple(_signed(symbol, form) for form in shape.forms))
        case Joined(first=Amount()):
            return shape._replace(first=_signed(symbol, shape.first))
    return Signed(symbol, False, shape)
