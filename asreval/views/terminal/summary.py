"""The summary of a run, for a terminal or a notebook. It leads with the answer."""

import html
import json
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import replace

from asreval.metrics.slicing import ALL
from asreval.views import figures
from asreval.views.breakdowns import Breakdown, by_slice
from asreval.views.grid import Grid
from asreval.views.measures import MEASURE_VIEWS, Tables
from asreval.views.overview import Overview
from asreval.views.ranking import having
from asreval.views.terminal.grids import WIDTH, fitted, grid_text
from asreval.views.terminal.text import printable

SUMMARY_TABLES = ("runs", "summary", "slices", "comparisons", *(name for view in MEASURE_VIEWS for name in view.tables))
_SCREEN_LINES = 23  # and one for the line that says where the run was written
_BRIEF_SYSTEMS, _BRIEF_VALUES, _FULL_VALUES = 12, 6, 25
_MORE = "`asreval report DIR` prints every slice, with intervals."

Part = Grid | list[str]  # a table, or sentences


def summary_text(tables: Tables, in_full: bool = False) -> str:
    """One screen for an ordinary run, unless `in_full`."""
    return _text(_Summary(tables, in_full).parts())


def summary_html(tables: Tables) -> str:
    return "".join(map(_html, _Summary(tables, in_full=False).parts()))


class _Summary:
    def __init__(self, tables: Tables, in_full: bool) -> None:
        overall = having(tables["comparisons"], "slice", [ALL]).to_pylist()
        self._overview = Overview(
            tables["runs"].drop_columns("time").to_pylist()[0], tables["summary"].to_pylist(), overall
        )
        self._tables, self._in_full = tables, in_full
        self._rows = self._overview.leading(len(self._overview.summary) if in_full else _BRIEF_SYSTEMS)
        self._systems = [row["system"] for row in self._rows]
        self._values = _FULL_VALUES if in_full else _BRIEF_VALUES

    def parts(self) -> list[Part]:
        """The first slice that was asked for is always there. The others come in while the screen has room."""
        overview, settings = self._overview, json.loads(self._overview.record["settings"])
        asked_for = {",".join(crossed) for crossed in settings["by"]} | set(settings["bins"])
        breakdowns = sorted(self._breakdowns(), key=lambda breakdown: breakdown.name not in asked_for)
        head: list[Part] = [overview.answer(), *self._overall()]
        notes = [*self._notes(), *overview.flagged(), overview.method()]
        if self._in_full:
            return [*head, *(breakdown.long() for breakdown in breakdowns), notes]
        parts = [*head, notes + [_MORE] * bool(breakdowns)]
        for breakdown in breakdowns:
            longer = [*parts[:-1], self._brief(breakdown), parts[-1]]
            is_first_asked_for = breakdown is breakdowns[0] and breakdown.name in asked_for
            if is_first_asked_for or _text(longer).count("\n") < _SCREEN_LINES:
                parts = longer
        return parts

    def _overall(self) -> Iterator[Grid]:
        overview, rows = self._overview, self._rows
        comparisons = overview.comparisons_of(rows)
        yield self._fitted(figures.systems(overview, rows), "utterances", "tokens", "SER")
        if comparisons:
            table = figures.comparisons(comparisons, overview.rate, overview.baseline or "")
            table = replace(table, title="", header=[table.title, *table.header[1:]])  # which saves a line
            yield self._fitted(table, "MAE p", "utterances", "p")
        if timed := [row for row in rows if row["timed_ref_tokens"]]:
            yield self._fitted(figures.timing(timed), "RMSE", "match F1", "median", "IoU")
        if figures.judges_speakers(rows):
            yield figures.speakers(rows)
            if comparisons:
                yield figures.speaker_comparisons(comparisons, overview.baseline or "")
        for view in MEASURE_VIEWS:
            if len(self._tables.get(view.table, ())):
                overall = view.overall(self._tables, self._systems, self._values)
                yield (
                    view.in_full(overall)
                    if self._in_full or len(rows) == 1
                    else overall.wide(self._systems, instead=view.instead)
                )

    def _breakdowns(self) -> Iterator[Breakdown]:
        slices, changes = (having(self._tables[name], "system", self._systems) for name in ("slices", "comparisons"))
        for rate in figures.sliced_rates(self._overview)[: None if self._in_full else 1]:
            yield from by_slice(rate, slices, changes, self._values)
        for view in MEASURE_VIEWS if self._in_full else ():
            if view.slices_table in self._tables:
                yield from view.slices(self._tables, self._systems, self._values)

    def _notes(self) -> Iterator[str]:
        if left_out := len(self._overview.summary) - len(self._rows):
            yield f"{left_out:,} more systems are in the `summary` table."
        yield from self._overview.warnings()

    def _brief(self, breakdown: Breakdown) -> Grid:
        return breakdown.wide(self._systems) if len(self._systems) > 1 else breakdown.long().without("system")

    def _fitted(self, grid: Grid, *minor: str) -> Grid:
        return grid if self._in_full else fitted(grid, minor)


def _text(parts: Iterable[Part]) -> str:
    def sentences(part: list[str]) -> str:
        return "\n".join(textwrap.fill(printable(sentence), WIDTH, subsequent_indent="  ") for sentence in part)

    return "\n\n".join(grid_text(part) if isinstance(part, Grid) else sentences(part) for part in parts)


def _html(part: Part) -> str:
    if not isinstance(part, Grid):
        return "".join(f"<p>{html.escape(sentence)}</p>" for sentence in part)

    def line(tag: str, cells: Iterable[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    rows = "".join(line("td", (entry.whole for entry in row)) for row in part.rows)
    return f"<table><caption>{html.escape(part.title)}</caption>{line('th', part.header)}{rows}</table>"
