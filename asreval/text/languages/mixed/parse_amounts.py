"""The grammar of amounts.

amount = [sign] [currency] figure [magnitude] [currency | unit] ["/" unit]
"""

import re
from functools import cache
from typing import NamedTuple
from unicodedata import normalize

from asreval.text.languages.mixed import tables
from asreval.text.languages.mixed.parse_units import with_han_nouns, with_unit
from asreval.text.languages.mixed.roles import Habits, role_of
from asreval.text.languages.mixed.tables import VULGAR_FRACTIONS
from asreval.text.numbers.neighbours import (
    FIRST_HAN,
    after_space,
    before_space,
    digit_follows,
    han_at,
    in_word,
    is_letter,
    letters_at,
    word_start,
)
from asreval.text.numbers.shapes import Amount

RANGE_CONNECTORS = frozenset("-–—~:到至")


class Opening(NamedTuple):
    """What stands before the digits and belongs to the amount."""

    start: int
    sign: str = ""
    currency: str = ""  # as written
    point: bool = False


@cache
def _figure() -> re.Pattern[str]:
    return re.compile(r"([1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9])|[0-9]+)(?:\.([0-9]+))?")


@cache
def _fraction() -> re.Pattern[str]:
    return re.compile(
        r"(?:([0-9]{1,3})[ -](?=[0-9]{1,2}/[0-9]{1,2}(?![0-9])))?([0-9]{1,9}) ?[/⁄] ?([0-9]{1,9})"
        r"(?![0-9]|[/.][0-9])(?i:(?:st|nd|rd|th)s?\b)?"
    )


def _is_minus(text: str, floor: int, index: int) -> bool:
    """Whether a minus sign stands at `index`, as opposed to a hyphen or a dash."""
    if index < floor or text[index] != "-":
        return False
    return not index or not (in_word(text, index - 1) or text[index - 1] in "-%.")


def _currency_start(text: str, floor: int, end: int) -> int | None:
    spellings = tables.currency_spellings()
    if end <= floor:
        return None
    if not is_letter(text[end - 1]):
        if text[end - 1] not in spellings:
            return None
        start = word_start(text, floor, end - 1)
        return start if text[start:end].upper() in spellings else end - 1
    start = word_start(text, floor, end)
    written = text[start:end]
    doubtful = written.upper() in tables.word_list("doubtful_codes", "currencies")
    if written.upper() not in spellings or (doubtful and not (written.isupper() or written in ("Rs", "Rp"))):
        return None
    return start


def opening(text: str, floor: int, index: int) -> Opening:
    """Look left from the first digit at `index`, no further than `floor`."""
    if index == floor:
        return Opening(index)
    point = text[index - 1] == "." and not (index > 1 and (text[index - 2].isalnum() or text[index - 2] in ".%)"))
    start, sign, currency = index - point, "", ""
    if _is_minus(text, floor, start - 1):
        start, sign = start - 1, "-"
    end = before_space(text, floor, start)
    if (found := _currency_start(text, floor, end)) is not None:
        start, currency = found, text[found:end]
        if not sign and _is_minus(text, floor, start - 1):
            start, sign = start - 1, "-"
    return Opening(start, sign, currency, point)


def _read_figure(text: str, index: int, point: bool) -> tuple[str, str, tuple[str, str] | None, int]:
    """The whole part as written, the decimals, the fraction and the end."""
    whole, decimals, end = "", "", index
    if match := _figure().match(text, index):
        whole, decimals, end = match[1], match[2] or "", match.end()
        if point and whole.isdigit():
            return "", whole, None, match.end(1)
        if decimals or end == len(text) or len(whole) > 9 or "," in whole:
            return whole, decimals, None, end
        if text[end] in " /⁄-" and (match := _fraction().match(text, index)):
            return match[1] or "", "", (match[2], match[3]), match.end()
    at = after_space(text, end)
    if at < len(text) and text[at] in VULGAR_FRACTIONS:
        top, bottom = normalize("NFKC", text[at]).split("⁄")
        return whole, "", (top, bottom), at + 1
    return whole, decimals, None, end


