"""The grammars of numbers that are no amounts: times, dates, codes, ordinals and decades.

Each parser takes the position of the first digit, and returns the form with its end, or None.
"""

import re
from functools import cache

from asreval.text.languages.mixed import tables
from asreval.text.languages.mixed.roles import Habits, is_recent_year
from asreval.text.numbers.neighbours import in_word, letters_at, word_start
from asreval.text.numbers.shapes import Amount, AnyOf, Clock, Code, Date, Decade, Ordinal, Range, Shape

Parsed = tuple[Shape, int] | None

_CLOCK = (
    r"([0-9]{1,2})(?:([:.])([0-5][0-9])(?::([0-5][0-9]))?)?(?![0-9]|:[0-9])"
    r"(?: ?([AaPp])(?:\. ?)?[Mm](?![A-Za-z]))?"
)
_NUMERIC_DATE = r"([0-9]{4}|[0-9]{1,2})([-/.·])([0-9]{1,2})\2([0-9]{4}|[0-9]{1,2})(?![0-9]|\2[0-9])"
_SHORT_DATE = r"([0-9]{4}|[0-9]{1,2})([-/.])([0-9]{4}|[0-9]{1,2})"
_PHONE = r"([0-9]{3})(?:\) ?|\.| )([0-9]{3})[-.]([0-9]{4})(?![0-9]|[-.][0-9])"
_GROUPS = r"[0-9]+([-.])[0-9]+(?:\1[0-9]+)*"
_DAY = r"([0-9]{1,2})((?i:st|nd|rd|th))?(?![0-9%]|[.,:/][0-9]{1,3}(?![0-9]))"
_YEAR = r"(?:, ?| |-)([12][0-9]{3})(?![0-9%]|[.,][0-9])"
_ORDINAL = r"([0-9]{1,3}(?:,[0-9]{3}){1,5}|[0-9]{1,18})((?i:st|nd|rd|th))"
_DECADE = r"([12][0-9]{2}0) s|([12][0-9]{2}0|[0-9]0)'?[sS]"

_compiled = cache(re.compile)


def parse_clock(text: str, index: int) -> Parsed:
    match = _compiled(_CLOCK).match(text, index)
    if not match or in_word(text, match.end()):
        return None
    hour, mark, minute, second, half = match.groups()
    if (half and int(hour) > 24) or not (half or mark == ":"):
        return None
    clock = Clock(int(hour), int(minute or 0), int(second) if second else None, (half or "").lower())
    if half or second or hour[0] == "0" or minute[0] == "0":
        return clock, match.end()
    score = Range(Amount(hour), ":", Amount(minute), repeated=False)
    return AnyOf((clock, score) if clock.hour <= 24 else (score, clock)), match.end()


def _dates(*candidates: tuple[str, str, str, bool]) -> list[Shape]:
    """Those of the (year, month, day, day first) that can be dates."""
    dates: dict[tuple[str, int, int], Shape] = {}
    for year, month, day, day_first in candidates:
        if len(year) not in (0, 2, 4) or (len(year) == 4 and year[0] not in "12") or len(month + day) > 4:
            continue
        if len(month) <= 2 and 1 <= int(month) <= 12 and (not day or 1 <= int(day) <= 31):
            date = Date(year, int(month), int(day or 0), day_first)
            dates.setdefault(date[:3], date)
    return list(dates.values())


def parse_numeric_date(text: str, index: int, habits: Habits) -> Parsed:
    if not (match := _compiled(_NUMERIC_DATE).match(text, index)):
        return None
    first, separator, second, third = match.groups()
    year_first, year_last = (
        [(first, second, third, False)],
        [(third, first, second, False), (third, second, first, True)],
    )
    dates = _dates(*(year_first + year_last if habits.year_first else year_last + year_first))
    if not dates:
        return None
    code = Code((first, second, third), "." if separator == "." else "-")
    is_version = separator == "." and len(first) < 4 and len(third) < 4
    return AnyOf((code, *dates) if is_version else (*dates, code)), match.end()


