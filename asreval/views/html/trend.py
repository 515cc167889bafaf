"""The report's trend over runs: a chart for each system, so that no system's scale flattens another's line."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from asreval.tables.store import Run
from asreval.views.grid import Entry, Grid, figure
from asreval.views.html.charts import Chart, Point, Series, Tick, percent
from asreval.views.names import clipped

_MOST_RUNS = 60
_LEAST_SPAN = 0.005  # so that a change of a few errors is not drawn as a cliff


class Night(NamedTuple):
    run: Run
    day: float  # runs of one date share its day
    rates: dict[str, float | None]
    change: str  # why it cannot be compared with the run before


@dataclass
class Trend:
    charts: list[Chart]
    values: Grid
    breaks: list[Night]


def trend(run: Run, runs: Sequence[Run], systems: Sequence[str]) -> Trend | None:
    """The runs up to this one, by the day that each stands for."""
    ordered = sorted(runs, key=lambda other: (other.record["date"], other.record["time"]))
    shown = ordered[: [other.run_id for other in ordered].index(run.run_id) + 1][-_MOST_RUNS:]
    if len(shown) < 2:
        return None
    with ThreadPoolExecutor() as pool:
        rates = list(pool.map(_rates, shown))
    changes = ["", *(_change(*pair) for pair in pairwise(shown))]
    nights = list(map(Night, shown, _days(shown), rates, changes))
    charts = [_chart(system, nights) for system in systems if nights[-1].rates[system] is not None]
    return Trend(charts, _values(nights, systems), [night for night in nights if night.change])


def _rates(run: Run) -> dict[str, float | None]:
    return {row["system"]: row["wer"] for row in run.read("summary", ["system", "wer"]).to_pylist()}


def _days(runs: Sequence[Run]) -> list[float]:
    counts = [(date, len(list(same))) for date, same in groupby(run.record["date"] for run in runs)]
    return [date.toordinal() + index / count for date, count in counts for index in range(count)]


def _change(before: Run, after: Run) -> str:
    """The digest of the references can move with the rules, so it speaks only where they stayed."""
    old, new = before.record, after.record
    if old["profile"] != new["profile"]:
        return f"the profile changed from {clipped(old['profile'])} to {clipped(new['profile'])}"
    if differing := set(old["signature"].split("|")) ^ set(new["signature"].split("|")):
        return f"the rules changed ({', '.join(sorted({part.partition(':')[0] for part in differing}))})"
    return "the references changed" * (json.loads(old["fingerprints"]) != json.loads(new["fingerprints"]))


def _chart(system: str, nights: Sequence[Night]) -> Chart:
    stretches: list[list[Point]] = [[]]
    for night in nights:
        rate = night.rates.get(system)
        if night.change or rate is None:
            stretches.append([])
        if rate is not None:
            stretches[-1].append(Point(night.day, rate, f"{night.run.record['date']}: {rate:.2%}"))
    dates = {
        str(night.run.record["date"]): Tick(night.day, f"{night.run.record['date']:%b %d}")
        for night in reversed(nights)
    }
    latest = figure(nights[-1].rates[system], ".2%")
    return Chart.of(latest, [Series(system, stretches)], sorted(dates.values()), percent, _LEAST_SPAN)


def _values(nights: Sequence[Night], systems: Sequence[str]) -> Grid:
    def entries(night: Night) -> list[Entry]:
        rates = [Entry(figure(rate := night.rates.get(system), ".2%"), order=rate) for system in systems]
        return [Entry(str(night.run.record["date"]), aside=night.run.run_id), *rates]

    return Grid(["date", *systems], list(map(entries, reversed(nights))), system_columns=len(systems))
