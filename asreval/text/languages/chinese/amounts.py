"""Chinese readings of amounts: money, units and ranges."""

from functools import lru_cache

from asreval.text.languages.chinese import numerals
from asreval.text.languages.chinese.figures import is_counted, read_figure, read_scaled
from asreval.text.languages.mixed import tables
from asreval.text.languages.mixed.tables import say
from asreval.text.numbers.shapes import Amount, Range, share_their_scale, shifted
from asreval.text.patterns import NOTHING, Choice, Pattern, allowed, either, optional


def _currency_name(amount: Amount) -> Pattern:
    names, written = numerals.words()["currencies"][amount.currency], amount.currency_written.lower()
    if written == "¥":
        names += "|日元"
    elif written == "$":  # Taiwan and Hong Kong write it for their own
        names += "|元|块"
    elif written.isascii() and written.isalpha():
        names += f"|{written}"
    return say(names)


def _with_change(amount: Amount, yuan: Pattern) -> list[Pattern]:
    """3.50 as 三块五 or 三元五角. After 块 the last unit may go unsaid."""
    whole, decimals = shifted(amount.whole, amount.decimals, 0)
    if amount.magnitude or not 0 < len(decimals) <= 2:
        return []
    tenths, hundredths = decimals[0], decimals[1:] or "0"
    jiao, fen = (numerals.count(tenths), say("毛|角")), (numerals.count(hundredths), "分")
    change: Pattern
    if tenths == "0":
        change = fen if whole == "0" else Choice((optional("零"), fen), ("零", fen[0]))
    elif hundredths == "0":
        change = jiao if whole == "0" else Choice(jiao, jiao[0], *(["半"] * (tenths == "5")))
    else:
        change = (jiao, Choice(fen, fen[0]))
    return [(NOTHING if whole == "0" else (numerals.count(whole), yuan), change, allowed("钱"))]


def _money(amount: Amount) -> Pattern:
    name, figure = _currency_name(amount), read_scaled(amount)
    options: list[Pattern] = [(figure, name)]
    # 人民币一百元: a name may come first, unless it is only a unit.
    names = numerals.words()["currencies"][amount.currency].split("|")
    if leading := [word for word in names if word[1:] and word[0] not in "元块"]:
        options.append((say("|".join(leading)), figure, say("|元|块")))
    whole, decimals = shifted(amount.whole, amount.decimals, 0)
    hundredth = numerals.words()["hundredths"].get(amount.currency)
    if amount.currency == "CNY":
        options += _with_change(amount, say("块|元"))
    elif hundredth and not amount.magnitude and 0 < len(decimals) <= 2:
        major = NOTHING if whole == "0" else (numerals.count(whole), name)
        options.append((major, numerals.count(decimals.ljust(2, "0")), say(hundredth)))
    return either(*options)


def unit_readings(written: str) -> list[str]:
    if not (unit := tables.unit(written)):
        return []
    readings: list[str] = numerals.words()["units"][unit.name].split("|")
    if unit.power == 1:
        return readings
    prefix, of_meters = ("平方", ["平方", "平米", "平"]) if unit.power == 2 else ("立方", ["立方", "方"])
    return [prefix + name for name in readings if name not in ("分钟", "寸")] + of_meters * (unit.name == "m")


@lru_cache(maxsize=512)
def _unit_frames(written: str, as_written: bool) -> tuple[tuple[Pattern, Pattern], ...]:
    """What is said before and after the number, for each place that the number can take."""
    readings = unit_readings(written)
    letters = written.lower().replace(".", "")
    if not readings or (letters.isascii() and letters.isalnum()):
        readings.insert(0 if as_written else len(readings), letters)
    frames: dict[str, list[str]] = {}
    for reading in readings:
        before, _, after = reading.rpartition("_")
        frames.setdefault(before, []).append(after)
    return tuple((say(before), say("|".join(afters))) for before, afters in frames.items())


def _around_unit(amount: Amount) -> list[Pattern]:
    """Readings of decimals with the unit in the place of the point: 一米八二, 三块五, 一个半小时."""
    whole, decimals = shifted(amount.whole, amount.decimals, 0)
    if not decimals or amount.magnitude:
        return []
    if amount.unit in ("块", "元"):
        return _with_change(amount, say("块|元"))
    words, count = numerals.words(), numerals.count(whole)
    options: list[Pattern] = []
    for name in unit_readings(amount.unit) or [amount.unit]:
        if name in words["point_units"].split() and whole != "0":
            digits = Choice(numerals.one_by_one(amount.decimals), numerals.one_by_one(decimals))
            options.append((count, say(name), digits))
        if decimals == "5" and name in ("小时", "个月", "个星期", "个钟头"):
            options.append((say("半|半个") if whole == "0" else (count, "个", "半"), say(name.removeprefix("个"))))
        if (
            decimals == "5"
            and whole != "0"
            and (counted := name.replace("分钟", "分")) in words["halved_units"].split()
        ):
            options.append((count, say(counted), "半", allowed("钟") if counted != name else NOTHING))
    return options


