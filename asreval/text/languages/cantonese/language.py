"""Cantonese: its spellings, its fillers and its ways to say numbers."""

from functools import cached_property
from typing import Any

from asreval.text import rule_data
from asreval.text.languages.chinese import numerals
from asreval.text.languages.chinese.language import Chinese, simplified
from asreval.text.languages.chinese.numbers import HALVES
from asreval.text.languages.mixed.tables import say
from asreval.text.numbers.shapes import Amount, AnyOf, Clock, Range, Shape, Signed
from asreval.text.patterns import NOTHING, Choice, Pattern, allowed, optional


class Cantonese(Chinese):
    habits = Chinese.habits._replace(dollars="元蚊")

    def word_lists(self) -> dict[str, Any]:
        own = rule_data.load("languages/cantonese/words")
        return _added(super().word_lists(), _simplified(own) if "script" in self.steps else own)

    def pronunciations(self, token: str) -> frozenset[str]:
        """None is known: pinyin says nothing of Cantonese."""
        return frozenset()

    @cached_property
    def _said_for(self) -> dict[tuple[Pattern, ...], Pattern]:
        words = _simplified(rule_data.load("languages/cantonese/words")["numbers"])
        return {tuple(mandarin): say(cantonese) for mandarin, cantonese in words.items()}

    def read_shape(self, shape: Shape) -> Pattern:
        return self._colloquial(Choice(super().read_shape(shape), *_own_readings(shape)))

    def _colloquial(self, pattern: Pattern) -> Pattern:
        """With Cantonese words as further choices: 廿 for 二十, 百八 for 一百八."""
        if isinstance(pattern, str):
            return Choice(pattern, self._said_for[(pattern,)]) if (pattern,) in self._said_for else pattern
        if isinstance(pattern, Choice):
            return Choice(*map(self._colloquial, pattern.options))
        if len(pattern) > 1 and pattern[0] == "一" and pattern[1] in ("百", "千", "万"):
            return optional("一"), self._colloquial(pattern[1:])
        if pattern[:1] == (numerals.count("1"),) and pattern[2:3] == ("半",):
            return optional("一"), *pattern[1:]
        parts: list[Pattern] = []
        start = 0
        while start < len(pattern):
            runs = (pattern[start : start + size] for size in (4, 2))
            run = next((run for run in runs if len(run) > 1 and run in self._said_for), None)
            parts.append(Choice(run, self._said_for[run]) if run else self._colloquial(pattern[start]))
            start += len(run) if run else 1
        return tuple(parts)


def _own_readings(shape: Shape) -> list[Pattern]:
    match shape:
        case AnyOf():
            return [reading for meaning in shape.forms for reading in _own_readings(meaning)]
        case Signed(connects=True):
            return [(say("到|至"), reading) for reading in _own_readings(shape.form)]
        case Range(low=Amount(unit="%", sign="", fraction=None) as low):
            first = numerals.decimal(low.whole, low.decimals)
            return [(first, say("到|至"), reading) for reading in _own_readings(shape.high)]
        case Clock(second=None) if shape.minute and not shape.minute % 5:
            return [_in_fives(shape)]
        case Amount(unit="%", fraction=None, sign="", magnitude=""):
            return [(numerals.decimal(shape.whole, shape.decimals), say("percent|个 percent|巴仙|个巴仙"))]
        case Amount(fraction=None, sign="", magnitude="", per="") if _is_in_dollars(shape):
            return _dollars_and_tenths(shape.whole.lstrip("0"), shape.decimals.rstrip("0"))
    return []


def _in_fives(clock: Clock) -> Pattern:
    """Minutes are counted by the figures on the dial: 三点九 is 3:45."""
    hour, figure = numerals.count(str(clock.hour % 12 or 12)), clock.minute // 5
    said = numerals.ER if figure == 2 else numerals.cardinal(str(figure))
    options: list[Pattern] = [(said, say("个字")), (say("搭|踏"), said)]
    if figure < 10:  # 三点十 is 3:10
        options.append(said)
    return say(HALVES[clock.half]) if clock.half else NOTHING, hour, "点", Choice(*options)


def _is_in_dollars(amount: Amount) -> bool:
    return amount.currency == "HKD" or amount.currency_written == "$" or amount.unit in ("元", "蚊")


def _dollars_and_tenths(whole: str, decimals: str) -> list[Pattern]:
    """$3.50 is 三个半 or 三蚊五毫."""
    if len(decimals) != 1:
        return []
    cents = (numerals.count(decimals), say("毫|毫子"))
    if not whole:
        return [cents]
    dollars, tenths = numerals.count(whole), Choice(numerals.cardinal(decimals), *(["半"] * (decimals == "5")))
    by_piece = (optional(dollars) if whole == "1" else dollars, "个", tenths, allowed("银"))
    return [by_piece, (dollars, "蚊", Choice(cents, tenths))]


def _simplified(value: Any) -> Any:
    if isinstance(value, dict):
        return {_simplified(key): _simplified(item) for key, item in value.items()}
    return list(map(_simplified, value)) if isinstance(value, list) else "".join(map(simplified, value))


def _added(base: Any, own: Any) -> Any:
    if isinstance(base, dict):
        return base | {key: _added(base.get(key), item) for key, item in own.items()}
    return base + own if isinstance(base, list) else own
