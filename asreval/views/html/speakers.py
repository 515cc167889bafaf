"""The report's figures on speakers, and the worst recordings with their pairings."""

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow.compute as pc

from asreval.views import figures
from asreval.views.examples import Example
from asreval.views.grid import Grid, figure
from asreval.views.html.topics import Topic, Topics
from asreval.views.names import clipped
from asreval.views.overview import Overview
from asreval.views.ranking import Row
from asreval.views.recordings import Recording, Recordings, figures_grid, pairing_grid

_MOST_RECORDINGS, _MOST_PAIRS, _MOST_EXAMPLES = 12, 10, 5


class Paired(NamedTuple):
    recording: Recording
    gist: str
    figures: Grid
    pairing: Grid
    link: str  # to its rows with the most cp_errors


class Speakers(NamedTuple):
    figures: list[Grid]
    link: str  # to the rows with the most words for the wrong speaker
    recordings: list[Paired]


def speakers(overview: Overview, rows: Sequence[Row], topics: Topics) -> Speakers:
    tables = [figures.speakers(rows)]
    if compared := overview.comparisons_of(rows):
        tables.append(figures.speaker_comparisons(compared, overview.baseline))
    worst = Recordings(topics.finder.run, topics.finder.systems).worst(_MOST_RECORDINGS)
    return Speakers(tables, topics.misattributed(), [_paired(*found, topics) for found in worst.items()])


def _paired(recording: Recording, rows: list[Row], topics: Topics) -> Paired:
    wrong = topics.finder.worst("cp_errors", _MOST_EXAMPLES, recording.rows & (pc.field("cp_errors") > 0))
    topic = Topic(f"Where {clipped(recording)} went wrong", list(map(Example.of, wrong)), ["--", recording.name])
    gist = "cpWER " + ", ".join(figure(row["cpwer"], ".1%") for row in rows)
    return Paired(recording, gist, figures_grid(rows), pairing_grid(rows, _MOST_PAIRS), topics.add(topic))
