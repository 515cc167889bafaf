"""Chinese readings of every form; amounts have a module of their own."""

from asreval.text.languages.chinese import numerals
from asreval.text.languages.chinese.amounts import read_amount, read_range, unit_readings
from asreval.text.languages.mixed.tables import say
from asreval.text.numbers.shapes import (
    Amount,
    AnyOf,
    Clock,
    Code,
    Date,
    Decade,
    Joined,
    Name,
    Ordinal,
    Range,
    Shape,
    Signed,
    is_digits,
    is_measure,
    name_parts,
)
from asreval.text.patterns import NOTHING, Choice, Pattern, allowed, either, optional

HALVES = {"a": "上午|早上|凌晨|早晨", "p": "下午|晚上|中午|傍晚"}
_NAMED_MINUTES = {15: "一刻", 30: "半", 45: "三刻"}
# What a letter or a digit between two others may stand for: 2x8, B2B.
_INFIXES = {"x": "乘|乘以", "2": "to", "w": "万", "k": "千"}


def _field(number: int) -> Pattern:
    """A month or a day."""
    return allowed("零") if number < 10 else NOTHING, numerals.cardinal(str(number))


def _date(date: Date) -> Pattern:
    year = (numerals.code(date.year), "年") if date.year else NOTHING
    day = (_field(date.day), say("日|号|")) if date.day else allowed("份")
    return year, _field(date.month), "月", day


def _sixtieths(number: int) -> Pattern:
    """Minutes or seconds."""
    if number >= 10:
        return numerals.cardinal(str(number))
    return optional("零"), numerals.ER if number == 2 else numerals.cardinal(str(number))


def _duration(clock: Clock) -> Pattern:
    first = numerals.count(str(clock.hour))
    hours, minutes = (first, say("小时|个小时")), (_sixtieths(clock.minute), say("分|分钟"))
    if clock.second is None:
        return Choice((first, say("分|分钟"), _sixtieths(clock.minute), optional("秒")), (hours, minutes))
    return hours if clock.hour else optional(hours), minutes, _sixtieths(clock.second), "秒"


def _time_of_day(clock: Clock) -> Pattern:
    hour: Pattern = numerals.count(str(clock.hour))
    if clock.hour > 12:
        hour = Choice(hour, (allowed(say(HALVES["p"])), numerals.count(str(clock.hour - 12))))
    minutes: Pattern = (_sixtieths(clock.minute), "分")
    if clock.second:
        return hour, say("点|时"), minutes, _sixtieths(clock.second), optional("秒")
    if not clock.minute:
        minutes = Choice(NOTHING, "整", "钟", minutes)
    else:
        # Without 分, the 零 of 3:05 is needed: 三点五 is 3.5.
        short = _sixtieths(clock.minute) if clock.minute >= 10 else numerals.one_by_one(f"0{clock.minute}")
        named = [say(_NAMED_MINUTES[clock.minute])] if clock.minute in _NAMED_MINUTES else []
        minutes = Choice(minutes, short, *named)
    return hour, say("点|时"), minutes, NOTHING if clock.second is None else say("|零秒|零零秒")


def _clock(clock: Clock) -> Pattern:
    if clock.hour > 24:
        return _duration(clock)
    time = _time_of_day(clock)
    if not clock.half:
        return Choice(time, _duration(clock))
    return Choice((say(HALVES[clock.half]), time), (time, say(f"{clock.half} m|{clock.half}m")))


def _code(code: Code) -> Pattern:
    is_dialled, separator = code.separator == "-", say(numerals.words()["separators"][code.separator])
    in_groups = numerals.cardinals().in_a_row([numerals.code(group, is_dialled) for group in code.groups], separator)
    return Choice(numerals.one_by_one("".join(code.groups), dialled=True), in_groups) if is_dialled else in_groups


def _name(name: Name) -> Pattern:
    pieces = name_parts(name.written)
    parts: list[Pattern] = []
    for index, piece in enumerate(pieces):
        options: list[Pattern] = [numerals.integer(piece), piece] if is_digits(piece) else [piece.lstrip("'")]
        if is_measure(pieces):
            options += [say(reading) for reading in unit_readings(piece) if "_" not in reading]
        if 0 < index < len(pieces) - 1 and piece in _INFIXES:
            options.append(say(_INFIXES[piece]))
        parts.append(either(*options))
    return Choice(name.written, tuple(parts), *map(say, unit_readings(name.written)))


def _decade(digits: str) -> Pattern:
    if len(digits) == 2:
        return Choice((numerals.cardinal(digits), say("年代")), (numerals.one_by_one(digits), say("后|年代")))
    century = (numerals.cardinal(str(int(digits[:2]) + 1)), say("世纪"), numerals.cardinal(digits[2:]))
    return Choice(numerals.one_by_one(digits), century), say("年代")


def read(form: Shape) -> Pattern:
    match form:
        case Amount():
            return read_amount(form)
        case Range():
            return read_range(form)
        case Ordinal():
            return "第", numerals.cardinal(form.digits)
        case Decade():
            return _decade(form.digits)
        case Date():
            return _date(form)
        case Clock():
            return _clock(form)
        case Code():
            return _code(form)
        case Name():
            return _name(form)
        case Signed():
            signs = numerals.words()["connectors" if form.connects else "signs"]
            return numerals.cardinals().signed(form, say(signs[form.symbol]), read)
        case Joined():
            return read(form.first), read(form.second)
        case AnyOf():
            return Choice(*map(read, form.forms))
