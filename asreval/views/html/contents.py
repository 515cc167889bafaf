"""The sections of a report. Making one adds the topics that it links to."""

from dataclasses import dataclass
from typing import NamedTuple

from asreval.tables.store import Run, list_runs
from asreval.views import figures
from asreval.views.against import Against
from asreval.views.grid import Grid
from asreval.views.html import sections
from asreval.views.html.change import Change, explain
from asreval.views.html.charts import Chart
from asreval.views.html.speakers import Speakers, speakers
from asreval.views.html.timing import timing_charts
from asreval.views.html.topics import Topics
from asreval.views.html.trend import Trend, trend
from asreval.views.measures import CHANGES, MEASURE_TABLES, measured
from asreval.views.overview import Overview
from asreval.views.recorded import Recorded
from asreval.views.scans import Scan, is_one_of

MOST_SYSTEMS = 100  # in the first section


class Timing(NamedTuple):
    figures: Grid
    charts: list[Chart]
    link: str


@dataclass
class Contents:
    change: Change | None
    recorded: Recorded | None
    systems: Grid
    comparisons: Grid | None
    kinds: Grid
    references_to_check: tuple[str, int]  # their link and their number
    trend: Trend | None
    timing: Timing | None
    speakers: Speakers | None
    slices: sections.Sliced
    measures: dict[str, sections.Sliced]
    confusions: dict[str, list[Grid]]
    keywords: Grid | None

    @classmethod
    def of(cls, run: Run, overview: Overview, topics: Topics, against: Against | None) -> "Contents":
        """Slices and measures are compared with the earlier run, or else with the run's own baseline."""
        rows, systems = overview.leading(MOST_SYSTEMS), topics.finder.systems
        compared = overview.comparisons_of(rows)
        timed = [row for row in rows[: len(systems)] if row["timed_ref_tokens"]]
        change = explain(against, overview, topics) if against else None
        tables = {name: run.read(name) for name in MEASURE_TABLES}
        if change:
            changes, tables[CHANGES] = change.verdict.comparisons, change.verdict.measure_comparisons
        else:
            changes = Scan(run, "comparisons").look_up(is_one_of("system", systems))
        topics.worst()
        return cls(
            change,
            None if change else Recorded.of(run),
            figures.systems(overview, rows).without(*figures.EDITS),
            figures.comparisons(compared, overview.rate, overview.baseline) if compared else None,
            sections.kinds_of_error(rows, topics),
            topics.references_to_check(),
            trend(run, list_runs(run.out), systems),
            Timing(figures.timing(timed), timing_charts(run, systems), topics.mistimed()) if timed else None,
            speakers(overview, rows, topics) if overview.judges_speakers else None,
            sections.slices(overview, changes, topics),
            {view.table: sections.measure(view, tables, topics) for view in measured(tables)},
            sections.confusions(topics),
            sections.keywords(topics),
        )
