"""Finding the numbers in English and Chinese text, and choosing a grammar for each by its shape."""

import re
from collections.abc import Iterator
from functools import cache

from asreval.text.languages.mixed import parse_shapes as shapes
from asreval.text.languages.mixed import tables
from asreval.text.languages.mixed.parse_amounts import Opening, opening, parse_amount
from asreval.text.languages.mixed.parse_ranges import parse_range
from asreval.text.languages.mixed.roles import Habits
from asreval.text.languages.mixed.tables import VULGAR_FRACTIONS
from asreval.text.numbers.neighbours import FIRST_HAN, before_space, in_word, is_digit, is_letter, word_end, word_start
from asreval.text.numbers.shapes import Amount, AnyOf, Joined, Name, Range, Shape, Signed

# Start, end, form and currency.
Found = tuple[int, int, Shape, str]


@cache
def _digit_run() -> re.Pattern[str]:
    return re.compile(f"[0-9]+|[{VULGAR_FRACTIONS}]")


def _name(text: str, start: int, index: int) -> Found:
    end = word_end(text, index)
    return start, end, Name(text[start:end].casefold()), ""


def _shape(text: str, index: int, stop: int, habits: Habits) -> shapes.Parsed:
    """Try the grammars that the characters after the first run of digits, which ends at `stop`, allow."""
    mark, following = text[stop], text[stop + 1 : stop + 2]
    if is_digit(following):
        if mark == ":":
            return shapes.parse_clock(text, index)
        if mark == ",":
            return shapes.parse_ordinal(text, index)
        if mark in ") ":
            return shapes.parse_code(text, index) if stop - index == 3 else None
        if mark == "." and text[stop + 2 : stop + 6].count(".") == 0:
            return shapes.parse_clock(text, index) if "m" in text[stop + 4 : stop + 8].lower() else None
        if mark in "-/.·":
            parsed = shapes.parse_numeric_date(text, index, habits) or shapes.parse_code(text, index)
            return parsed or (shapes.parse_clock(text, index) if mark == "." else None)
    if mark == ")":
        return shapes.parse_code(text, index) if stop - index == 3 else None
    letter = following if mark in " -'" else mark
    if not (letter.isascii() and letter.isalpha()):
        return None
    return (
        (shapes.parse_day_first(text, index) if stop - index <= 2 else None)
        or (shapes.parse_clock(text, index) if letter in "apAP" else None)
        or (shapes.parse_ordinal(text, index) if letter == mark else None)
        or (shapes.parse_decade(text, index, habits) if letter in "sS" else None)
    )


def _may_be_name(amount: Amount, written: str) -> bool:
    """Whether a figure with one letter is a name by default: 5G and 10k are, 500g is not."""
    if not (written[:-1].isdigit() and written[-1].isalpha() and written.isascii()):
        return False
    return not (amount.unit in ("g", "m", "h", "l", "s", "t") and len(amount.whole) > 1)


def _in_wan(form: Shape) -> Shape | None:
    """A W stands for watts, or for 万."""
    ends = [form.low, form.high] if isinstance(form, Range) else [form]
    scaled = [
        end._replace(unit="", unit_as_written=False, magnitude="w", power=4)
        for end in ends
        if isinstance(end, Amount) and end.unit in ("w", "W")
    ]
    if len(scaled) < len(ends):
        return None
    return form._replace(low=scaled[0], high=scaled[1]) if isinstance(form, Range) else scaled[0]


def _amount(text: str, index: int, left: Opening, habits: Habits) -> Found:
    amount, end, currency = parse_amount(text, index, left, habits)
    start = left.start
    if end == len(text) and text[index:end].isdigit():
        return start, end, amount, currency
    possessive = text[end : end + 1] == "'" and word_end(text, end) > end
    if (in_word(text, end) and in_word(text, end - 1)) or possessive:
        if text[index:end].isalnum() and is_digit(text[index]) and not (left.currency or left.point):
            _, end, name, _ = _name(text, index, end)
            return start, end, Signed("-", False, name) if left.sign else name, ""
        # The letters after a decimal or a price: 2.5D, $5ish.
        stop = word_end(text, end)
        letters = text[end:stop].casefold().lstrip("'")
        return start, stop, Joined(amount, Name(letters)), currency
    form: Shape = amount
    if end < len(text) and (found := parse_range(text, amount, end, habits)):
        form, end, currency = found[0], found[1], found[2] or currency
    written = text[start:end]
    if written.lower() in tables.word_list("names"):
        return start, end, Name(written.lower()), ""
    if written[-1] in "wW" and (in_wan := _in_wan(form)):
        form = AnyOf((form, in_wan))
    if _may_be_name(amount, written):
        return start, end, AnyOf((Name(written.lower()), form)), ""
    if (5 if amount.decimals else 3) <= len(written) <= 7 and written[-1].isdigit():
        form = shapes.with_short_dates(written, form)
    return start, end, form, currency


