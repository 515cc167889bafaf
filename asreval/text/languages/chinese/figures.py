"""Chinese readings of the digits of an amount: decimals, fractions and magnitudes."""

from asreval.text.languages.chinese import numerals
from asreval.text.languages.mixed import tables
from asreval.text.languages.mixed.tables import say
from asreval.text.numbers.shapes import Amount, shifted
from asreval.text.patterns import Choice, Pattern, either


def _fraction(whole: str, top: str, bottom: str) -> Pattern:
    named = (numerals.cardinal(bottom), "分", "之", numerals.cardinal(top))
    if whole:
        return numerals.cardinal(whole), "又", named
    above, below = numerals.integer(top), numerals.integer(bottom)
    slash = say("比|除以|杠|斜杠" + "|" * (not int(top) < int(bottom) < 10))
    divided = (above, numerals.cardinals().keeping_apart(above, slash, below), below)
    return Choice(named, divided, *([say("一半|半")] if (top, bottom) == ("1", "2") else []))


def _in_scales(whole: str) -> list[Pattern]:
    """15000 as 一点五万."""
    power, name = (8, "亿") if len(whole) > 8 else (4, "万")
    head, decimals = whole[:-power], whole[-power:].rstrip("0")
    if not head or not 0 < len(decimals) <= 3 or len(whole) > numerals.LONGEST_CARDINAL:
        return []
    return [(numerals.decimal(head, decimals), name)]


def is_counted(amount: Amount) -> bool:
    return amount.role == "count" or bool(amount.power) or (not amount.bare and not amount.unit.endswith(("%", "‰")))


def read_figure(amount: Amount) -> Pattern:
    """The digits alone."""
    whole = amount.whole
    if amount.fraction:
        return _fraction(whole, *amount.fraction)
    if amount.decimals:
        return numerals.decimal(whole, amount.decimals)
    if amount.role in ("year", "code"):
        return numerals.code(whole, dialled=amount.role == "code" and len(whole) > 2)
    if amount.role == "label":
        return Choice(numerals.cardinal(whole), numerals.code(whole))
    if is_counted(amount):
        # What looks like a measure word may begin the next word (13912345678对吧), so the digits stay possible.
        may_be_code = whole[0] == "0" or (len(whole) > 2 and amount.bare and not amount.grouped)
        options = [numerals.count(whole), *([numerals.one_by_one(whole)] if may_be_code else [])]
    elif amount.grouped or not amount.bare:
        options = [numerals.ER if whole == "2" else numerals.cardinal(whole)]
    else:
        options = [numerals.integer(whole)]
    if amount.grouped and len(whole) <= numerals.LONGEST_CARDINAL:
        # The comma may have been a Chinese one, between the items of a list.
        items = f"{int(whole):,}".split(",")
        if not any(item.startswith("0") for item in items):
            options.append(tuple(map(numerals.cardinal, items)))
    return either(*options, *_in_scales(whole))


def read_scaled(amount: Amount) -> Pattern:
    """The digits and their magnitude."""
    written = amount.magnitude
    if not written:
        return read_figure(amount)
    word = tables.short_magnitudes().get(written, written)
    options: list[Pattern] = [(read_figure(amount), say(written if word.isascii() else f"{word}|{written}"))]
    whole, decimals = shifted(amount.whole, amount.decimals, amount.power)
    if not decimals and not amount.fraction:
        in_full = [numerals.cardinal(whole), *_in_scales(whole)]
        options = in_full + options if word.isascii() and amount.currency else options + in_full
    return either(*options)
