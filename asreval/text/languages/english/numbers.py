"""English readings of every form; amounts have a module of their own."""

from asreval.text.languages.english import numerals
from asreval.text.languages.english.amounts import read_amount, read_range, unit_name
from asreval.text.languages.mixed import tables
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

_HALVES = {"a": "a m|am|in the morning", "p": "p m|pm|in the afternoon|in the evening|at night"}
_NAMED_MINUTES = {15: "quarter|a quarter", 30: "half"}
# What a letter or a digit between two others may stand for: 2x8, B2B.
_INFIXES = {"x": "by|times", "2": "to"}


def _date(date: Date) -> Pattern:
    name = tables.month_name(date.month)
    month = Choice(name, date.month_written) if date.month_written not in ("", name) else name
    year = (allowed("of"), numerals.year(date.year)) if date.year else NOTHING
    if not date.day:
        return month, year
    nth, count = numerals.ordinal(str(date.day)), numerals.small(date.day)
    day = Choice(count, nth) if date.doubtful else Choice(nth, count)
    of = allowed("of") if date.doubtful else optional("of")
    orders: list[Pattern] = [(month, allowed("the"), day), (allowed("the"), day, of, month)]
    if date.day_first:
        orders.reverse()
    if not date.month_written:
        fields = [(allowed(numerals.OH) if n < 10 else NOTHING, numerals.small(n)) for n in (date.month, date.day)]
        in_figures = tuple(fields[::-1] if date.day_first else fields)
        # 9/11 is "nine eleven"; but 1/2 is not "one two", nor 20/1 "twenty one".
        if (date.year or max(date.month, date.day) >= 10) and not numerals.cardinals().may_be_one(in_figures):
            orders.append(in_figures)
        else:
            orders.append(
                tuple(map(numerals.pair, (date.day, date.month) if date.day_first else (date.month, date.day)))
            )
    return Choice(*orders), year


def _counted(number: int, noun: str) -> Pattern:
    return numerals.small(number), say(noun, number != 1)


def _duration(clock: Clock) -> Pattern:
    hours, minutes = _counted(clock.hour, "hour/s"), _counted(clock.minute, "minute/s")
    if clock.second is None:
        as_minutes = (_counted(clock.hour, "minute/s"), allowed("and"), _counted(clock.minute, "second/s"))
        return Choice((hours, allowed("and"), minutes), as_minutes)
    seconds = (optional("and"), _counted(clock.second, "second/s"))
    return (
        hours if clock.hour else optional(hours),
        minutes if clock.minute else optional(minutes),
        seconds if clock.second else optional(seconds),
    )


def _on_the_dial(hour: int) -> Pattern:
    return numerals.small(hour % 12 or 12)


def _time_of_day(clock: Clock) -> Pattern:
    hour, minute = clock.hour, clock.minute
    hours = [numerals.small(hour), *([_on_the_dial(hour)] if not 0 < hour <= 12 else [])]
    said_hour = either(*hours, *([numerals.pair(hour)] if hour < 10 else []))
    if not minute:
        return said_hour, say("|o'clock" if clock.half else "o'clock||hundred|hundred hours")
    # "nineteen thirty" is the default of the year 1930.
    gap = optional("hours") if hour in (19, 20) else NOTHING
    options: list[Pattern] = [(said_hour, gap, numerals.pair(minute))]
    distance = min(minute, 60 - minute)
    minutes: Pattern = (numerals.small(distance), say("|minute/s", distance != 1))
    if distance in _NAMED_MINUTES:
        minutes = Choice(minutes, say(_NAMED_MINUTES[distance]))
    if minute <= 30:
        options.append((minutes, say("past|after"), _on_the_dial(hour)))
    else:
        options.append((minutes, say("to|till|before|of"), _on_the_dial(hour + 1)))
    return Choice(*options)


def _named_hours(clock: Clock) -> list[Pattern]:
    is_noon = clock.hour == 12 and clock.half != "a"
    is_midnight = clock.hour in (0, 24) or (clock.hour == 12 and clock.half != "p")
    names = ["noon|twelve noon|midday"] * is_noon + ["midnight|twelve midnight"] * is_midnight
    return [] if clock.minute else list(map(say, names))


def _clock(clock: Clock) -> Pattern:
    if clock.hour > 24:
        return Choice(_duration(clock), (numerals.small(clock.hour), numerals.pair(clock.minute)))
    half = say(_HALVES[clock.half]) if clock.half else NOTHING
    time = _time_of_day(clock)
    if not clock.half and clock.hour < 24:
        # Only the 24-hour clock shows which half of the day it is.
        half = allowed(say(_HALVES["p"])) if clock.hour > 12 else NOTHING
    if clock.second is None:
        return Choice((time if clock.half else Choice(time, _duration(clock)), half), *_named_hours(clock))
    seconds = Choice(numerals.pair(clock.second), ("and", _counted(clock.second, "second/s")))
    return Choice(_duration(clock), (time, seconds if clock.second else allowed(seconds))), half


def _code(code: Code) -> Pattern:
    is_dotted = code.separator != "-"
    groups = [(numerals.integer if is_dotted and len(group) < 3 else numerals.code)(group) for group in code.groups]
    in_groups = numerals.cardinals().in_a_row(groups, say(numerals.words()["separators"][code.separator]))
    return in_groups if is_dotted else Choice(tuple(map(numerals.one_by_one, code.groups)), in_groups)


def _name(name: Name) -> Pattern:
    written = name.written
    pieces = name_parts(written)
    parts: list[Pattern] = []
    for index, piece in enumerate(pieces):
        inside = 0 < index < len(pieces) - 1
        if piece in ("s", "'s") and 0 < index == len(pieces) - 1:
            plural = numerals.plural(numerals.integer(pieces[index - 1]))
            parts[-1] = Choice((parts[-1], "s"), plural)
            continue
        options: list[Pattern] = [numerals.integer(piece), piece] if is_digits(piece) else [piece]
        if is_measure(pieces) and tables.unit(piece):
            options.append(unit_name(piece, True))
        if inside and piece in _INFIXES:
            options.append(say(_INFIXES[piece]))
        parts.append(either(*options))
    readings: list[Pattern] = [written, tuple(parts)]
    if written.endswith("'s"):
        readings.append(written[:-2] + "s")
    if len(pieces) == 3 and pieces[0] in ("1", "2", "3", "4") and pieces[1] == "q":
        quarter = (allowed("the"), numerals.ordinal(pieces[0]), "quarter", allowed("of"))
        readings.append((quarter, numerals.year(pieces[2])))
    if tables.unit(written):
        readings.append(unit_name(written, True))
    return Choice(*readings)


def read(form: Shape) -> Pattern:
    match form:
        case Amount():
            return read_amount(form)
        case Range():
            return read_range(form)
        case Ordinal():
            return numerals.ordinal(form.digits)
        case Decade():
            return numerals.plural(numerals.year(form.digits))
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
