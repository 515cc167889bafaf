"""What `show` prints, a paragraph at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from asreval.support.errors import AsrevalError
from asreval.views.against import Against
from asreval.views.alignment import Line, Stack, by_reference
from asreval.views.examples import Example
from asreval.views.query import Query
from asreval.views.ranking import Row
from asreval.views.reading import read_lines
from asreval.views.recordings import Recording, Recordings, figures_grid, pairing_grid
from asreval.views.terminal.alignment import Display
from asreval.views.terminal.grids import grid_text
from asreval.views.terminal.text import printable

Paragraph = Iterable[str]

MOST_RANKED = 10_000  # of each system's rows that got worse or have an entity; the filters choose among these
_EXCERPT_TOKENS = 120


@dataclass
class Listing:
    query: Query
    display: Display
    against: Against | None = None

    def worst(self) -> Iterator[Paragraph]:
        return self._excerpts(self.query.worst())

    def references_to_check(self) -> Iterator[Paragraph]:
        return self._excerpts(self.query.references_to_check())

    def entities(self, label: str) -> Iterator[Paragraph]:
        return self._excerpts(self.query.among(self.query.finder.worst_entities([label], MOST_RANKED)))

    def changes(self, worse: Sequence[Row]) -> Iterator[Paragraph]:
        """Each utterance has only the systems that got worse on it."""
        examples, changed = self.query.among(worse), set(map(Example.of, worse))
        for example, lines in self._read(examples):
            yield from self._excerpt(example, [line for line in lines if Example.of(line.row) in changed])

    def recordings(self) -> Iterator[Paragraph]:
        for recording, rows in self._recordings.worst(self.query.limit).items():
            yield from _pairing(recording, rows)

    def named(self, name: str) -> Iterator[Paragraph]:
        """A recording's speakers and worst rows. Or an utterance: whole, unless a place in it was asked for."""
        run, query = self.query.finder.run, self.query
        recordings = self._recordings.named([name]) if run.settings.get("speakers") else {}
        examples = query.with_id(name)
        if not examples and not recordings:
            among = " that passes the filters" * query.has_filters
            raise AsrevalError(f"the run {run.run_id!r} scored no utterance {name!r}{among}")
        for recording, rows in recordings.items():
            yield from _pairing(recording, rows)
            if not examples:
                sort = "cp_errors" if query.sort == "errors" else query.sort
                yield from self._excerpts(replace(query, sort=sort).worst(recording.rows))
        if query.locate:
            yield from self._excerpts(examples)
            return
        for _, lines in self._read(examples):
            # One row that was asked for by name needs no introduction.
            is_bare = self.display.plain and len(examples) == len(lines) == 1
            for group in by_reference(lines):
                stack = Stack(group, range(group[0].row["ref_tokens"]))
                yield self.display.alignment(stack) if is_bare else self._whole(stack)

    @property
    def _recordings(self) -> Recordings:
        return Recordings(self.query.finder.run, self.query.finder.systems)

    def _read(self, examples: Sequence[Example]) -> Iterator[tuple[Example, list[Line]]]:
        by_key = {example.key: example for example in examples}
        return ((by_key[key], lines) for key, lines in read_lines(self.query.finder, list(by_key), self.against))

    def _excerpts(self, examples: Sequence[Example]) -> Iterator[Paragraph]:
        for example, lines in self._read(examples):
            yield from self._excerpt(example, lines)

    def _excerpt(self, example: Example, lines: list[Line]) -> Iterator[Paragraph]:
        return (self._whole(example.excerpt(group, _EXCERPT_TOKENS)[0]) for group in by_reference(lines))

    def _whole(self, stack: Stack) -> Paragraph:
        return [*self.display.heading(stack), *self.display.alignment(stack)]


def _pairing(recording: Recording, rows: Sequence[Row]) -> Iterator[Paragraph]:
    yield [printable(f"Recording {recording}"), grid_text(figures_grid(rows))]
    yield [grid_text(pairing_grid(rows))]