def _parse(text: str, floor: int, index: int, stop: int, habits: Habits) -> Found:
    left = opening(text, floor, index)
    if is_digit(text[index]) and not left.currency:
        if index > floor and is_letter(text[index - 1]):
            start = word_start(text, floor, index)
            if not (text.startswith(".", stop) and is_digit(text[stop + 1 : stop + 2])):
                return _name(text, start, index)
            _, end, version, _ = _parse(text, index, index, stop, habits)
            return start, end, Joined(Name(text[start:index].casefold()), version), ""
        month = shapes.month_start(text, floor, index) if index - floor > 3 else None
        if month is not None and (parsed := shapes.parse_month_first(text, month, index)):
            return month, parsed[1], parsed[0], ""
        if stop < len(text) and not left.point and (parsed := _shape(text, index, stop, habits)):
            form, end = parsed
            if in_word(text, end):
                form, end = (Joined(form, Name(text[end : word_end(text, end)].casefold())), word_end(text, end))
            return left.start, end, Signed("-", False, form) if left.sign else form, ""
    return _amount(text, index, left, habits)


def _connector(text: str, floor: int, index: int) -> tuple[int, int] | None:
    """Where a sign joins the number that ended at `floor` to the one at `index`, and where it ends."""
    gap = text[floor:index] if index - floor <= 8 else ""
    core = gap.replace(" ", "").rstrip("$€£¥")
    if not core or core[-1] not in tables.word_list("connectors") or core[-1] >= FIRST_HAN:
        return None
    symbol, between = core[-1], core[:-1]
    at = floor + gap.rindex(symbol)
    if symbol == "-" and text[at - 1] == " " and text[at + 1] != " ":
        return None
    # 3月-5月 and 9 a.m. - 5 p.m. are ranges too.
    if between not in ("", ".") and not (symbol in "-–—~" and min(between) >= FIRST_HAN and _is_noun(between)):
        return None
    return None if symbol == ":" and text[at + 1] == " " else (at, at + 1)


def _is_noun(han: str) -> bool:
    measures = tables.word_list("measure_words") | tables.word_list("calendar_words")
    return len(han) <= 2 and (han[0] in measures or han[0] in "年万亿")


def _with_sign(text: str, floor: int, found: Found) -> Found:
    start, end, form, currency = found
    stop = before_space(text, floor, start)
    if stop == floor or text[stop - 1].isalnum():
        return found
    for size in (3, 2, 1):
        symbol = text[stop - size : stop] if stop - size >= floor else ""
        if symbol != "-" and symbol in tables.word_list("signs"):
            # C++ 11, C# 7, and arrows.
            if (in_word(text, stop - size - 1) and symbol[-1] in "+#~.") or text[stop - size - 1 : stop - size] in (
                "+",
                "-",
                "=",
                ">",
            ):
                break
            return stop - size, end, Signed(symbol, False, form), currency
    return found


def scan(text: str, habits: Habits) -> Iterator[Found]:
    previous = None
    for found in _each_number(text, habits):
        if previous:
            is_linked = text[previous[1] : found[0]].strip().casefold() in tables.word_list("links")
            yield _sharing_with(previous, found[2]) if is_linked else previous
        previous = found
    if previous:
        yield previous


def _sharing_with(found: Found, high: Shape) -> Found:
    """In "$10 to $15 million" and "3% or 5%", what both amounts have may be said just once, after the second."""
    start, end, low, currency = found
    if not (isinstance(low, Amount) and isinstance(high, Amount)) or low.bare:
        return found
    if (low.currency, low.unit, low.per) != (high.currency, high.unit, high.per):
        return found
    shortened = [low._replace(currency="", currency_written="", unit="", per="")]
    if low.magnitude and low.power == high.power:
        shortened.append(shortened[0]._replace(magnitude="", power=0))
    return start, end, AnyOf((low, *shortened)), currency


def _each_number(text: str, habits: Habits) -> Iterator[Found]:
    floor, last = 0, None
    while match := _digit_run().search(text, floor):
        index, stop = match.span()
        connector = _connector(text, floor, index) if last else None
        if connector:
            is_adjacent = not text[floor : connector[0]].strip()
            _, end, form, currency = _parse(text, connector[1], index, stop, habits)
            found: Found = (
                connector[0],
                end,
                Signed(text[connector[0]], True, form, last if is_adjacent else None),
                currency,
            )
        else:
            found = _parse(text, floor, index, stop, habits)
            if found[0] > floor:
                found = _with_sign(text, floor, found)
        yield found
        # A hyphen after a name is silent: AFM13-202.
        floor, shape = found[1:3]
        last = None if isinstance(shape, Name) else shape.form if isinstance(shape, Signed) else shape
