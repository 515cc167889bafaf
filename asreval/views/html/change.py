"""The opening of a report with `--against`: the verdict, and what lies behind the change."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from asreval.gate.verdict import Verdict
from asreval.metrics.slicing import ALL
from asreval.views import figures, grid
from asreval.views.against import Against
from asreval.views.examples import Confusion, Example
from asreval.views.finding import Key
from asreval.views.grid import BETTER, WORSE, Entry, Format, Grid, figure, number
from asreval.views.html.topics import Topic, Topics
from asreval.views.names import clipped
from asreval.views.overview import Overview
from asreval.views.ranking import Row, having
from asreval.views.verdict import verdict_lines

_MOST_WORSE = 25  # utterances of each system
_MOST_RISES, _MOST_FALLS, _MOST_ROWS = 10, 2, 12


@dataclass
class Change:
    verdict: Verdict
    lines: list[str]  # the verdict and its reasons
    overall: list[Grid]
    causes: list[Grid]
    link: str  # to the utterances that got worse


def explain(against: Against, overview: Overview, topics: Topics) -> Change:
    verdict, earlier = against.verdict(_MOST_WORSE), against.baseline.run_id
    compared, moved, worse, slices = (
        having(table, "system", topics.finder.systems).to_pylist()
        for table in (having(verdict.comparisons, "slice", [ALL]), verdict.changes, verdict.worst, verdict.slices)
    )
    overall = [figures.comparisons(compared, overview.rate, earlier)]
    overall += [figures.speaker_comparisons(compared, earlier)] * overview.judges_speakers
    topic = Topic("Got worse", list(map(Example.of, worse)), [f"--against={earlier}"], is_listed=True)
    link = topics.add(topic, "worse")
    causes = [_confusions(moved, topics), _utterances(worse, topics, topic.options), _slices(slices)]
    lines = [f"{_outcome(verdict)} {_largest_rise(compared, overview.rate)}", *verdict_lines(verdict)]
    return Change(verdict, lines, overall if compared else [], [table for table in causes if table.rows], link)


def _outcome(verdict: Verdict) -> str:
    if not verdict.gate.is_set:
        return "No gate was set."
    return "The gate passed." if verdict.passed else "The gate failed."


def _largest_rise(compared: list[Row], rate: str) -> str:
    rises = [row for row in compared if (row["delta"] or 0) > 0]
    if not rises:
        return f"{rate} rose for no system." if compared else "Nothing could be compared."
    worst, most = max(rises, key=lambda row: row["delta"]), " most" * (len(rises) > 1)
    return f"{rate} rose{most} for {worst['system']}, from {worst['baseline_wer']:.2%} to {worst['wer']:.2%}."


def _rise(name: str, row: Row) -> int:
    return row[name] - row[f"baseline_{name}"]


def _moved(rows: Sequence[Row], name: str, label: tuple[str, Format], **more: Format) -> Grid:
    """A table of counts that changed."""

    def change(row: Row) -> Entry:
        rise = _rise(name, row)
        return Entry(figure(rise, "+,"), tone=WORSE if rise > 0 else BETTER, order=rise)

    columns = {"before": number(f"baseline_{name}"), "now": number(name), "change": change}
    return Grid.of(rows, columns | more, [label, ("system", grid.system)])


def _confusions(moved: list[Row], topics: Topics) -> Grid:
    ordered = sorted(moved, key=partial(_rise, "count"), reverse=True)
    rises = [row for row in ordered if _rise("count", row) > 0][:_MOST_RISES]
    falls = [row for row in ordered if _rise("count", row) < 0][-_MOST_FALLS:]
    links = topics.confusions({Confusion.of(row): row["count"] for row in rises + falls})

    def confusion(row: Row) -> Entry:
        return Entry(str(Confusion.of(row)), link=links[Confusion.of(row)])

    return _moved(rises + falls, "count", ("confusion", confusion)).titled("Confusions that moved")


def _utterances(worse: list[Row], topics: Topics, options: Sequence[str]) -> Grid:
    def utterance(row: Row) -> Entry:
        name, command = "/".join(filter(None, Key.of(row))), [*options, "--", row["utt_id"]]
        topic = Topic(f"Utterance {clipped(name)}", [Example.of(row)], command, is_by_system=False)
        return Entry(name, link=topics.add(topic))

    return _moved(worse[:_MOST_ROWS], "errors", ("utterance", utterance)).titled("Utterances that got worst, in errors")


def _slices(slices: list[Row]) -> Grid:
    def name(row: Row) -> Entry:
        return Entry(f"{row['slice']}={row['value']}")

    largest = sorted(slices, key=lambda row: -abs(_rise("errors", row)))[:_MOST_ROWS]
    table = _moved(largest, "errors", ("slice", name), share=number("share", ".0%"))
    return table.titled("Slices behind the change, in errors", "The share is of the system's whole change.")
