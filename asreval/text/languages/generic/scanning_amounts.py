"""Parsing a figure together with the signs, endings and abbreviations that are said with it."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

from asreval.text.languages.generic.terms import LETTER, Term
from asreval.text.languages.generic.wording import Wording
from asreval.text.numbers.shapes import Amount, AnyOf, Clock, Code, Date, Joined, Name, Ordinal, Shape

NO_MORE_DIGITS = "(?![.,:/]?[0-9])"
CLOCK = re.compile(rf"([01]?[0-9]|2[0-4])([:.]| ?[hH] ?)([0-5][0-9])(?::([0-5][0-9]))?{NO_MORE_DIGITS}")
NAME = re.compile(f"[A-Za-z0-9]++(?!{LETTER})")
_DAY_AND_MONTH = re.compile("(0[1-9]|[12][0-9]|3[01])[./](0[1-9]|1[0-2])")
_FRACTION = re.compile(rf"(?:([0-9]{{1,9}}) (?=[0-9]{{1,2}}/))?([0-9]{{1,9}})/([0-9]{{1,9}}){NO_MORE_DIGITS}")
_VULGAR_FRACTION = re.compile("(?:([0-9]{1,9}) ?)?([¼-¾⅐-⅞])")
_SERIES = re.compile(r"[0-9]+([.,])[0-9]+(?:\1[0-9]+)+")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:(?:,[0-9]{2})+,[0-9]{3}|(?:[.,][0-9]{3})+)")  # 1,00,000 is Indian
_ENDING = re.compile(rf"([-.:']?)({LETTER}+|°)")
_LONGEST_ORDINAL = 12  # digits


class Found(NamedTuple):
    start: int
    end: int
    shape: Shape
    currency: str = ""


def parse_amount(text: str, floor: int, index: int, words: Wording) -> Found:
    """The number whose first digit is at `index`. What stands before `floor` is taken."""
    vocabulary = words.vocabulary
    figure, end = _figure(text, index, vocabulary.point)
    if isinstance(figure, Code):
        return Found(index, end, figure)
    is_whole = not (figure.decimals or figure.fraction) and len(figure.whole) <= _LONGEST_ORDINAL
    if is_whole and (ordinal := _ordinal(text, floor, Found(index, end, figure), figure.whole, words)):
        return ordinal
    magnitude = vocabulary.magnitudes.after(text, end)
    if magnitude and not _ends_later(vocabulary.units.after(text, end), magnitude.end):
        figure = figure._replace(magnitude=words.writing.lower(magnitude.written), power=magnitude.meaning)
        end = magnitude.end
    if measured := _measured(text, floor, Found(index, end, figure), figure, words):
        return measured
    if is_whole and figure.bare and (name := NAME.match(text, index)) and name.end() > end:
        return Found(index, name.end(), Name(name[0].lower()))
    return Found(index, end, _with_other_meanings(text[index:end], figure, vocabulary.point))


def _figure(text: str, index: int, point: str) -> tuple[Amount | Code, int]:
    if match := _VULGAR_FRACTION.match(text, index):
        top, _, bottom = unicodedata.normalize("NFKC", match[2]).partition("⁄")
        return Amount(match[1] or "", fraction=(top, bottom)), match.end()
    if match := _FRACTION.match(text, index):
        return Amount(match[1] or "", fraction=(match[2], match[3])), match.end()
    if series := _SERIES.match(text, index):
        if not _THOUSANDS.fullmatch(series[0]):
            return Code(tuple(series[0].split(series[1])), series[1]), series.end()
        point = "." if series[1] == "," else ","
    match = _decimal_pattern(point).match(text, index)
    assert match
    whole = re.sub("[^0-9]", "", match[1])
    return Amount(whole, match["decimals"] or "", grouped=whole != match[1]), match.end()


@cache
def _decimal_pattern(point: str) -> re.Pattern[str]:
    """The mark that is not the language's point is one too, where it cannot be grouping thousands."""
    mark, indian = (",", "(?:,[0-9]{2})*") if point == "." else (".", "")
    grouped = rf"[1-9][0-9]{{0,2}}{indian}([{mark} '\u2009])[0-9]{{3}}(?:\2[0-9]{{3}})*(?![0-9])"
    return re.compile(f"({grouped}|[0-9]+)(?:[.,](?P<decimals>[0-9]+))?")


def _with_other_meanings(written: str, amount: Amount, point: str) -> Shape:
    others: list[Shape] = []
    if point not in written and (clock := CLOCK.fullmatch(written)):
        others.append(Clock(int(clock[1]), int(clock[3])))
    if point not in written and (date := _DAY_AND_MONTH.fullmatch(written)):
        others.append(Date("", int(date[2]), int(date[1])))
    if " " in written and written.replace(" ", "").isdecimal():
        others.append(Code(tuple(written.split()), " "))
    return AnyOf((amount, *others)) if others else amount