def _magnitude_at(text: str, end: int, priced: bool) -> tuple[str, int]:
    powers = tables.magnitudes()
    at = end + 1 if text[end : end + 1] in (" ", "-") else end
    if han := han_at(text, at):
        word = han[:2] if han[:2] in powers else han[0]
        if word not in powers or han[:2] in ("千克", "千米", "千瓦", "千卡", "百分", "千分", "万分"):
            return "", end
        return word, text.index(word[-1], at) + 1
    written = letters_at(text, at)
    word = written.lower()
    if word not in powers or in_word(text, at + len(written)) or text.startswith("&", at + len(written)):
        return "", end
    # After a hyphen, a letter is part of a name: 8-K.
    if word in tables.short_magnitudes() and not priced and (tables.unit(written) or text[end] == "-"):
        return "", end
    return word, at + len(written)


def _with_currency(text: str, end: int, amount: Amount, habits: Habits) -> tuple[Amount, int, str]:
    """Take a symbol or code after the figure. A name stays outside, and is returned as its code."""
    at = after_space(text, end)
    if han := han_at(text, at):
        name, names = han, tables.currency_names()
        while name and name not in names:
            name = name[:-1]
        if name and (names[name] == amount.currency or (amount.currency and name in "元块")):
            return amount, text.index(name[-1], at) + 1, ""
        if name == "元" and amount.decimals and amount.bare and name not in habits.dollars:
            return amount._replace(currency="CNY", currency_written=name), at + 1, ""
        return amount, end, names.get(name, "")
    written = letters_at(text, at) or text[at : at + 1]
    stop = at + len(written)
    if named := tables.currency_names().get(written.lower(), ""):
        # "$5 million dollars" is said with one "dollars".
        redundant = named == amount.currency and written.lower()[:6] in ("dollar", "euro", "euros")
        return amount, stop if redundant else end, named
    code = tables.currency_spellings().get(written.upper())
    if not code or in_word(text, stop) or (text.startswith(".", stop) and in_word(text, stop + 1)):
        return amount, end, ""
    if written.upper() in tables.word_list("doubtful_codes", "currencies") and written != "CAD":
        return amount, end, ""
    opens_next = digit_follows(text, stop) and at > end
    if opens_next or (amount.currency and not written.isalpha()):
        return amount, end, ""
    return amount._replace(currency=code, currency_written=written), stop, ""


def _is_said_in_place(amount: Amount) -> bool:
    """Whether no reading moves or changes the magnitude, so that it can stay outside the number."""
    if amount.decimals or amount.fraction or amount.magnitude in tables.short_magnitudes():
        return False
    return not (amount.currency or amount.unit or amount.per)


def parse_amount(text: str, index: int, left: Opening, habits: Habits) -> tuple[Amount, int, str]:
    """The amount whose first digit is at `index`, its end, and its currency's code."""
    whole, decimals, fraction, end = _read_figure(text, index, left.point)
    code = tables.currency_spellings()[left.currency.upper()] if left.currency else ""
    grouped = "," in whole
    whole = whole.replace(",", "") if grouped else whole
    magnitude, power, named = "", 0, ""
    going_on = end < len(text) and text[end] not in ",.?!;"
    if going_on:
        magnitude, end = _magnitude_at(text, stop := end, bool(code))
        power = tables.magnitudes()[magnitude] if magnitude else 0
    amount = Amount(whole, decimals, fraction, grouped, left.sign, magnitude, power, code, left.currency)
    if going_on and end < len(text):
        if text[end] != "%":
            amount, end, named = _with_currency(text, end, amount, habits)
        amount, end = with_unit(text, end, amount)
        if text[end : end + 2].strip()[:1] >= FIRST_HAN or text.startswith("/", end):
            amount, end = with_han_nouns(text, end, amount, habits)
            named = "" if amount.unit and amount.unit in habits.dollars else named
    if magnitude and text[end : end + 1] not in RANGE_CONNECTORS and _is_said_in_place(amount):
        amount, end = amount._replace(magnitude=""), stop
    if role := "count" if named and amount.bare else role_of(text, left.start, end, amount, habits):
        amount = amount._replace(role=role)
    if (
        role == "label"
        and (mark := han_at(text, after_space(text, end))[:1]) in ("日", "号")
        and text.endswith(("月", "月 ", "日-", "号-", "日~", "号~"), 0, index)
    ):
        # The day of a date is said with either.
        amount, end = amount._replace(unit=mark), after_space(text, end) + 1
    unit = tables.unit(amount.unit) if amount.unit else None
    alike = unit.name if unit and unit.name in tables.word_list("alike", "units") else ""
    return amount, end, amount.currency or named or alike
