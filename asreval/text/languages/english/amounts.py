"""English readings of amounts: money, units and ranges."""

from asreval.text.languages.english import numerals
from asreval.text.languages.english.figures import read_figure, read_scaled, without_point
from asreval.text.languages.mixed import tables
from asreval.text.languages.mixed.tables import say
from asreval.text.numbers.shapes import Amount, Range, is_one_and_a_half, share_their_scale, shifted
from asreval.text.patterns import NOTHING, Choice, Pattern, optional


def _is_plural(amount: Amount) -> bool:
    if amount.fraction:
        return bool(amount.whole or amount.magnitude)
    return amount.whole != "1" or bool(amount.decimals or amount.magnitude)


def _currency_name(amount: Amount, plural: bool) -> Pattern:
    names = say(numerals.words()["currencies"][amount.currency], plural)
    if amount.currency_written == "¥":
        return Choice("yen", names)
    written = amount.currency_written.lower()
    return Choice(names, written) if written.isascii() and written.isalpha() else names


def _money(amount: Amount) -> Pattern:
    plain: Pattern = (read_scaled(amount), _currency_name(amount, _is_plural(amount)))
    if amount.currency_written.isascii() and amount.currency_written.isalpha():
        plain = Choice(plain, (amount.currency_written.lower(), read_scaled(amount)))
    whole, decimals = shifted(amount.whole, amount.decimals, 0)
    if amount.magnitude or not amount.decimals or len(decimals) > 2:
        return plain
    major = (say("one|a") if whole == "1" else numerals.cardinal(whole), _currency_name(amount, whole != "1"))
    if not decimals:
        return Choice(major, plain)
    cents = int(decimals.ljust(2, "0"))
    hundredth = numerals.words()["hundredths"].get(amount.currency)
    if not hundredth:
        return plain
    minor = (say("one|a") if cents == 1 else numerals.small(cents), say(hundredth, cents != 1))
    if whole == "0":
        split: Pattern = Choice(minor, (major, numerals.ALLOWED_AND, minor))
    else:
        endings = [(numerals.AND, minor), numerals.pair(cents), (numerals.ALLOWED_AND, numerals.small(cents))]
        split = Choice((major, Choice(*endings)), *without_point(whole, cents))
    return Choice(split, plain) if len(amount.decimals) == 2 else Choice(plain, split)


def _unit_readings(written: str) -> str:
    unit = tables.unit(written)
    readings: str = numerals.words()["units"].get(unit.name, "") if unit else ""
    if not unit or unit.power == 1:
        return readings
    length = readings.split("|")[0]
    return f"square {length}|{length} squared" if unit.power == 2 else f"cubic {length}|{length} cubed"


def unit_name(written: str, plural: bool, as_written: bool = False) -> Pattern:
    letters = written.lower().replace(".", "")
    if not (readings := _unit_readings(written)):
        return letters
    names = say(readings, plural)
    if letters[-1] in "23" and letters[:-1].isalpha():
        return Choice(names, (letters[:-1], numerals.digit_names()[letters[-1]]))
    if not (letters.isascii() and letters.isalpha()):
        return names
    return Choice(letters, names) if as_written else Choice(names, letters)


def _suffixes(amount: Amount) -> Pattern:
    parts: list[Pattern] = []
    if amount.unit:
        parts.append(unit_name(amount.unit, _is_plural(amount), amount.unit_as_written))
    if amount.per:
        parts += [say("per|a|an|slash"), unit_name(amount.per, False)]
    return tuple(parts)


def _sign(amount: Amount) -> Pattern:
    return say(numerals.words()["signs"][amount.sign]) if amount.sign else NOTHING


def read_amount(amount: Amount) -> Pattern:
    if amount.bare and not amount.sign:
        return read_figure(amount)
    unsigned = (_money(amount) if amount.currency else read_scaled(amount), _suffixes(amount))
    if amount.unit and is_one_and_a_half(amount) and not (amount.sign or amount.per):
        noun = unit_name(amount.unit, False) if tables.unit(amount.unit) else amount.unit.lower().removesuffix("s")
        return Choice(unsigned, (say("a|an|one"), noun, say("and a half")))
    if amount.sign == "-" and amount.unit in tables.word_list("temperatures", "units"):
        return Choice((_sign(amount), unsigned), (Choice(unsigned, read_figure(amount)), "below", optional("zero")))
    return _sign(amount), unsigned


def read_range(span: Range) -> Pattern:
    low = span.low
    if share_their_scale(low, span.high) and len(low.whole) in (3, 4) and span.connector != ":":
        short = (numerals.cardinal(low.whole[0]), say("to|or"), read_amount(span.high))
        return Choice(_with_both_ends(span), short)
    return _with_both_ends(span)


def _with_both_ends(span: Range) -> Pattern:
    low = span.low
    start = read_amount(low)
    if not low.bare:
        shortened = [(_sign(low), read_figure(low))]
        if low.magnitude:
            shortened.append((_sign(low), read_scaled(low)))
        start = Choice(start, *shortened) if span.repeated else Choice(*shortened, start)
    connector, last = say(numerals.words()["connectors"][span.connector]), Choice(read_figure(low), read_scaled(low))
    figure, end = (numerals.with_its_one(read(span.high)) for read in (read_scaled, read_amount))
    return start, numerals.cardinals().keeping_apart(last, connector, figure), end


def common_default(amount: Amount) -> tuple[str, ...] | None:
    """The default reading of the commonest shapes, without building their pattern."""
    whole, decimals, _, _, sign, magnitude, _, currency, written, unit, _, per, role = amount
    if (
        not whole
        or amount.fraction
        or sign
        or per
        or (whole[0] == "0" and len(whole) > 1)
        or role == "code"
        or unit not in ("", "%")
    ):
        return None
    if (currency and (written != "$" or (decimals and not magnitude))) or 0 < len(magnitude) < 4:
        return None
    tokens = numerals.year_tokens(whole) if role == "year" and len(whole) == 4 else numerals.cardinal_tokens(whole)
    if decimals:
        tokens += ("point", *map(numerals.digit_names().__getitem__, decimals))
    if magnitude:
        tokens += (magnitude,)
    if currency:
        tokens += ("dollars" if _is_plural(amount) else "dollar",)
    return (*tokens, "percent") if unit else tokens
