"""The opening of a report with `--against`: the verdict, and what lies behind the change."""

from dataclasses import dataclass

from asreval.gate.verdict import Verdict
from asreval.metrics.slicing import ALL
from asreval.views import figures, grid
from asreval.views.against import Against
from asreval.views.examples import Confusion, Example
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
    verdict, systems = against.verdict(_MOST_WORSE), topics.finder.systems
    rows = having(having(verdict.comparisons, "slice", [ALL]), "system", systems).to_pylist()
    overall = [figures.comparisons(rows, overview.rate, against.baseline.run_id)]
    if figures.judges_speakers(overview.summary):
        overall.append(figures.speaker_comparisons(rows, against.baseline.run_id))
    options = [f"--against={against.baseline.run_id}"]
    worse = having(verdict.worst, "system", systems).to_pylist()
    link = (
        topics.add(Topic("Got worse", list(map(Example.of, worse)), options, is_listed=True), "worse") if worse else ""
    )
    causes = [
        _confusions(having(verdict.changes, "system", systems).to_pylist(), topics),
        _utterances(worse[:_MOST_ROWS], topics, options),
        _slices(having(verdict.slices, "system", systems).to_pylist()),
    ]
    return Change(
        verdict, _opening(verdict, rows, overview.rate), overall, [table for table in causes if table.rows], link
    )


def _opening(verdict: Verdict, overall: list[Row], rate: str) -> list[str]:
    outcome = (
        ("The gate passed." if verdict.passed else "The gate failed.") if verdict.gate.is_set else "No gate was set."
    )
    worst = max(overall, key=lambda row: row["delta"] or 0, default=None)
    if worst and (worst["delta"] or 0) > 0:
        most = " most" * (len(overall) > 1)
        outcome += f" {rate} rose{most} for {worst['system']}, from {worst['baseline_wer']:.2%} to {worst['wer']:.2%}."
    elif worst:
        outcome += f" {rate} rose for no system."
    return [outcome, *verdict_lines(verdict)]


def _moved(name: str) -> dict[str, Format]:
    """The columns of a count that changed."""

    def difference(row: Row) -> Entry:
        change = row[name] - row[f"baseline_{name}"]
        return Entry(figure(change, "+,"), tone=WORSE if change > 0 else BETTER, order=change)

    return {"before": number(f"baseline_{name}"), "now": number(name), "change": difference}


def _confusions(changes: list[Row], topics: Topics) -> Grid:
    def rise(row: Row) -> int:
        return row["count"] - row["baseline_count"]

    changes = sorted(changes, key=rise, reverse=True)
    rows = [row for row in changes if rise(row) > 0][:_MOST_RISES] + [row for row in changes if rise(row) < 0][
        -_MOST_FALLS:
    ]
    links = topics.confusions({Confusion.of(row): row["count"] for row in rows if row["count"]})

    def confusion(row: Row) -> Entry:
        return Entry(str(Confusion.of(row)), link=links.get(Confusion.of(row), ""))

    return Grid.of(rows, {"confusion": confusion, "system": grid.system} | _moved("count"), 2).titled(
        "Confusions that moved"
    )


def _slices(rows: list[Row]) -> Grid:
    largest = sorted(rows, key=lambda row: -abs(row["errors"] - row["baseline_errors"]))[:_MOST_ROWS]
    columns: dict[str, Format] = {"slice": lambda row: Entry(f"{row['slice']}={row['value']}"), "system": grid.system}
    columns |= _moved("errors") | {"share": number("share", ".0%")}
    return Grid.of(largest, columns, 2).titled("Slices behind the change, in errors")


def _utterances(rows: list[Row], topics: Topics, options: list[str]) -> Grid:
    def utterance(row: Row) -> Entry:
        name = "/".join(filter(None, (row["dataset"], row["utt_id"])))
        topic = Topic(
            f"Utterance {clipped(name)}", [Example.of(row)], [*options, "--", row["utt_id"]], is_by_system=False
        )
        return Entry(name, link=topics.add(topic))

    columns = {"utterance": utterance, "system": grid.system} | _moved("errors")
    return Grid.of(rows, columns, 2).titled("Utterances that got worst, in errors")
