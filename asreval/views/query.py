"""Which utterances `show` prints."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from operator import and_

import pyarrow.compute as pc

from asreval.support.errors import AsrevalError
from asreval.views import places
from asreval.views.examples import Example, distinct
from asreval.views.finding import Finder
from asreval.views.ranking import Row
from asreval.views.scans import EVERY_ROW, is_one_of
from asreval.views.selection import holds_any, slice_value


@dataclass(frozen=True)
class Query:
    """A row must pass every filter. An utterance ranks by its worst row."""

    finder: Finder
    limit: int
    sort: str = "errors"
    slices: Sequence[tuple[str, str]] = ()
    flags: Sequence[str] = ()
    phrases: Sequence[str] = ()

    @property
    def has_filters(self) -> bool:
        return bool(self.slices or self.flags or self.phrases)

    @cached_property
    def locate(self) -> places.Locator | None:
        """Finds what was asked for within a row."""
        locators = [places.FLAG_LOCATORS[flag] for flag in self.flags if flag in places.FLAG_LOCATORS]
        locators += [partial(places.mention, phrase) for phrase in self.phrases]
        return next(iter(locators), places.largest_time_error if self.sort == "mae_ms" else None)

    @property
    def _where(self) -> pc.Expression:
        filters = [slice_value(name) == value for name, value in self.slices]
        filters += [*map(pc.field, self.flags), *(holds_any([phrase]) for phrase in self.phrases)]
        return reduce(and_, filters, EVERY_ROW)

    def worst(self, where: pc.Expression = EVERY_ROW) -> list[Example]:
        return self._first(self.finder.worst(self.sort, self.limit, self._where & where))

    def with_id(self, utt_id: str) -> list[Example]:
        """In every dataset that has it."""
        return self._first(self.finder.selected(is_one_of("utt_id", [utt_id]) & self._where))

    def among(self, ranked: Sequence[Row]) -> list[Example]:
        """Of rows that something else has ranked."""
        passing = self.finder.selected(is_one_of("utt_id", [row["utt_id"] for row in ranked]) & self._where)
        kept = set(map(Example.of, passing))
        return self._first(row for row in ranked if Example.of(row) in kept)

    def references_to_check(self) -> list[Example]:
        if len(self.finder.systems) < 2:
            raise AsrevalError("references are checked by what systems agree on, which takes two or more systems")
        return self._first(self.finder.references_to_check(self.limit, self._where)[0])

    def _first(self, rows: Iterable[Row]) -> list[Example]:
        return distinct(Example.of(row, self.locate) for row in rows)[: self.limit]
