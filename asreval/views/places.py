"""Where in a row a flag, a phrase or an error lies, and the excerpt that shows it."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from asreval.support.arrays import Array, offsets_of
from asreval.views.alignment import DELETION, HIT, NO_TIME, SIDES, Line, Side, Stack

_LONGEST_PERIOD = 120  # tokens; the flag counts words, and a number is several tokens
_FEWEST_REPEATS = 3


class Place(NamedTuple):
    line: Line
    side: Side
    tokens: range

    @property
    def steps(self) -> slice:
        """Its part of the line's `ops`."""
        steps = self.line.steps[self.side]
        return slice(steps[self.tokens[0]], steps[self.tokens[-1]] + 1)

    @property
    def stretch(self) -> range:
        """The reference tokens that it lies on; none for an insertion."""
        before = self.line.before["ref"]
        return range(before[self.steps.start], before[self.steps.stop])

    @property
    def is_wrong(self) -> bool:
        return bool((self.line.ops[self.steps] != ord(HIT)).any())


Locator = Callable[[Line], Place | None]


def loop(line: Line) -> Place | None:
    """Of the stretches in which the hypothesis repeats itself, the one with the most errors."""
    codes = np.unique(np.array(list(map(hash, line.tokens["hyp"]))), return_inverse=True)[1]
    errors = offsets_of(line.ops[line.steps["hyp"]] != ord(HIT))
    found = []
    for period in range(1, min(_LONGEST_PERIOD, len(codes) // _FEWEST_REPEATS) + 1):
        edges = np.diff(np.r_[False, codes[period:] == codes[:-period], False]).nonzero()[0]
        runs = edges.reshape(-1, 2) + np.array([0, period])
        for first, last in runs[runs[:, 1] - runs[:, 0] >= _FEWEST_REPEATS * period].tolist():
            found.append((errors[last] - errors[first], range(first, last)))
    return Place(line, "hyp", max(found, key=lambda run: (run[0], len(run[1])))[1]) if found else None


def long_deletion(line: Line) -> Place | None:
    runs = (match.span() for match in re.finditer(f"{DELETION}+", line.row["ops"]))
    first, last = max(runs, key=lambda span: span[1] - span[0], default=(0, 0))
    return Place(line, "ref", range(*line.before["ref"][[first, last]])) if last else None


FLAG_LOCATORS: dict[str, Locator] = {"loop": loop, "long_deletion": long_deletion}


def largest_time_error(line: Line) -> Place | None:
    hits = (line.ops == ord(HIT)).nonzero()[0]
    said, heard = (line.times[side][line.before[side][hits]] for side in SIDES)
    errors = (abs(heard - said) * ((said != NO_TIME) & (heard != NO_TIME))).sum(axis=1)
    return token("ref", line.before["ref"][hits[errors.argmax()]], line) if errors.any() else None


def token(side: Side, number: int, line: Line) -> Place:
    return Place(line, side, range(number, number + 1))


def occurrences(phrase: str, line: Line) -> Iterator[Place]:
    for side in SIDES:
        text, number, counted = f" {line.row[f'{side}_norm']} ", 0, 0
        for match in re.finditer(f" {re.escape(phrase)}(?= )", text):
            number, counted = number + text.count(" ", counted, match.start()), match.start()
            yield Place(line, side, range(number, number + phrase.count(" ") + 1))


def misheard(phrase: str, line: Line) -> Place | None:
    """Where the phrase was missed, or was heard and not said."""
    return next((place for place in occurrences(phrase, line) if place.is_wrong), None)


def mention(phrase: str, line: Line) -> Place | None:
    return misheard(phrase, line) or next(occurrences(phrase, line), None)


def excerpt(lines: Sequence[Line], size: int, place: Place | None, judged: Sequence[Line]) -> Stack:
    """At most `size` reference tokens: around the place, or else where the judged lines have the most errors."""
    length = lines[0].row["ref_tokens"]
    if length <= size:
        return Stack(lines, range(length), is_excerpt=True)
    wanted = place.stretch if place else _most_errors(judged, size)
    lead_in = max((size - len(wanted)) // 2, size // 8 if place else 0)
    first = max(min(wanted.start - lead_in, length - size), 0)
    return Stack(lines, range(first, first + size), is_excerpt=True)


def _most_errors(lines: Sequence[Line], size: int) -> range:
    """Errors that the earlier run made too do not count, so that a change is what shows."""
    errors = np.sum([-_errors_by_token(line) if line.is_earlier else _errors_by_token(line) for line in lines], axis=0)
    totals = offsets_of(errors)
    first = int((totals[size:] - totals[:-size]).argmax())
    wrong = first + (errors[first : first + size] > 0).nonzero()[0]
    return range(wrong[0], wrong[-1] + 1) if len(wrong) else range(0)


def _errors_by_token(line: Line) -> Array:
    length = line.row["ref_tokens"]
    return np.bincount(np.minimum(line.before["ref"][:-1][line.ops != ord(HIT)], length - 1), minlength=length)
