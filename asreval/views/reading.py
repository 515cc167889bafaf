"""The lines of chosen utterances, with all that is shown beside them."""

from collections.abc import Iterator, Sequence

from asreval.views.against import Against
from asreval.views.alignment import Line
from asreval.views.finding import Finder, Key
from asreval.views.recordings import Recordings


def read_lines(finder: Finder, keys: Sequence[Key], against: Against | None) -> Iterator[tuple[Key, list[Line]]]:
    """In the order of the keys. A system's earlier line stands above its latest."""
    order = {system: place for place, system in enumerate(finder.systems)}
    for rows in finder.read(keys):
        lines = list(map(Line, rows))
        if any(row["recording"] for row in rows):
            Recordings(finder.run, finder.systems).pair(lines)
        lines += against.earlier(lines) if against else []
        utterances: dict[Key, list[Line]] = {}
        for line in sorted(lines, key=lambda line: (order[line.row["system"]], not line.is_earlier)):
            utterances.setdefault(Key.of(line.row), []).append(line)
        yield from ((key, utterances[key]) for key in keys if key in utterances)
