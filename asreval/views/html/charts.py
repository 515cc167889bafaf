"""Line charts, laid out in percentages so that they take any width while their text keeps its size."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

_MOST_STEPS = 5
_LABEL_ROOM = 22  # percent of the width, which holds a date on a phone


class Point(NamedTuple):
    x: float
    y: float
    hint: str = ""  # a point with one gets a dot


class Tick(NamedTuple):
    at: float
    label: str


class Series(NamedTuple):
    system: str
    stretches: list[list[Point]]  # a line joins the points of each


@dataclass
class Chart:
    """Places are percentages from the top left corner."""

    title: str
    series: list[Series]
    x_ticks: list[Tick]
    y_ticks: list[Tick]

    @classmethod
    def of(
        cls,
        title: str,
        series: Sequence[Series],
        x_ticks: Sequence[Tick],
        y_label: Callable[[float], str],
        least_span: float,
    ) -> "Chart":
        """From places in the data's own units. The y axis fits the values, over `least_span` or more."""
        points = [point for line in series for stretch in line.stretches for point in stretch]
        xs = [point.x for point in points] + [tick.at for tick in x_ticks]
        levels = _levels(min(point.y for point in points), max(point.y for point in points), least_span)
        across, down = _scale(min(xs), max(xs)), _scale(levels[-1], levels[0])

        def placed(stretch: list[Point]) -> list[Point]:
            return [Point(across(x), down(y), hint) for x, y, hint in stretch]

        return cls(
            title,
            [Series(system, list(map(placed, stretches))) for system, stretches in series],
            _spaced([Tick(across(at), label) for at, label in x_ticks]),
            [Tick(down(level), y_label(level)) for level in levels],
        )


def percent(share: float) -> str:
    return f"{share * 100:.4g}%"


def _scale(first: float, last: float) -> Callable[[float], float]:
    return lambda value: round(100 * (value - first) / (last - first), 2) if last != first else 50


def _levels(low: float, high: float, least_span: float) -> list[float]:
    """Round numbers that take in both ends."""
    low = max(min(low, high - least_span), 0)
    high = max(high, least_span)
    power = 10 ** math.floor(math.log10((high - low) / _MOST_STEPS))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power * _MOST_STEPS >= high - low)
    return [count * step for count in range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)]


def _spaced(ticks: list[Tick]) -> list[Tick]:
    """The last, and before it as many as have room."""
    kept = ticks[-1:]
    for tick in reversed(ticks):
        if kept[0].at - tick.at >= _LABEL_ROOM and (tick is ticks[0] or tick.at - ticks[0].at >= _LABEL_ROOM):
            kept.insert(0, tick)
    return kept