def _ends_later(term: Term[str] | None, end: int) -> bool:
    return term is not None and term.end > end


# Money and measures


def _measured(text: str, floor: int, found: Found, figure: Amount, words: Wording) -> Found | None:
    currencies, units = words.vocabulary.currencies, words.vocabulary.units
    unit, currency = units.after(text, found.end), currencies.after(text, found.end)
    if currency and _ends_later(unit, currency.end - (currency.written not in currencies.written)):
        currency = None  # Sek is seconds, and only SEK is money
    leading = units.before(text, floor, found.start)
    if term := currencies.before(text, floor, found.start) or currency:
        amount = figure._replace(currency=term.meaning, currency_written=term.written)
    elif term := unit or (leading if leading and leading.written in "%‰" else None):
        amount = figure._replace(unit=term.meaning)
    else:
        return None
    start, end = min(found.start, term.start), max(found.end, term.end)
    if text.startswith("/", end) and (per := units.after(text, end + 1)):
        return Found(start, per.end, amount._replace(per=per.meaning), amount.currency)
    shapes: list[Shape] = [amount]
    if amount.unit == "duration-hour" and CLOCK.fullmatch(f"{text[found.start : found.end]}:00"):
        shapes.append(Clock(int(figure.whole), 0))
    if term.written.isalpha():
        # Letters may be said as they stand, and by default they are where they could be a word.
        name = Name(words.writing.lower(term.written))
        is_apart = " " in (text[found.end : term.start], text[term.end : found.start])
        may_be_a_word = is_apart and (len(name.written) == 1 or re.search("[aeiou]", name.written))
        as_written = Joined(name, figure) if term.start < found.start else Joined(figure, name)
        shapes.insert(0 if may_be_a_word else len(shapes), as_written)
    return Found(start, end, AnyOf(tuple(shapes)) if shapes[1:] else amount, amount.currency)


# Ordinals


def _ordinal(text: str, floor: int, found: Found, digits: str, words: Wording) -> Found | None:
    """A whole number that an ending, a prefix, a month or a dot makes an ordinal, or may."""
    prefix, suffix = words.numerals.ordinal_affixes
    if (ending := _ENDING.match(text, found.end)) and (shape := _with_ending(text, digits, ending, words)):
        return Found(found.start, ending.end(), shape)
    before = text[floor : found.start].removesuffix(" ")
    if prefix and words.writing.lower(before[-len(prefix) :]) == prefix:
        return Found(floor + len(before) - len(prefix), found.end, Ordinal(digits))
    has_dot = suffix == "." and text.startswith(".", found.end)
    either_kind = AnyOf((found.shape, Ordinal(digits)))
    day = Found(found.start, found.end + has_dot, Ordinal(digits) if has_dot else either_kind)
    if 1 <= int(digits) <= 31 and (dated := _before_a_month(text, day, int(digits), words)):
        return dated
    return found._replace(shape=either_kind) if has_dot else None


def _with_ending(text: str, digits: str, ending: re.Match[str], words: Wording) -> Shape | None:
    mark, letters = ending[1], words.writing.lower(unicodedata.normalize("NFKC", ending[2]))
    unit = words.vocabulary.units.after(text, ending.start())
    if letters in words.rules.ordinal_marks and not _ends_later(unit, ending.end()):
        return AnyOf((Amount(digits, unit=unit.meaning), Ordinal(digits))) if unit and not mark else Ordinal(digits)
    if unit or letters == "°":
        return None
    written = f"-{letters}" if mark in ("-", ":") else letters
    if words.ending_in(int(digits), written):
        return AnyOf((Joined(Ordinal(digits), Name(written)), Name(digits + letters)))
    return Name(digits + letters) if mark in ("'", ":") else None


def _before_a_month(text: str, day: Found, number: int, words: Wording) -> Found | None:
    """An abbreviated month is part of the number, since it could be a word anywhere else."""
    vocabulary = words.vocabulary
    links = [f" {word}" for word in vocabulary.date_links]
    link = next((link for link in links if text[day.end : day.end + len(link) + 1].lower() == f"{link} "), "")
    if not (month := vocabulary.months.after(text, day.end + len(link))):
        return None
    if link or not month.meaning.is_abbreviated:
        return day
    as_written = Joined(day.shape, Name(words.writing.lower(month.written)))
    return Found(day.start, month.end, AnyOf((as_written, Date("", month.meaning.number, number))))
