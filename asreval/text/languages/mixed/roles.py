"""What an amount's shape and neighbours say about how it is read."""

from typing import NamedTuple

from asreval.text.languages.mixed import tables
from asreval.text.numbers.shapes import Amount, Role


class Habits(NamedTuple):
    """What a language takes a doubtful shape for."""

    bare_years: bool  # 2020 is a year, and 90s a decade
    year_first: bool  # in 10/11/12
    dollars: str = ""  # characters that name the local money, whichever it is


def is_recent_year(digits: str) -> bool:
    return len(digits) == 4 and "1900" <= digits < "2100"


def role_of(text: str, start: int, end: int, amount: Amount, habits: Habits) -> Role:
    whole = amount.whole
    if amount.unit.upper() in tables.word_list("eras", "units"):
        return "year" if not (amount.decimals or amount.fraction or amount.grouped) else ""
    if not amount.bare or amount.power:
        return ""
    following = text[end : end + 2].lstrip(" ")[:1]
    preceding = text[max(0, start - 4) : start].replace(" ", "")[-2:] if start else ""
    if preceding.endswith("第") or (len(whole) <= 2 and text[end : end + 4].replace(" ", "").startswith("年级")):
        return "label"
    if amount.decimals or amount.fraction or amount.grouped or amount.sign:
        return "count" if following in tables.word_list("measure_words") else ""
    if following == "年":
        is_year = (len(whole) == 4 and "1000" <= whole < "2200") or (len(whole) == 2 and whole[0] == "0")
        return "year" if is_year else "count" if len(whole) == 1 else ""
    if following == "后" and len(whole) == 2 and whole[1] in "05":
        return "year"
    if following in tables.word_list("measure_words"):
        return "count"
    if following in tables.word_list("calendar_words") and len(whole) <= 2:
        return "label"
    if (whole[0] == "0" and len(whole) > 1) or (len(whole) >= 10 and not whole.endswith("000")):
        return "code"
    if preceding in tables.word_list("code_cues") and len(whole) > 2:
        return "code"
    return "year" if habits.bare_years and is_recent_year(whole) else ""
