"""One rate, by system and by the values of a slice or the labels of a measure."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from asreval.support.arrays import strings
from asreval.views import grid
from asreval.views.grid import Bar, Entry, Format, Grid, Statement, figure, interval, no_statement, number, points
from asreval.views.overview import RATE_NAMES
from asreval.views.ranking import Row, grouped, having, highest, in_turn

_CHANGE = ("delta", "delta_low", "delta_high", "p_value")
_BAR_ROOM = 1.4  # times the highest rate, which leaves room for most intervals


class Rate(NamedTuple):
    title: str
    column: str
    size: str  # the count that it is over
    size_title: str
    change_prefix: str = ""  # of its columns in the table of comparisons
    higher_is_better: bool = False

    @property
    def columns(self) -> list[str]:
        return [self.column, f"{self.column}_low", f"{self.column}_high", self.size]


@dataclass
class Breakdown:
    """Both tables have the columns `system` and `value`. Only `limit` of the values are shown."""

    name: str  # of the slice
    rate: Rate
    systems: Sequence[str]
    figures: pa.Table
    changes: pa.Table  # from the baseline
    limit: int
    regressions_lead: bool = True
    instead: Statement = no_statement

    @cached_property
    def _every_value(self) -> pa.Array:
        return self.figures["value"].unique()

    @cached_property
    def _regressions(self) -> list[Row]:
        delta = self.changes[self.rate.change_prefix + "delta"]
        losses = self.changes.append_column("loss", pc.negate(delta) if self.rate.higher_is_better else delta)
        worst = highest(losses, "loss", self.limit).to_pylist()
        return [row for row in worst if row["loss"] > 0 and self.regressions_lead]

    def _most_errors(self) -> list[Row]:
        rates = self.figures[self.rate.column]
        faults = pc.multiply(
            pc.subtract(1, rates) if self.rate.higher_is_better else rates, self.figures[self.rate.size]
        )
        return highest(self.figures.append_column("faults", faults), "faults", self.limit).to_pylist()

    def _values(self) -> list[str]:
        """Each system's worst regressions and most errors take turns for the places. The regressions come first."""
        if len(self._every_value) <= self.limit:
            chosen = sorted(self._every_value.to_pylist(), key=_natural_order)
        else:
            rankings = (
                own for rows in (self._regressions, self._most_errors()) for own in grouped(rows, "system").values()
            )
            chosen = in_turn([row["value"] for row in ranking] for ranking in rankings)[: self.limit]
        return list(dict.fromkeys([row["value"] for row in self._regressions if row["value"] in chosen] + chosen))

    @cached_property
    def rows(self) -> dict[str, dict[str, Row]]:
        """By value and system, each with its change."""
        rows: dict[str, dict[str, Row]] = {value: {} for value in self._values()}
        changes = {(row["system"], row["value"]): row for row in having(self.changes, "value", rows).to_pylist()}
        for row in having(self.figures, "value", rows).to_pylist():
            change = changes.get((row["system"], row["value"]), {})
            rows[row["value"]][row["system"]] = row | {
                name: change.get(self.rate.change_prefix + name) for name in _CHANGE
            }
        return rows

    @cached_property
    def _flat(self) -> list[Row]:
        return [rows[system] for rows in self.rows.values() for system in self.systems if system in rows]

    @property
    def _has_changes(self) -> bool:
        return any(row["delta"] is not None for row in self._flat)

    @property
    def _title(self) -> str:
        which = "worst regressions and most errors" if self._regressions else "most errors"
        shown, total = len(self.rows), len(self._every_value)
        return f"{self.rate.title} by {self.name}" + f": the {shown} of {total:,} with the {which}" * (shown < total)

    def wide(self, links: Mapping[str, str] | None = None, with_changes: bool = True) -> Grid:
        """A row for each value and a column for each system."""
        rate, with_changes = self.rate, with_changes and self._has_changes
        most = 1 if rate.higher_is_better else _BAR_ROOM * max((row[rate.column] or 0 for row in self._flat), default=0)
        has_units = len({row.get("unit") for row in self._flat}) > 1

        def entry(row: Row | None) -> Entry:
            if row is None or row[rate.column] is None:
                return Entry(self.instead(row) or "-" if row else "-")
            is_compared = with_changes and row["delta"] is not None
            return Entry(
                figure(row[rate.column], ".2%"),
                aside=f"({points(row['delta'])})" * is_compared,
                tone=grid.direction(row, higher_is_better=rate.higher_is_better),
                order=row["delta" if is_compared else rate.column],
                hint=f"95% interval: {interval(rate.column)(row).text}",
                bar=Bar.of(most, row[rate.column], row[f"{rate.column}_low"], row[f"{rate.column}_high"]),
                system=row["system"],
            )

        def entries(value: str, rows: dict[str, Row]) -> list[Entry]:
            largest = max(rows.values(), key=lambda row: row[rate.size])
            label = Entry(
                value, f"({RATE_NAMES[largest['unit']]})" if has_units else "", link=(links or {}).get(value, "")
            )
            return [label, number(rate.size)(largest), *(entry(rows.get(system)) for system in self.systems)]

        title = self._title + "; in brackets, the change in points" * with_changes
        rows = [entries(value, rows) for value, rows in self.rows.items()]
        return Grid([self.name, rate.size_title, *self.systems], rows, title=title, system_columns=len(self.systems))

    def long(self, more: Mapping[str, Format] | None = None) -> Grid:
        """A row for each value and system, with intervals. With one system, its name is left out."""
        rate = self.rate
        labels = [(self.name, grid.text("value")), *[("system", grid.system)] * (len(self.systems) > 1)]
        columns = {rate.title: number(rate.column, ".2%"), "95% interval": interval(rate.column)}
        columns |= {rate.size_title: number(rate.size), **(more or {})}
        if self._has_changes:
            columns["points"] = grid.change(higher_is_better=rate.higher_is_better)
            columns |= {"their interval": interval("delta", points), "p": grid.p_value()}
        return Grid.of(self._flat, columns, labels, self.instead).titled(self._title)


def _natural_order(value: str) -> tuple[float, str]:
    """Ranges such as `[5, 10)` sort by their lower edge."""
    try:
        return float(value[1:].partition(",")[0] if value.startswith("[") else "inf"), value
    except ValueError:
        return float("inf"), value


def by_slice(
    rate: Rate, systems: Sequence[str], figures: pa.Table, changes: pa.Table, limit: int
) -> Iterator[Breakdown]:
    """Each slice with more than one value. A single value would repeat the overall figure."""
    figures, changes = (having(table, "system", systems) for table in (figures, changes))
    for name in figures["slice"].unique().to_pylist():
        own = having(figures, "slice", [name])
        if name == "lang":  # an empty reference has no language
            own = own.filter(own[rate.column].is_valid())
        if len(own["value"].unique()) > 1:
            yield Breakdown(
                name, rate, systems, _with_labels(own), _with_labels(having(changes, "slice", [name])), limit
            )


def _with_labels(table: pa.Table) -> pa.Table:
    """A measure has a row for each of its labels in each value of a slice."""
    if "label" not in table.schema.names:
        return table
    values = pc.binary_join_element_wise(table["label"], table["value"], strings([", "])[0])
    return table.drop_columns("value").append_column("value", values)
