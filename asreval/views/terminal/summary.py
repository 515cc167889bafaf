"""The summary of a run, for a terminal or a notebook. It leads with the answer."""

import html
import json
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import replace

from asreval.metrics.slicing import ALL
from asreval.views import figures
from asreval.views.breakdowns import Breakdown, Rate, by_slice
from asreval.views.grid import Grid
from asreval.views.measures import MEASURE_TABLES, Tables, measured
from asreval.views.overview import Overview
from asreval.views.ranking import having
from asreval.views.terminal.grids import WIDTH, fits, grid_text
from asreval.views.terminal.text import printable

SUMMARY_TABLES = ("runs", "summary", "slices", "comparisons", *MEASURE_TABLES)
_SCREEN_LINES = 23  # and one for the line that says where the run was written
_BRIEF_SYSTEMS, _BRIEF_VALUES, _BRIEF_LABELS, _FULL_VALUES = 12, 6, 8, 40
_MORE = "`asreval report DIR` prints more slices, with intervals."

Part = Grid | list[str]  # a table, or sentences


def summary_text(tables: Tables, in_full: bool = False) -> str:
    """One screen for an ordinary run, unless `in_full`."""
    return _text(_Summary(tables, in_full).parts())


def summary_html(tables: Tables) -> str:
    return "".join(map(_html, _Summary(tables, in_full=False).parts()))


class _Summary:
    def __init__(self, tables: Tables, in_full: bool) -> None:
        record = tables["runs"].drop_columns("time").to_pylist()[0]
        overall = having(tables["comparisons"], "slice", [ALL]).to_pylist()
        self._tables, self._in_full = tables, in_full
        self._overview = Overview(record, tables["summary"].to_pylist(), overall)
        self._rows = self._overview.leading(len(tables["summary"]) if in_full else _BRIEF_SYSTEMS)
        self._systems = [row["system"] for row in self._rows]

    def parts(self) -> list[Part]:
        head: list[Part] = [self._overview.answer(), *self._overall(), *self._measures()]
        left_out = len(self._overview.summary) - len(self._rows)
        notes = [f"{left_out:,} more systems are in the `summary` table."] * bool(left_out)
        notes += [*self._overview.warnings(), *self._overview.flagged(), self._overview.method()]
        if self._in_full:
            return [*head, *(breakdown.long() for breakdown in self._every_breakdown()), notes]
        return self._with_slices(head, notes)

    def _overall(self) -> Iterator[Grid]:
        overview, rows, baseline = self._overview, self._rows, self._overview.baseline
        comparisons = overview.comparisons_of(rows)
        yield self._fitted(figures.systems(overview, rows), "utterances", "tokens", "SER")
        if comparisons:
            table = figures.comparisons(comparisons, overview.rate, baseline)
            table = replace(table, title="", header=[table.title, *table.header[1:]])  # which saves a line
            yield self._fitted(table, "MAE p", "utterances", "p")
        if timed := [row for row in rows if row["timed_ref_tokens"]]:
            yield self._fitted(figures.timing(timed), "RMSE", "match F1", "median", "IoU")
        if overview.judges_speakers:
            yield figures.speakers(rows)
            if comparisons:
                yield figures.speaker_comparisons(comparisons, baseline)

    def _measures(self) -> Iterator[Grid]:
        for view in measured(self._tables):
            overall = view.overall(self._tables, self._systems, _FULL_VALUES if self._in_full else _BRIEF_LABELS)
            yield overall.long(view.more) if self._in_full or len(self._systems) == 1 else self._brief(overall)

    def _every_breakdown(self) -> Iterator[Breakdown]:
        for rate in figures.sliced_rates(self._overview):
            yield from self._slices(rate, _FULL_VALUES)
        for view in measured(self._tables):
            yield from view.slices(self._tables, self._systems, _FULL_VALUES)

    def _with_slices(self, head: list[Part], notes: list[str]) -> list[Part]:
        """The first slice that was asked for is always there. The others come in while the screen has room."""
        settings = json.loads(self._overview.record["settings"])
        asked_for = {",".join(crossed) for crossed in settings["by"]} | set(settings["bins"])
        breakdowns = self._slices(figures.sliced_rates(self._overview)[0], _BRIEF_VALUES)
        ordered = sorted(breakdowns, key=lambda breakdown: breakdown.name not in asked_for)
        notes = notes + [_MORE] * bool(ordered)
        for number, breakdown in enumerate(ordered):
            longer = [*head, self._brief(breakdown)]
            if (number == 0 and breakdown.name in asked_for) or _text([*longer, notes]).count("\n") < _SCREEN_LINES:
                head = longer
        return [*head, notes]

    def _slices(self, rate: Rate, limit: int) -> Iterator[Breakdown]:
        return by_slice(rate, self._systems, self._tables["slices"], self._tables["comparisons"], limit)

    def _brief(self, breakdown: Breakdown) -> Grid:
        if len(self._systems) == 1:
            return breakdown.long()
        return wide if fits(wide := breakdown.wide()) else breakdown.wide(with_changes=False)

    def _fitted(self, grid: Grid, *minor: str) -> Grid:
        """Less as many of the minor columns as it takes, the first first."""
        choices = [grid] if self._in_full else [grid.without(*minor[:count]) for count in range(len(minor) + 1)]
        return next(filter(fits, choices), choices[-1])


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
