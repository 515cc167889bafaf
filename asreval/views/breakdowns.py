"""One rate, by system and by the values of a slice or the labels of a measure."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from asreval.support.arrays import one_chunk, strings
from asreval.views import grid
from asreval.views.grid import (
    Bar,
    Entry,
    Format,
    Grid,
    Statement,
    change,
    figure,
    interval,
    no_statement,
    number,
    points,
)
from asreval.views.overview import RATE_NAMES
from asreval.views.ranking import Row, grouped, having, highest, in_turn

_CHANGE = ("delta", "delta_low", "delta_high", "p_value")
_NO_CHANGE = dict.fromkeys(_CHANGE)
_NO_LINKS: Mapping[str, str] = {}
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
    name: str  # of the slice
    rate: Rate
    total: int  # values, of which `rows` may have only some
    rows: dict[str, dict[str, Row]]  # by value and system, each with its change from the baseline

    @classmethod
    def of(cls, name: str, rate: Rate, figures: pa.Table, changes: pa.Table, limit: int) -> "Breakdown":
        """Both tables have `system` and `value`. Each system's worst regressions and most errors choose the values."""
        changes = changes.select(["system", "value", *(rate.change_prefix + name for name in _CHANGE)])
        changes = changes.rename_columns(["system", "value", *_CHANGE])
        faults = pc.subtract(1.0, figures[rate.column]) if rate.higher_is_better else figures[rate.column]
        figures = figures.append_column("faults", pc.multiply(faults, figures[rate.size]))
        losses = changes.append_column(
            "loss", pc.negate(changes["delta"]) if rate.higher_is_better else changes["delta"]
        )
        regressions, heaviest = (
            highest(*ranked, limit).to_pylist() for ranked in ((losses, "loss"), (figures, "faults"))
        )
        regressions = [row for row in regressions if row["loss"] > 0]
        everything = figures["value"].unique()
        values = in_turn(_values_by_system(regressions) + _values_by_system(heaviest))
        values = list(dict.fromkeys(values + everything[:limit].to_pylist()))[:limit]
        # The worst regressions lead. Otherwise a slice that is whole keeps its natural order.
        leading = [row["value"] for row in regressions if row["value"] in values]
        rest = sorted(values, key=natural_order) if len(everything) <= limit else values
        rows: dict[str, dict[str, Row]] = {value: {} for value in leading + rest}
        changed = {(row["system"], row["value"]): row for row in having(changes, "value", rows).to_pylist()}
        for row in having(figures, "value", rows).to_pylist():
            rows[row["value"]][row["system"]] = row | changed.get((row["system"], row["value"]), _NO_CHANGE)
        return cls(name, rate, len(everything), rows)

    @property
    def flat(self) -> list[Row]:
        return [row for rows in self.rows.values() for row in rows.values()]

    @property
    def has_changes(self) -> bool:
        return any(row["delta"] is not None for row in self.flat)

    @property
    def title(self) -> str:
        which = "worst regressions and most errors" if self.has_changes else "most errors"
        cut = f": the {len(self.rows)} of {self.total:,} with the {which}" * (len(self.rows) < self.total)
        return f"{self.rate.title} by {self.name}{cut}"

    def wide(
        self, systems: Sequence[str], links: Mapping[str, str] = _NO_LINKS, instead: Statement = no_statement
    ) -> Grid:
        """A row for each value and a column for each system."""
        rate, changed = self.rate, change(higher_is_better=self.rate.higher_is_better)
        most = 1 if rate.higher_is_better else _BAR_ROOM * max((row[rate.column] or 0 for row in self.flat), default=0)
        has_units = len({row.get("unit") for row in self.flat}) > 1

        def entry(row: Row | None) -> Entry:
            if row is None or row[rate.column] is None:
                return Entry((row and instead(row)) or "-")
            is_compared = row["delta"] is not None
            return Entry(
                figure(row[rate.column], ".2%"),
                aside=f"({points(row['delta'])})" * is_compared,
                tone=changed(row).tone,
                order=row["delta" if is_compared else rate.column],
                hint=f"95% interval: {interval(rate.column)(row).text}",
                bar=Bar.of(most, *(row[name] for name in rate.columns[:3])),
                system=row["system"],
            )

        def entries(value: str, rows: dict[str, Row]) -> list[Entry]:
            largest = max(rows.values(), key=lambda row: row[rate.size])
            unit = f"({RATE_NAMES[largest['unit']]})" if has_units else ""
            return [
                Entry(value, unit, link=links.get(value, "")),
                number(rate.size)(largest),
                *map(entry, map(rows.get, systems)),
            ]

        rows = [entries(value, rows) for value, rows in self.rows.items() if rows]
        return Grid(
            [self.name, rate.size_title, *systems],
            rows,
            title=self.title + "; in brackets, the change in points" * self.has_changes,
            system_columns=len(systems),
        )

    def long(self, more: dict[str, Format] | None = None, instead: Statement = no_statement) -> Grid:
        """A row for each value and system, with intervals."""
        rate = self.rate
        columns = {self.name: grid.text("value"), "system": grid.system, rate.title: number(rate.column, ".2%")}
        columns |= {"95% interval": interval(rate.column), rate.size_title: number(rate.size)} | (more or {})
        if self.has_changes:
            columns["points"] = change(higher_is_better=rate.higher_is_better)
            columns |= {"their interval": interval("delta", points), "p": grid.p_value()}
        return Grid.of(self.flat, columns, 2, instead).titled(self.title)


def _values_by_system(rows: list[Row]) -> list[list[str]]:
    return [[row["value"] for row in own] for own in grouped(rows, "system").values()]


def natural_order(value: str) -> tuple[float, str]:
    """Ranges such as `[5, 10)` sort by their lower edge."""
    try:
        return float(value[1:].partition(",")[0] if value.startswith("[") else "inf"), value
    except ValueError:
        return float("inf"), value


def by_slice(rate: Rate, figures: pa.Table, changes: pa.Table, limit: int) -> Iterator[Breakdown]:
    """Each slice with more than one value. A single value would repeat the overall figure."""
    for name in figures["slice"].unique().to_pylist():
        own = having(figures, "slice", [name])
        if name == "lang":  # an empty reference has no language
            own = own.filter(own[rate.column].is_valid())
        if len(own["value"].unique()) > 1:
            yield Breakdown.of(name, rate, _with_labels(own), _with_labels(having(changes, "slice", [name])), limit)


def _with_labels(table: pa.Table) -> pa.Table:
    """A measure has a row for each of its labels in each value of a slice."""
    if "label" not in table.schema.names:
        return table
    values = pc.binary_join_element_wise(table["label"], table["value"], strings([", "])[0])
    return table.drop_columns("value").append_column("value", one_chunk(values))
