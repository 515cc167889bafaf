"""English readings of the digits of an amount: decimals, fractions and magnitudes."""

from asreval.text.languages.english import numerals
from asreval.text.languages.mixed import tables
from asreval.text.languages.mixed.tables import say
from asreval.text.numbers.shapes import Amount, shifted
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
    above, below = numerals.cardinal(top), numerals.with_its_one(numerals.cardinal(bottom))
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


def without_point(whole: str, hundredths: int) -> list[Pattern]:
    """4.50 as "four fifty"; but "a hundred fifty" is not 100.50."""
    reading = (numerals.cardinal(whole), numerals.pair(hundredths))
    return [] if numerals.cardinals().may_be_one(reading) else [reading]


def read_figure(amount: Amount) -> Pattern:
    """The digits alone."""
    whole, decimals = amount.whole, amount.decimals
    before_noun = not amount.bare or bool(amount.power) or amount.role == "count"
    if amount.fraction:
        return _fraction(amount, *amount.fraction)
    if decimals:
        reading = _decimal(whole, decimals, before_noun)
        if len(decimals) == 2 and decimals != "00" and whole.strip("0") and not before_noun:
            return Choice(reading, *without_point(whole, int(decimals)))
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


def read_scaled(amount: Amount) -> Pattern:
    """The digits and their magnitude."""
    if not amount.magnitude:
        return read_figure(amount)
    options: list[Pattern] = [(read_figure(amount), _magnitude(amount))]
    if not amount.fraction:
        whole, decimals = shifted(amount.whole, amount.decimals, amount.power)
        if not decimals and (amount.decimals or len(amount.whole) > 3 or amount.power % 3):
            options += [numerals.cardinal(whole)]
        if amount.decimals == "5" and amount.whole.strip("0"):
            count = say("one|a") if amount.whole == "1" else numerals.cardinal(amount.whole)
            options.append((count, _magnitude(amount), "and", "a", "half"))
    return either(*options)
