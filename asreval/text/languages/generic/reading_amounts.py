"""The readings of decimals, fractions, measures and money."""

import re

from asreval.text.languages.generic.numerals import LONGEST_CARDINAL
from asreval.text.languages.generic.rules import common
from asreval.text.languages.generic.wording import Wording, wording_for
from asreval.text.numbers.shapes import Amount, shifted
from asreval.text.patterns import Pattern, either

_MOST_DECIMALS = 12  # any more are read digit by digit only
_MOST_IN_A_FRACTION = 6  # decimals that may be read as tenths, hundredths and so on


def read_amount(amount: Amount, words: Wording) -> Pattern:
    vocabulary = words.vocabulary
    said = _figure(amount, words)
    is_counted = not (amount.bare or amount.decimals or amount.fraction)
    plural = vocabulary.plural(int(amount.whole[-9:])) if is_counted else "other"
    if amount.magnitude:
        said, plural = _with_magnitude(said, amount, plural, words), vocabulary.plural(10**amount.power)
    if amount.currency:
        said = _money(said, amount, plural, words)
    elif amount.unit:
        units = [amount.unit, "angle-degree"] if amount.unit == "temperature-celsius" else [amount.unit]
        names = [name for unit in units for name in vocabulary.unit_names(unit, plural)]
        said = _with_unit(said, names or ["{0} " + _sign_of(amount.unit)], words)
    if amount.per:
        said = _with_unit(said, vocabulary.per_unit(amount.per) or ["{0} / " + _sign_of(amount.per)], words)
    return (words.sign(amount.sign), said) if amount.sign else said


def _sign_of(unit: str) -> str:
    return common()["units"][unit][0]


def _figure(amount: Amount, words: Wording) -> Pattern:
    if amount.fraction:
        return _fraction(amount.whole, *amount.fraction, words)
    if amount.decimals:
        return _decimal(amount.whole, amount.decimals, words)
    return words.bare_whole(amount.whole) if amount.bare and not amount.grouped else words.whole(amount.whole)


def _decimal(whole: str, decimals: str, words: Wording) -> Pattern:
    if not words.spelled(1):
        return f"{whole}.{decimals}"
    head, point, significant = words.whole(whole), words.sign("."), decimals.rstrip("0")
    written = list(dict.fromkeys(filter(None, [decimals, significant])))
    tails = [words.digit_by_digit(digits) for digits in written]
    if len(decimals) > _MOST_DECIMALS or len(whole) > LONGEST_CARDINAL:
        return head, point, either(*tails)
    tails.append(words.zeros_then_number(decimals))
    if len(decimals) % 2 == 0 or decimals[-2:-1] != "0":  # or else 205, in pairs, would sound like 25
        tails.append(tuple(map(words.zeros_then_number, re.findall("..?", decimals))))
    options: list[Pattern] = [(head, point, either(*tails))]
    if not significant:
        return either(*options, head)
    if len(decimals) <= _MOST_IN_A_FRACTION and not wording_for(words.tag, usual_only=True).numerals.sign("."):
        options[:0] = filter(None, [words.spelled(f"{whole}.{decimals}")])
    for digits in written if "decimal" in words.rules.templates else ():
        part, scale = words.cardinal(int(digits)), 10 ** len(digits)
        options += words.filled(
            "decimal", whole=head, part=part, scale=words.cardinal(scale), nth=words.denominator(scale)
        )
    return either(*options, *(_and_a_half(whole, words) if significant == "5" and int(whole) else []))


def _and_a_half(whole: str, words: Wording) -> list[Pattern]:
    return [*words.filled("half", whole=words.whole(whole)), *words.filled(f"{whole} 1/2")]


def _fraction(whole: str, top: str, bottom: str, words: Wording) -> Pattern:
    above, below = words.whole(top), words.whole(bottom)
    part = either(
        *words.filled(f"{top}/{bottom}"),
        *words.filled("fraction", top=above, bottom=below, nth=words.denominator(int(bottom))),
        (above, words.sign("/"), below),
    )
    if not whole:
        as_a_pair = above, words.between(top, "/", bottom), below  # 24/7 is no fraction
        return either(as_a_pair, part) if int(top) >= int(bottom) else part
    head = words.whole(whole)
    halves = _and_a_half(whole, words) if (top, bottom) == ("1", "2") else []
    return either(*halves, *words.filled("mixed", whole=head, part=part))


def _with_unit(said: Pattern, names: list[str], words: Wording) -> Pattern:
    """Names that begin alike share the number, which keeps the graph of readings small."""
    endings: dict[str, list[str]] = {}
    for name in names:
        before, _, after = name.partition("{0}")
        endings.setdefault(before, []).append(after)
    return either(*((words.phrase(before), said, words.any_of(after)) for before, after in endings.items()))


def _with_magnitude(said: Pattern, amount: Amount, plural: str, words: Wording) -> Pattern:
    names = words.vocabulary.magnitude_names(amount.power, plural)
    is_in_full = words.phrase(amount.magnitude) in map(words.phrase, names)
    in_parts = said, words.any_of([amount.magnitude] if is_in_full else [*names, amount.magnitude])
    whole, decimals = shifted(amount.whole, amount.decimals, amount.power)
    return in_parts if decimals or amount.fraction else either(in_parts, words.whole(whole))


def _money(said: Pattern, amount: Amount, plural: str, words: Wording) -> Pattern:
    code, written = amount.currency, amount.currency_written.upper()
    in_full = written == code or ("$" in written and written != "$")  # or else CA$ would pass for US$
    name = words.any_of(words.vocabulary.currency_names(code, plural, in_full)) or code.lower()
    options: list[Pattern] = [(said, name)]
    if amount.magnitude or amount.whole.endswith("000000"):
        options += words.filled("millions", amount=said, currency=name)
    elif len(amount.decimals) in (1, 2) and (count := int(amount.decimals.ljust(2, "0"))):
        cents = words.cardinal(count)
        cent = words.any_of(words.rules.cents.get(code) or words.rules.cents.get("any", []))
        options += words.filled("price", whole=words.whole(amount.whole), currency=name, cents=cents, cent=cent)
        options += [] if amount.whole.strip("0") else words.filled("small_price", cents=cents, cent=cent)
    return either(*options)