def with_short_dates(written: str, form: Shape) -> Shape:
    """Add the dates that a decimal, a fraction or a range may be: 2008.08, 3/15, 08-08."""
    if not (match := _compiled(_SHORT_DATE).fullmatch(written)):
        return form
    first, separator, second = match.groups()
    if len(first) == 4 or len(second) == 4:
        year, month = (first, second) if len(first) == 4 else (second, first)
        dates = _dates((year, month, "", False))
        if separator == "/" and is_recent_year(first) and len(second) > 1 and not dates:
            season = Range(Amount(first, role="year"), "/", Amount(second, role="year"), repeated=False)
            return AnyOf((season, form))
        likely = first[0] == "0" or (separator != "." and len(month) == 2)
    else:
        padded = first[0] == "0" or second[0] == "0"
        days = _dates(("", first, second, False), ("", second, first, True))
        dates = days if separator == "/" or (len(first + second) == 4 and (padded or separator == "-")) else []
        likely = first[0] == "0" and len(first) == 2
    if not dates:
        return form
    return AnyOf((*dates, form) if likely else (form, *dates))


def parse_code(text: str, index: int) -> Parsed:
    """Phone numbers, serial numbers, IP addresses and versions."""
    if match := _compiled(_PHONE).match(text, index):
        phone = Code(match.groups())
        return AnyOf((phone, Code(phone.groups, "."))) if "." in match[0] else phone, match.end()
    if not (match := _compiled(_GROUPS).match(text, index)):
        return None
    groups = tuple(match[0].split(match[1]))
    if len(groups) > 2:
        return Code(groups, match[1]), match.end()
    first, second = groups
    if match[1] == "." or text[match.end() : match.end() + 1] == "%" or in_word(text, match.end()):
        return None
    if len(first) > 2 and (first[0] == "0" or (len(second) > 2 and second[0] == "0")):
        return Code(groups), match.end()
    if (len(first), len(second)) == (3, 4) and not (first.endswith("0") and second.endswith("0")):
        return AnyOf((Code(groups), Range(Amount(first), "-", Amount(second), repeated=False))), match.end()
    return None


def _with_year(text: str, end: int, date: Date) -> tuple[Shape, int]:
    if (match := _compiled(_YEAR).match(text, end)) and not in_word(text, match.end()):
        return date._replace(year=match[1], doubtful=False), match.end()
    return date, end


def month_start(text: str, floor: int, index: int) -> int | None:
    """Where the name of a month starts, if one stands before `index`."""
    end = index - 1 if index > floor and text[index - 1] in " -." else floor
    dotted = end > floor and text[end - 1] == "."
    start = word_start(text, floor, end - dotted)
    written = text[start : end - dotted].lower()
    month = tables.months().get(written)
    # A full stop after a whole name ends the sentence.
    return None if not month or (dotted and written == tables.month_name(month)) else start


def parse_month_first(text: str, start: int, index: int) -> Parsed:
    written = letters_at(text, start).lower()
    month = tables.months()[written]
    match = _compiled(_DAY).match(text, index)
    if match and 1 <= int(match[1]) <= 31 and not in_word(text, match.end()):
        if letters_at(text, match.end() + 1).lower() in tables.magnitudes():
            return None
        return _with_year(text, match.end(), Date("", month, int(match[1]), False, written))
    if written != tables.month_name(month):
        date, end = _with_year(text, index - 1, Date("", month, 0, False, written))
        return (date, end) if end > index else None
    return None


def parse_day_first(text: str, index: int) -> Parsed:
    match = _compiled(_DAY).match(text, index)
    if not match or not 1 <= int(match[1]) <= 31 or text[match.end() : match.end() + 1] not in (" ", "-"):
        return None
    written = letters_at(text, match.end() + 1)
    month, end = tables.months().get(written.lower()), match.end() + 1 + len(written)
    if not month or in_word(text, end) or text[end : end + 1] == "'":
        return None
    doubtful = written in tables.word_list("doubtful_months") and not match[2]
    return _with_year(text, end, Date("", month, int(match[1]), True, written.lower(), doubtful))


def _ordinal_suffix(digits: str) -> str:
    return "th" if digits[-2:-1] == "1" else {"1": "st", "2": "nd", "3": "rd"}.get(digits[-1], "th")


def parse_ordinal(text: str, index: int) -> Parsed:
    match = _compiled(_ORDINAL).match(text, index)
    if not match or in_word(text, match.end()) or match[2].lower() != _ordinal_suffix(match[1]):
        return None
    return Ordinal(match[1].replace(",", "")), match.end()


def parse_decade(text: str, index: int, habits: Habits) -> Parsed:
    match = _compiled(_DECADE).match(text, index)
    if not match or in_word(text, match.end()) or text[match.end() : match.end() + 1] == "/":
        return None
    digits = match[1] or match[2]
    decade, seconds = Decade(digits), Amount(digits, unit="s")
    if "'" in match[0]:
        return decade, match.end()
    return AnyOf((seconds, decade) if not habits.bare_years and len(digits) == 2 else (decade, seconds)), match.end()
