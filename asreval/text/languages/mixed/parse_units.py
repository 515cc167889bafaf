"""The units that follow an amount."""

import re
from functools import cache

from asreval.text.languages.mixed import tables
from asreval.text.languages.mixed.roles import Habits
from asreval.text.numbers.neighbours import (
    after_space,
    digit_follows,
    in_word,
    is_letter,
    letters_at,
)
from asreval.text.numbers.shapes import Amount, is_one_and_a_half


def _unit_at(text: str, at: int) -> str:
    """The longest unit that starts at `at` and does not end inside a word."""
    if text[at : at + 1] not in tables.unit_initials():
        return ""
    size = len(letters_at(text, at))
    # A unit is a word, a word with a power, a symbol with perhaps one letter, or dotted capitals.
    for length in (5, 3, 2, 1) if size <= 1 else (size + 1, size):
        written = text[at : at + length]
        splits_word = in_word(text, at + length) and (size or in_word(text, at + length - 1))
        if len(written) == length and not splits_word and tables.unit(written):
            return written
    return ""


def with_unit(text: str, end: int, amount: Amount) -> tuple[Amount, int]:
    at = after_space(text, end)
    unit = "" if amount.currency else _unit_at(text, at)
    if unit in ("×", "+") or (unit in ("x", "X") and at > end):
        # Before another number it is an arithmetic sign.
        unit = "" if digit_follows(text, at + 1) else unit
    if unit and at > end and unit.lower() in tables.word_list("attached_only", "units") and unit != "Ah":
        unit = ""
    if not unit and amount.bare and is_one_and_a_half(amount):
        unit = noun if (noun := letters_at(text, at)).lower() in tables.word_list("halved", "units") else ""
    if unit and not (unit.isalpha() and text.startswith(("'", "&"), at + len(unit))):
        doubtful = len(unit) == 1 or unit.lower() in tables.word_list("doubtful", "units")
        amount = amount._replace(unit=unit, unit_as_written=doubtful and at > end)
        end = at + len(unit)
    if text[end : end + 1] == "/":
        per = _unit_at(text, end + 1) or ("" if amount.bare else letters_at(text, end + 1))
        if per and is_letter(per[0]) and not in_word(text, end + 1 + len(per)):
            amount, end = amount._replace(per=per, unit_as_written=False), end + 1 + len(per)
    return amount, end


def with_han_nouns(text: str, end: int, amount: Amount, habits: Habits) -> tuple[Amount, int]:
    """Take the nouns that a reading may move or change: 1.5小时, 7.5折, 5元/斤."""
    has_noun = bool(amount.unit or amount.currency)
    if not amount.per and (rate := _rate().match(text, end)) and not (has_noun and rate[1]):
        return amount._replace(unit=rate[1] or amount.unit, per=rate[2]), rate.end()
    at = after_space(text, end)
    nouns = tables.word_list("nouns", "units")
    noun = next((text[at : at + size] for size in (2, 1) if text[at : at + size] in nouns), "")
    if not amount.bare or amount.fraction:
        return amount, end
    if noun == "折" and not amount.decimals and len(amount.whole) == 2 and "0" not in amount.whole:
        return amount._replace(whole=amount.whole[0], decimals=amount.whole[1], unit=noun), at + 1
    if text[at] in habits.dollars:
        noun = text[at]
    elif not amount.decimals:
        noun = ""
    return (amount._replace(unit=noun), at + len(noun)) if noun else (amount, end)


@cache
def _rate() -> re.Pattern[str]:
    per = "|".join(sorted(tables.word_list("han_per", "units"), key=len, reverse=True))
    return re.compile(f" ?([一-鿿]{{0,3}}) ?/ ?({per}|(?:h|min|d|kg|g|km|L)(?![A-Za-z]))")
