"""Chinese readings of amounts: decimals, fractions, magnitudes, money, units and ranges."""

from functools import lru_cache

from asreval.text.languages.chinese import numerals
from asreval.text.languages.mixed import tables
from asreval.text.languages.mixed.tables import say
from asreval.text.numbers.shapes import Amount, Range, shifted
from asreval.text.patterns import NOTHING, Choice, Pattern, allowed, either, optional


def _decimal(whole: str, decimals: str) -> Pattern:
    head = numerals.ER if whole == "2" else numerals.cardinal(whole or "0")
    significant = decimals.rstrip("0")
    endings: list[Pattern] = [("点", numerals.one_by_one(decimals))]
    if significant != decimals:
        endings.append(("点", numerals.one_by_one(significant)) if significant else NOTHING)
    reading = (head, either(*endings))
    return Choice(reading, say("半|二分之一")) if significant == "5" and not whole.strip("0") else reading


def _fraction(whole: str, top: str, bottom: str) -> Pattern:
    named = (numerals.cardinal(bottom), "分", "之", numerals.cardinal(top))
    if whole:
        return numerals.cardinal(whole), "又", named
    divided = (numerals.integer(top), say("|比|除以|杠|斜杠"), numerals.integer(bottom))
    return Choice(named, divided, *([say("一半|半")] if (top, bottom) == ("1", "2") else []))


def _in_scales(whole: str) -> list[Pattern]:
    """15000 as 一点五万."""
    power, name = (8, "亿") if len(whole) > 8 else (4, "万")
    head, decimals = whole[:-power], whole[-power:].rstrip("0")
    if not head or not 0 < len(decimals) <= 3 or len(whole) > numerals.LONGEST_CARDINAL:
        return []
    return [(_decimal(head, decimals), name)]


def _is_counted(amount: Amount) -> bool:
    return amount.role == "count" or bool(amount.power) or (not amount.bare and amount.unit not in ("%", "‰"))


def _figure(amount: Amount) -> Pattern:
    """The digits alone."""
    whole = amount.whole
    if amount.fraction:
        return _fraction(whole, *amount.fraction)
    if amount.decimals:
        return _decimal(whole, amount.decimals)
    if amount.role in ("year", "code"):
        return numerals.code(whole, dialled=amount.role == "code" and len(whole) > 2)
    if amount.role == "label":
        return Choice(numerals.cardinal(whole), numerals.code(whole))
    if _is_counted(amount):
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


def _scaled(amount: Amount) -> Pattern:
    """The digits and their magnitude."""
    written = amount.magnitude
    if not written:
        return _figure(amount)
    word = tables.short_magnitudes().get(written, written)
    options: list[Pattern] = [(_figure(amount), say(written if word.isascii() else f"{word}|{written}"))]
    whole, decimals = shifted(amount.whole, amount.decimals, amount.power)
    if not decimals and not amount.fraction:
        in_full = [numerals.cardinal(whole), *_in_scales(whole)]
        options = in_full + options if word.isascii() and amount.currency else options + in_full
    return either(*options)


def _money(amount: Amount) -> Pattern:
    names = tables.currency(amount.currency).chinese
    written = amount.currency_written.lower()
    if written == "¥":
        names += "|日元"
    elif written.isascii() and written.isalpha():
        names += f"|{written}"
    options: list[Pattern] = [(_scaled(amount), say(names))]
    if amount.currency == "CNY":
        options.append((say("人民币"), _scaled(amount), allowed("元")))
    whole, decimals = shifted(amount.whole, amount.decimals, 0)
    if amount.magnitude or not 0 < len(decimals) <= 2:
        return either(*options)
    tenths, hundredths = decimals[0], decimals[1:] or "0"
    if amount.currency == "CNY":
        # After 块 the last unit may go unsaid: 三块五.
        jiao, fen = (numerals.count(tenths), say("毛|角")), (numerals.count(hundredths), "分")
        change: Pattern
        if tenths == "0":
            change = fen if whole == "0" else Choice((optional("零"), fen), ("零", fen[0]))
        elif hundredths == "0":
            change = jiao if whole == "0" else Choice(jiao, jiao[0])
        else:
            change = (jiao, Choice(fen, fen[0]))
        major = NOTHING if whole == "0" else (numerals.count(whole), say("块|元"))
        options.append((major, change, allowed("钱")))
    elif tables.currency(amount.currency).hundredth:
        major = NOTHING if whole == "0" else (numerals.count(whole), say(names))
        options.append((major, numerals.count(tenths + hundredths), say("美分|分|便士")))
    return either(*options)


@lru_cache(maxsize=512)
def _unit_frames(written: str, as_written: bool) -> tuple[tuple[Pattern, Pattern], ...]:
    """What is said before and after the number, for each place that the number can take."""
    unit = tables.unit(written)
    readings = unit.chinese.split("|") if unit else []
    letters = written.lower().replace(".", "")
    if not unit or (letters.isascii() and letters.isalnum()):
        readings.insert(0 if as_written else len(readings), letters)
    frames: dict[str, list[str]] = {}
    for reading in readings:
        before, _, after = reading.rpartition("_")
        frames.setdefault(before, []).append(after)
    return tuple((say(before), say("|".join(afters))) for before, afters in frames.items())


def _with_unit(amount: Amount, figure: Pattern) -> Pattern:
    if amount.unit:
        frames = _unit_frames(amount.unit, amount.unit_as_written)
        figure = either(*((before, figure, after) for before, after in frames))
    if amount.per:
        per = ("每", _unit_frames(amount.per, False)[0][1])
        return Choice((per, figure), (figure, per))
    return figure


def _sign(amount: Amount) -> Pattern:
    if not amount.sign:
        return NOTHING
    if amount.sign == "-" and amount.unit in tables.word_list("temperatures", "units"):
        return say("零下|负")
    return say(tables.symbols("signs")[amount.sign][1])


def _unframed(amount: Amount) -> Pattern:
    return _money(amount) if amount.currency else _scaled(amount)


def read_amount(amount: Amount) -> Pattern:
    if amount.bare and not amount.sign:
        return _figure(amount)
    figure = _unframed(amount)
    options: list[Pattern] = [(_sign(amount), _with_unit(amount, figure))]
    if amount.sign and (amount.unit or amount.per):
        options.append(_with_unit(amount, (_sign(amount), figure)))
    if (amount.whole, amount.unit) == ("100", "%") and not amount.decimals.strip("0") and not amount.power:
        options.append((_sign(amount), say("百分之百|百分百")))
    return either(*options)


def read_range(span: Range) -> Pattern:
    low, high = span.low, span.high
    connector = say(tables.symbols("connectors")[span.connector][1])
    in_full = (read_amount(low), connector, read_amount(high))
    if low.bare or (low.unit, low.per) != (high.unit, high.per):
        return in_full
    start = Choice(_figure(low), _scaled(low)) if low.magnitude else _figure(low)
    shared = _with_unit(high, (_sign(low), start, connector, _sign(high), _unframed(high)))
    return Choice(in_full, shared) if span.repeated else Choice(shared, in_full)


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
    elif whole == "2" and role != "label" and _is_counted(amount):
        tokens = ("两",)
    else:
        tokens = numerals.cardinal_tokens(whole)
    return (*("百分之" if unit else ""), *tokens, *magnitude)