def _discount(amount: Amount) -> Pattern:
    """7.5折 and 75折 are both 七五折."""
    digits = amount.whole + amount.decimals
    return Choice(numerals.one_by_one(digits), read_figure(amount), numerals.cardinal(digits)), "折"


def _with_unit(amount: Amount, figure: Pattern, *others: Pattern) -> Pattern:
    """`others` are readings that have the unit in them."""
    if amount.unit:
        frames = _unit_frames(amount.unit, amount.unit_as_written)
        figure = either(*((before, figure, after) for before, after in frames), *others)
    if amount.per:
        names = numerals.words()["per"].get(amount.per)
        unit = say(names) if names else _unit_frames(amount.per, False)[0][1]
        per = (say("每|每个|一|一个"), unit)
        return Choice((per, figure), (figure, per), (figure, "斜", "杠", unit))
    return figure


def _sign(amount: Amount) -> Pattern:
    if not amount.sign:
        return NOTHING
    if amount.sign == "-" and amount.unit in tables.word_list("temperatures", "units"):
        return say("零下|负")
    return say(numerals.words()["signs"][amount.sign])


def _unframed(amount: Amount) -> Pattern:
    return _money(amount) if amount.currency else read_scaled(amount)


def read_amount(amount: Amount) -> Pattern:
    if amount.bare and not amount.sign:
        return read_figure(amount)
    if (
        amount.unit == "折"
        and len(amount.whole) == len(amount.decimals) == 1
        and "0" not in amount.whole + amount.decimals
    ):
        return _discount(amount)
    figure = _unframed(amount)
    options: list[Pattern] = [(_sign(amount), _with_unit(amount, figure, *_around_unit(amount)))]
    if amount.sign and (amount.unit or amount.per):
        options.append(_with_unit(amount, (_sign(amount), figure)))
    if (amount.whole, amount.unit) == ("100", "%") and not amount.decimals.strip("0") and not amount.power:
        options.append((_sign(amount), say("百分之百|百分百")))
    return either(*options)


def read_range(span: Range) -> Pattern:
    low, high = span.low, span.high
    start = Choice(read_figure(low), read_scaled(low)) if low.magnitude else read_figure(low)
    sign = say(numerals.words()["connectors"][span.connector])
    connector = numerals.cardinals().keeping_apart(start, sign, read_scaled(high))
    options: list[Pattern] = [(read_amount(low), connector, read_amount(high))]
    if (low.unit, low.per) != (high.unit, high.per):
        return options[0]
    if not low.bare:
        shared = _with_unit(high, (_sign(low), start, connector, _sign(high), _unframed(high)))
        options.insert(1 if span.repeated else 0, shared)
    if share_their_scale(low, high) and span.connector != ":":
        options.append(_with_unit(high, (numerals.count(low.whole[0]), say("到|至"), _unframed(high))))
    if span.connector not in ":/" and low.power == high.power and all(map(_is_whole, (low, high))):
        rest = (
            say(tables.short_magnitudes().get(high.magnitude, high.magnitude)),
            _currency_name(high) if high.currency else NOTHING,
        )
        options += [_with_unit(high, (figure, rest)) for figure in numerals.roughly(low.whole, high.whole)]
    return either(*options)


def _is_whole(amount: Amount) -> bool:
    return not (amount.decimals or amount.fraction or amount.sign)


def common_default(amount: Amount) -> tuple[str, ...] | None:
    """The default reading of the commonest shapes, without building their pattern."""
    whole, decimals, fraction, _, sign, magnitude, _, currency, _, unit, _, per, role = amount
    if not whole or fraction or sign or per or currency or role == "code" or unit not in ("", "%"):
        return None
    if magnitude not in ("", "万", "亿") or (whole[0] == "0" and len(whole) > 1):
        return None
    if decimals:
        tokens = (*numerals.cardinal_tokens(whole), "点", *numerals.digit_tokens(decimals))
    elif role == "year":
        tokens = numerals.digit_tokens(whole)
    elif whole == "2" and role != "label" and is_counted(amount):
        tokens = ("两",)
    else:
        tokens = numerals.cardinal_tokens(whole)
    return (*("百分之" if unit else ""), *tokens, *magnitude)
