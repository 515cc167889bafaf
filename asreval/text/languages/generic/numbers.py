"""Plain cardinals and decimals in the languages that have no grammar here."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from asreval.text.numbers import tables
from asreval.text.numbers.neighbours import in_word, word_end, word_start
from asreval.text.numbers.shapes import Amount, Name, Shape
from asreval.text.numbers.tables import FIRST_HAN, either
from asreval.text.patterns import Pattern

_LONGEST_CARDINAL = 15


@cache
def _figure(group: str, point: str) -> re.Pattern[str]:
    # The other mark is a decimal point too where it cannot be grouping thousands.
    return re.compile(rf"([1-9][0-9]{{0,2}}(?:[{group}][0-9]{{3}})+(?![0-9])|[0-9]+)(?:[{point}{group}]([0-9]+))?")


def scan(text: str, language: str) -> Iterator[tuple[int, int, Shape, str]]:
    marks = ",." if language in tables.word_list("decimal_point_languages") else ".,"
    floor = 0
    while match := _figure(*marks).search(text, floor):
        start, end = match.span()
        if (start > floor and in_word(text, start - 1)) or in_word(text, end):
            start, floor = word_start(text, floor, start), word_end(text, end)
            yield start, floor, Name(text[start:floor].casefold()), ""
            continue
        negative = start > floor and text[start - 1] == "-" and (start == 1 or text[start - 2] in " (")
        whole = match[1].replace(marks[0], "")
        amount = Amount(whole, match[2] or "", grouped=whole != match[1], sign="-" if negative else "")
        yield start - negative, end, amount, ""
        floor = end


def _tokens(spelled: str) -> tuple[str, ...]:
    spaced = "".join(f" {c} " if FIRST_HAN <= c < "\uac00" else c for c in spelled.casefold())
    return tuple(spaced.replace("-", " ").replace(",", " ").split())


@lru_cache(maxsize=4096)
def _spelled(number: int, language: str) -> tuple[str, ...]:
    """Empty where num2words lacks the language or the number."""
    from num2words import num2words

    try:
        return _tokens(num2words(number, lang=language))
    except Exception:  # Each of its languages fails in its own way.
        return ()


@lru_cache(maxsize=128)
def _point(language: str) -> tuple[str, ...]:
    from num2words import CONVERTER_CLASSES

    word = getattr(CONVERTER_CLASSES.get(language), "pointword", "")
    return _tokens(word) if isinstance(word, str) and "." not in word else ()


def _read_amount(amount: Amount, language: str) -> "Pattern | None":
    whole, decimals = amount.whole or "0", amount.decimals
    if amount.fraction or not amount.bare or not _spelled(1, language):
        return None
    if len(whole) > _LONGEST_CARDINAL or (whole[0] == "0" and len(whole) > 1) or (amount.sign and whole == "0"):
        head = () if amount.sign else tuple(t for digit in whole for t in _spelled(int(digit), language))
    else:
        head = _spelled(int(amount.sign + whole), language)
    if not head or (decimals and not _point(language)):
        return None
    if not decimals:
        return head
    tails: list[Pattern] = [tuple(_spelled(int(digit), language) for digit in decimals)]
    if decimals[0] != "0" and 1 < len(decimals) <= 3:
        tails.append(_spelled(int(decimals), language))
    if (significant := decimals.rstrip("0")) and significant != decimals:
        tails.append(tuple(_spelled(int(digit), language) for digit in significant))
    return head, _point(language), either(*tails)


def read(form: Shape, language: str) -> "Pattern | None":
    """None when the language has no words for the form."""
    if isinstance(form, Name):
        return form.written
    if not isinstance(form, Amount) or not form.bare or form.fraction:
        return None
    digits = form.sign + form.whole + (f".{form.decimals}" if form.decimals else "")
    return _read_amount(form, language) or digits
