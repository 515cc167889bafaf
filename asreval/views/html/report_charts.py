"""The report's trend over runs, and its charts of word times."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc
from markupsafe import Markup

from asreval.support.arrays import strings, to_arrow
from asreval.tables.figures import is_overall
from asreval.tables.store import Run
from asreval.views.html.charts import line_chart
from asreval.views.row_groups import in_parallel

_MOST_RUNS = 60
_FULL_WIDTH, _HALF_WIDTH = 1060, 510
_BIN_WIDTHS_MS = (10, 20, 50, 100, 200, 500, 1000)
_BINS_A_SIDE = 16
_SHARE_IN_RANGE = 0.97


@dataclass
class Trend:
    chart: Markup
    runs: int
    breaks: list[tuple[Run, str]]  # each run that is not joined to the one before, and why


def trend(run: Run, runs: Sequence[Run], systems: Sequence[str]) -> Trend | None:
    """The runs up to this one, by the day that each stands for."""
    ordered = sorted(runs, key=lambda other: (other.record["date"], other.record["time"]))
    shown = ordered[: [other.run_id for other in ordered].index(run.run_id) + 1][-_MOST_RUNS:]
    if len(shown) < 2:
        return None
    summaries = in_parallel(lambda other: other.read("summary", ["system", "wer"]).to_pydict(), shown)
    labels: list[str] = []
    points: list[dict[str, float]] = []
    breaks = []
    for before, current, summary in zip([shown[0], *shown], shown, summaries, strict=False):
        if change := _change(before, current):
            breaks.append((current, change))
            labels.append("")
            points.append({})
        labels.append(str(current.record["date"]))
        points.append(dict(zip(summary["system"], summary["wer"], strict=True)))
    lines = [[point.get(system) for point in points] for system in systems]
    return Trend(line_chart(labels, lines, _percent, _FULL_WIDTH), len(shown), breaks)


def _change(before: Run, after: Run) -> str:
    changes = []
    old, new = (set(run.record["signature"].split("|")) for run in (before, after))
    if old != new:
        parts = sorted({part.partition(":")[0] for part in old ^ new})
        changes.append(f"the signature changed ({', '.join(parts)})")
    if json.loads(before.record["fingerprints"]) != json.loads(after.record["fingerprints"]):
        changes.append("the references changed")
    return " and ".join(changes)


def _percent(value: float) -> str:
    return f"{value * 100:.4g}%"


def tolerance_chart(run: Run, systems: Sequence[str]) -> Markup | None:
    table = run.read("timing", ["system", "slice", "value", "tolerance_ms", "f1"])
    rows = table.filter(to_arrow(is_overall(table))).to_pylist() if len(table) else []
    if not rows:
        return None
    f1 = {(row["system"], row["tolerance_ms"]): row["f1"] for row in rows}
    tolerances = sorted({tolerance for _, tolerance in f1})
    lines = [[f1.get((system, tolerance)) for tolerance in tolerances] for system in systems]
    return line_chart([f"{tolerance} ms" for tolerance in tolerances], lines, "{:g}".format, _HALF_WIDTH)


def histogram_chart(run: Run, systems: Sequence[str]) -> tuple[Markup, int] | None:
    """With the width of its bins: enough for nearly all edges. The rest join the outer bins."""
    table = run.read("timing_histogram")
    table = table.filter(pc.is_in(table["system"], strings(systems)))
    if not len(table):
        return None
    errors, counts = table["error_ms"].to_numpy(), table["count"].to_numpy()
    owners = pc.index_in(table["system"], strings(systems)).to_numpy()
    for width in _BIN_WIDTHS_MS:
        if counts[abs(errors) <= width * _BINS_A_SIDE].sum() >= _SHARE_IN_RANGE * counts.sum():
            break
    bins = np.clip(np.floor(errors / width + 0.5), -_BINS_A_SIDE, _BINS_A_SIDE).astype(int) + _BINS_A_SIDE
    sums = np.zeros((len(systems), 2 * _BINS_A_SIDE + 1))
    np.add.at(sums, (owners, bins), counts)
    lines = [(row / row.sum()).tolist() if row.any() else [None] * len(row) for row in sums]
    labels = [f"{step * width:+}" if step else "0" for step in range(-_BINS_A_SIDE, _BINS_A_SIDE + 1)]
    labels[0], labels[-1] = f"≤{labels[0]}", f"≥{_BINS_A_SIDE * width}"
    return line_chart(labels, lines, _percent, _HALF_WIDTH, dots=False), width
