"""The report's recordings, each with its pairing of speakers."""

from typing import NamedTuple

from asreval.views.examples import Example
from asreval.views.grid import Grid, figure
from asreval.views.html.topics import Topic, Topics
from asreval.views.names import clipped
from asreval.views.recordings import Recording, Recordings, figures_grid, pairing_grid

_MOST_RECORDINGS, _MOST_PAIRS, _MOST_EXAMPLES = 12, 10, 5


class Paired(NamedTuple):
    recording: Recording
    gist: str
    figures: Grid
    pairing: Grid
    link: str  # to its rows with the most cp_errors


def worst_recordings(topics: Topics) -> list[Paired]:
    finder = topics.finder
    recordings = Recordings(finder.run, finder.systems)
    worst = recordings.worst(_MOST_RECORDINGS)
    found = recordings.named(recording.name for recording in worst)

    def paired(recording: Recording) -> Paired:
        rows = found[recording]
        wrong = [
            Example.of(row) for row in finder.worst("cp_errors", _MOST_EXAMPLES, recording.rows) if row["cp_errors"]
        ]
        link = (
            topics.add(Topic(f"Where {clipped(recording)} went wrong", wrong, ["--", recording.name])) if wrong else ""
        )
        gist = "cpWER " + ", ".join(figure(row["cpwer"], ".1%") for row in rows)
        return Paired(recording, gist, figures_grid(rows), pairing_grid(rows, _MOST_PAIRS), link)

    return list(map(paired, worst))
