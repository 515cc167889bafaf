"""English readings of amounts: decimals, fractions, magnitudes, money, units and ranges."""

from asreval.text.languages.english import numerals
from asreval.text.languages.mixed import tables
from asreval.text.languages.mixed.tables import say
from asreval.text.numbers.shapes import Amount, Range, is_one_and_a_half, shifted
from asreval.text.patterns import NOTHING, Choice, Pattern, allowed, either, optional

# Decimals that are also said as a part: alone, and after a whole number.
_PARTS = {
    "5": ("a half|one half|half", "and a half|and one half"),
    "25": ("a quarter|one quarter|quarter", "and a quarter|and one quarter"),
    "75": ("three quarters", "and three quarters"),
}
_DENOMINATORS = {"2": "half/halves", "4": "quarter/s|fourth/s"}


def _decimal(whole: str, decimals: str, before_noun: bool) -> Pattern:
    if not decimals:
        return numerals.cardinal(whole)
    significant = decimals.rstrip("0")
    below_one = not whole.strip("0")
    head = numerals.cardinal(whole or "0")
    if below_one:
        head = optional(head) if whole else allowed(head)
    tails = [numerals.one_by_one(decimals)]
    if significant and significant != decimals:
        tails.append(numerals.one_by_one(significant))
    if len(decimals) in (2, 3) and decimals[0] != "0":
        tails.append(numerals.cardinal(decimals))
    endings: list[Pattern] = [("point", either(*tails))]
    if not significant:
        return Choice((head, *endings), numerals.cardinal(whole or "0"))
    if significant in _PARTS:
        alone, after_whole = _PARTS[significant]
        if below_one:
            return Choice((head, *endings), (say(alone), say("|a|an|of a|of an") if before_noun else NOTHING))
        endings.append(say(after_whole))
    return head, either(*endings)


def _fraction_is_spoken(top: str, bottom: str) -> bool:
    """Whether "three fifths" is the usual reading, and one that no other number has."""
    return 0 < int(top) < min(int(bottom), 100) and (int(bottom) <= 100 or bottom == "1000")


def _fraction(amount: Amount, top: str, bottom: str) -> Pattern:
    many = top != "1"
    if bottom in _DENOMINATORS:
        parts = say(_DENOMINATORS[bottom], many)
    else:
        parts = numerals.ordinal(bottom)
        parts = numerals.with_last(parts, numerals.plural_word) if many else parts
    count = numerals.cardinal(top) if many else say("a|one" if amount.whole else "one|a|an")
    named: Pattern = (count, parts)
    if not amount.whole and not many and bottom in _DENOMINATORS:
        named = Choice(named, parts)
    # "twenty four seven" has a silent slash, but "one two" is no half.
    is_simple = int(top) < int(bottom) < 10
    above, below = numerals.cardinal(top), numerals.cardinal(bottom)
    slash = "over|out of|slash|divided by|by" + "|" * (not is_simple)
    divided = (above, numerals.cardinals().keeping_apart(above, say(slash), below), below)
    if amount.whole:
        return numerals.cardinal(amount.whole), optional("and"), Choice(named, divided)
    reading = Choice(named, divided) if _fraction_is_spoken(top, bottom) else Choice(divided, named)
    return reading if amount.bare and not amount.power else (reading, say("|a|an|of a|of an"))


def _in_scales(whole: str) -> list[Pattern]:
    """2,500,000 as "two point five million"."""
    if whole == "500000":
        return [say("half a million|a half million|half million")]
    scale = (len(whole) - 1) // 3
    if not 1 <= scale < len(numerals.scales()):
        return []
    head, decimals = whole[: -3 * scale], whole[-3 * scale :].rstrip("0")
    if not 0 < len(decimals) <= (3 if scale > 1 else 1):
        return []
    return [(_decimal(head, decimals, True), numerals.scales()[scale])]


