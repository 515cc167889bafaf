"""The readings of dates and clock times."""

import re

from asreval.text.languages.generic.wording import Wording
from asreval.text.numbers.shapes import Clock, Date
from asreval.text.patterns import NOTHING, Pattern, allowed, either, optional


def read_date(date: Date, words: Wording) -> Pattern:
    names = [_month(name, date.month, words) for name in words.vocabulary.month_names(date.month)]
    day, numbered = (
        _padded(number, either(words.cardinal(number), words.ordinal(number)), words)
        for number in (date.day, date.month)
    )
    fields = {
        "day": day,
        "month": either(*names, numbered),
        "year": words.bare_whole(date.year) if date.year else NOTHING,
    }
    return either(
        *words.filled("date", **fields), words.fill(words.vocabulary.date_template(bool(date.year)), **fields)
    )


def _month(name: str, number: int, words: Wording) -> Pattern:
    """Its name may hold its number, as 3月 does."""
    return tuple(
        words.cardinal(number) if part.isdecimal() else words.phrase(part) for part in re.split(r"(\d+)", name)
    )


def _padded(number: int, said: Pattern, words: Wording) -> Pattern:
    return (allowed(words.cardinal(0)), said) if number < 10 else said


def read_clock(clock: Clock, words: Wording) -> Pattern:
    hour, minute, second = clock.hour, clock.minute, clock.second
    fields = {
        "hour": words.cardinal(hour),
        "nth": words.spelled(hour, "ordinal"),
        "hour12": _on_either_dial(hour, words),
        "next": _on_either_dial(hour + 1, words),
        "next_nth": words.spelled(hour % 12 + 1, "ordinal"),
        "minute": _padded(minute, words.cardinal(minute), words),
        "digits": words.zeros_then_number(f"{minute:02}"),
        "left": words.cardinal(60 - minute),
        "hours": words.any_of(words.vocabulary.clock_words) or _unit("hour", words),
        "minutes": _unit("minute", words),
    }
    kinds = ["clock", f"clock_{minute:02}"] if minute else ["clock_00", f"clock_{hour}_00", "clock"]
    said = either(*(option for kind in kinds for option in words.filled(kind, **fields)))
    if second is None:
        return said
    conjunction = allowed(words.any_of(words.rules.conjunction))
    seconds = conjunction, _padded(second, words.cardinal(second), words), optional(_unit("second", words))
    return said, seconds if second else allowed(seconds)


def _on_either_dial(hour: int, words: Wording) -> Pattern:
    return either(*map(words.cardinal, dict.fromkeys([hour % 12 or 12, hour])))


def _unit(unit: str, words: Wording) -> Pattern:
    return words.any_of(name.replace("{0}", "") for name in words.vocabulary.unit_names(f"duration-{unit}"))
