"""Rows that show a confusion, a misheard keyword or a slice. The search ends once each has its few."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from asreval.metrics.columns import KEY
from asreval.support.arrays import bytes_of, offsets_of, one_chunk
from asreval.views import places
from asreval.views.alignment import DELETION, HIT, INSERTION, Line, Side, Stack
from asreval.views.finding import HAS_ERRORS, Finder, Key
from asreval.views.ranking import Row, grouped, having, highest
from asreval.views.scans import is_one_of
from asreval.views.selection import holds_any, slice_value

_MOST_EXAMPLES = 3
_GROUPS_RANKED = 10
_COLUMNS = [*KEY, "ref_norm", "hyp_norm", "ops", "errors"]


class Example(NamedTuple):
    """An utterance, the system that it was chosen for, and how to find the place that matters."""

    key: Key
    system: str
    locate: places.Locator | None = None

    @classmethod
    def of(cls, row: Row, locate: places.Locator | None = None) -> "Example":
        return cls(Key.of(row), row["system"], locate)

    def excerpt(self, lines: Sequence[Line], size: int) -> tuple[Stack, places.Place | None]:
        """Of lines with one reference."""
        own = [line for line in lines if line.row["system"] == self.system]
        latest = next((line for line in own if not line.is_earlier), None)
        place = self.locate(latest) if self.locate and latest else None
        return places.excerpt(lines, size, place, own or lines), place


def distinct(examples: Iterable[Example]) -> list[Example]:
    """The first for each utterance."""
    by_key: dict[Key, Example] = {}
    for example in examples:
        by_key.setdefault(example.key, example)
    return list(by_key.values())


class Confusion(NamedTuple):
    system: str
    ref_token: str  # empty for an insertion
    hyp_token: str  # empty for a deletion

    @classmethod
    def of(cls, row: Row) -> "Confusion":
        return cls(row["system"], row["ref_token"] or "", row["hyp_token"] or "")

    def __str__(self) -> str:
        if self.ref_token and self.hyp_token:
            return f"{self.ref_token} → {self.hyp_token}"
        return f"{self.ref_token} (deleted)" if self.ref_token else f"{self.hyp_token} (inserted)"


def of_confusions(finder: Finder, counts: Mapping[Confusion, int]) -> dict[Confusion, list[Example]]:
    found: dict[Confusion, list[Example]] = {confusion: [] for confusion in counts}
    for group in finder.scan.groups:
        wanted = [
            confusion for confusion, count in counts.items() if len(found[confusion]) < min(count, _MOST_EXAMPLES)
        ]
        if not wanted:
            break
        where = HAS_ERRORS & is_one_of("system", list({confusion.system for confusion in wanted}))
        rows = _clearest_first(finder.scan.read(group, _COLUMNS, where))
        for error in _errors_among(rows, wanted):
            if len(examples := found[Confusion.of(error)]) < _MOST_EXAMPLES:
                side: Side = "ref" if error["ref_token"] else "hyp"
                examples.append(Example.of(error, partial(places.token, side, error[f"{side}_number"])))
    return found


def _errors_among(rows: pa.Table, wanted: list[Confusion]) -> Iterator[Row]:
    """Each error of these kinds, with its row's key and the numbers of its tokens."""
    if not len(rows):
        return
    ops, lengths = bytes_of(one_chunk(rows["ops"])), pc.binary_length(rows["ops"]).to_numpy()
    wrong, starts = (ops != ord(HIT)).nonzero()[0], offsets_of(lengths)
    owners = starts.searchsorted(wrong, "right") - 1
    errors = rows.select(KEY).take(owners).append_column("step", pa.array(wrong))
    for side, lacking in (("ref", INSERTION), ("hyp", DELETION)):
        tokens = pc.list_flatten(pc.split_pattern(rows[f"{side}_norm"], " "))
        tokens = tokens.filter(pc.not_equal(tokens, ""))  # an empty text splits into one empty string
        before = offsets_of(ops != ord(lacking))
        own = tokens.take(pa.array(before[wrong], mask=ops[wrong] == ord(lacking)))
        errors = errors.append_column(f"{side}_token", own.fill_null(""))
        errors = errors.append_column(f"{side}_number", pa.array(before[wrong] - before[starts[owners]]))
    kinds = pa.Table.from_pylist([confusion._asdict() for confusion in wanted])
    yield from errors.join(kinds, list(Confusion._fields), join_type="left semi").sort_by("step").to_pylist()


def of_phrases(finder: Finder, counts: Mapping[str, int]) -> dict[str, list[Example]]:
    """Rows in which each phrase was missed, or was heard and not said."""
    found: dict[str, dict[Key, Example]] = {phrase: {} for phrase in counts}
    for group in finder.scan.groups:
        wanted = [phrase for phrase, count in counts.items() if len(found[phrase]) < min(count, _MOST_EXAMPLES)]
        if not wanted:
            break
        where = HAS_ERRORS & is_one_of("system", finder.systems) & holds_any(wanted)
        for row in _clearest_first(finder.scan.read(group, _COLUMNS, where)).to_pylist():
            line, both_sides = Line(row), f"{row['ref_norm']} {row['hyp_norm']}"
            for phrase in wanted:
                if len(found[phrase]) < _MOST_EXAMPLES and phrase in both_sides and places.misheard(phrase, line):
                    found[phrase].setdefault(Key.of(row), Example.of(row, partial(places.misheard, phrase)))
    return {phrase: list(examples.values()) for phrase, examples in found.items()}


def of_slice(finder: Finder, name: str, values: Sequence[str]) -> dict[str, list[Example]]:
    """The rows with the most errors, for each value. In a large run, those among the rows that come first."""
    columns = {column: pc.field(column) for column in (*KEY, "errors")} | {"value": slice_value(name)}
    found: list[Row] = []
    for number, group in enumerate(finder.scan.groups):
        wanted = set(values) - {row["value"] for row in found if number >= _GROUPS_RANKED}
        if not wanted:
            break
        rows = having(
            finder.scan.read(group, columns, HAS_ERRORS & is_one_of("system", finder.systems)), "value", wanted
        )
        found += highest(rows, "errors", _MOST_EXAMPLES * len(finder.systems), per="value").to_pylist()
    by_value = grouped(sorted(found, key=lambda row: -row["errors"]), "value")
    return {value: distinct(map(Example.of, rows))[:_MOST_EXAMPLES] for value, rows in by_value.items()}


def _clearest_first(rows: pa.Table) -> pa.Table:
    """An error is easiest to see in a row that has few others."""
    return rows.sort_by("errors")