def _without_point(whole: str, hundredths: int) -> list[Pattern]:
    """4.50 as "four fifty"; but "a hundred fifty" is not 100.50."""
    reading = (numerals.cardinal(whole), numerals.pair(hundredths))
    return [] if numerals.cardinals().may_be_one(reading) else [reading]


def _figure(amount: Amount) -> Pattern:
    """The digits alone."""
    whole, decimals = amount.whole, amount.decimals
    before_noun = not amount.bare or bool(amount.power) or amount.role == "count"
    if amount.fraction:
        return _fraction(amount, *amount.fraction)
    if decimals:
        reading = _decimal(whole, decimals, before_noun)
        if len(decimals) == 2 and decimals != "00" and whole.strip("0") and not before_noun:
            return Choice(reading, *_without_point(whole, int(decimals)))
        return reading
    if amount.role == "year":
        return numerals.year(whole)
    if amount.role == "code":
        return numerals.code(whole)
    if whole == "1" and before_noun:
        return say("one|a|an")
    if amount.grouped or before_noun:
        reading = numerals.cardinal(whole)
    else:
        reading = Choice(numerals.cardinal(whole), numerals.code(whole)) if whole[0] == "0" else numerals.integer(whole)
    return either(reading, *_in_scales(whole))


def _magnitude(amount: Amount) -> Pattern:
    written = amount.magnitude
    word = tables.short_magnitudes().get(written, written)
    if not word.isascii():
        return say(written)
    if word == written:
        return word
    spoken = (word, "grand") if word == "thousand" else (word,)
    return Choice(written, *spoken) if len(written) == 1 and not amount.currency else Choice(*spoken, written)


def _scaled(amount: Amount) -> Pattern:
    """The digits and their magnitude."""
    if not amount.magnitude:
        return _figure(amount)
    options: list[Pattern] = [(_figure(amount), _magnitude(amount))]
    if not amount.fraction:
        whole, decimals = shifted(amount.whole, amount.decimals, amount.power)
        if not decimals and (amount.decimals or len(amount.whole) > 3 or amount.power % 3):
            options += [numerals.cardinal(whole)]
        if amount.decimals == "5" and amount.whole.strip("0"):
            count = say("one|a") if amount.whole == "1" else numerals.cardinal(amount.whole)
            options.append((count, _magnitude(amount), "and", "a", "half"))
    return either(*options)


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
    plain: Pattern = (_scaled(amount), _currency_name(amount, _is_plural(amount)))
    if amount.currency_written.isascii() and amount.currency_written.isalpha():
        plain = Choice(plain, (amount.currency_written.lower(), _scaled(amount)))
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
        split = Choice((major, Choice(*endings)), *_without_point(whole, cents))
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
        return _figure(amount)
    unsigned = (_money(amount) if amount.currency else _scaled(amount), _suffixes(amount))
    if amount.unit and is_one_and_a_half(amount) and not (amount.sign or amount.per):
        noun = unit_name(amount.unit, False) if tables.unit(amount.unit) else amount.unit.lower().removesuffix("s")
        return Choice(unsigned, (say("a|an|one"), noun, say("and a half")))
    if amount.sign == "-" and amount.unit in tables.word_list("temperatures", "units"):
        return Choice((_sign(amount), unsigned), (Choice(unsigned, _figure(amount)), "below", optional("zero")))
    return _sign(amount), unsigned


def read_range(span: Range) -> Pattern:
    low = span.low
    start = read_amount(low)
    if not low.bare:
        shortened = [(_sign(low), _figure(low))]
        if low.magnitude:
            shortened.append((_sign(low), _scaled(low)))
        start = Choice(start, *shortened) if span.repeated else Choice(*shortened, start)
    connector, last = say(numerals.words()["connectors"][span.connector]), Choice(_figure(low), _scaled(low))
    return start, numerals.cardinals().keeping_apart(last, connector, _scaled(span.high)), read_amount(span.high)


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
