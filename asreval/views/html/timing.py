"""The report's charts of word times."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.metrics.slicing import ALL
from asreval.tables.store import Run
from asreval.views.grid import figure
from asreval.views.html.charts import Chart, Point, Series, Tick, percent
from asreval.views.ranking import Row, grouped, having
from asreval.views.scans import Scan, is_one_of

_BIN_WIDTHS_MS = (10, 20, 50, 100, 200, 500, 1000)
_BINS_A_SIDE = 16
_SHARE_IN_RANGE = 0.97


def timing_charts(run: Run, systems: Sequence[str]) -> list[Chart]:
    """Of the systems that have word times."""
    histogram = having(run.read("timing_histogram"), "system", systems)
    timed = [system for system in systems if system in histogram["system"].unique().to_pylist()]
    return [_histogram(histogram, timed), _tolerances(run, timed)] if timed else []


def _histogram(table: pa.Table, systems: Sequence[str]) -> Chart:
    """The bins are wide enough for nearly all edges. The rest join the outer ones."""
    errors, counts = table["error_ms"].to_numpy(), table["count"].to_numpy()
    for width in _BIN_WIDTHS_MS:
        if counts[abs(errors) <= width * _BINS_A_SIDE].sum() >= _SHARE_IN_RANGE * counts.sum():
            break
    bins = np.clip(np.floor(errors / width + 0.5), -_BINS_A_SIDE, _BINS_A_SIDE).astype(int) + _BINS_A_SIDE

    def series(system: str) -> Series:
        own = counts * pc.equal(table["system"], system).to_numpy()
        shares = np.bincount(bins, own, 2 * _BINS_A_SIDE + 1) / own.sum()
        return Series(system, [[Point(index - _BINS_A_SIDE, share) for index, share in enumerate(shares.tolist())]])

    steps = range(-_BINS_A_SIDE, _BINS_A_SIDE + 1, _BINS_A_SIDE // 2)
    bounds = {steps[0]: "≤", steps[-1]: "≥"}
    ticks = [Tick(step, f"{bounds.get(step, '')}{step * width:+}" if step else "0") for step in steps]
    title = f"Share of starts and ends by their error, in bins of {width} ms; + is late"
    return Chart.of(title, list(map(series, systems)), ticks, percent, 0.1)


def _tolerances(run: Run, systems: Sequence[str]) -> Chart:
    where = is_one_of("system", systems) & is_one_of("slice", [ALL])
    rows = Scan(run, "timing").gather(["system", "tolerance_ms", "f1"], where).to_pylist()
    tolerances = sorted({row["tolerance_ms"] for row in rows})

    def point(row: Row) -> Point:
        return Point(tolerances.index(row["tolerance_ms"]), row["f1"] or 0, figure(row["f1"], ".3f"))

    series = [Series(system, [list(map(point, own))]) for system, own in grouped(rows, "system").items()]
    ticks = [Tick(index, f"{tolerance} ms") for index, tolerance in enumerate(tolerances)]
    return Chart.of("On-time F1 by tolerance", series, ticks, "{:.2g}".format, 1)
