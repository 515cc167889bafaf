"""Metrics that count things of several kinds in each row, and report each kind by system and by slice."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

import pyarrow as pa

from asreval.metrics import tallies
from asreval.metrics.columns import COUNT, GROUPING, RATE, SLICE_KEY, TEXT, Columns, Sums, columns, sums_schema
from asreval.metrics.metric import Gathered, Measured, Metric, Ratio, Report
from asreval.metrics.scored import Scored
from asreval.metrics.slicing import Coded, Groups, is_overall
from asreval.support.arrays import Array, build_table, in_order, numeric_columns, strings, to_arrow

# Each row's part in each label's headline rate, from which two systems or runs are compared.
_UTTERANCE_MEASURES = pa.schema(
    [*GROUPING, *columns(TEXT, "measure", "label"), *columns(COUNT, "numerator", "denominator")]
)


class Entries(NamedTuple):
    """Things found in rows."""

    row: Array
    label: Coded
    counts: dict[str, Array]


def label_tables(
    names: tuple[str, str], label: str, counts: Sequence[str], rates: Sequence[str]
) -> dict[str, pa.Schema]:
    """The table by system, and then the one by slice."""
    figures = [pa.field(label, TEXT), *columns(COUNT, *counts), *columns(RATE, *rates)]
    return {
        names[0]: pa.schema([pa.field("system", TEXT), *figures]),
        names[1]: pa.schema([*columns(TEXT, *SLICE_KEY), *figures]),
    }


class LabelledMetric(Metric):
    """`--measure NAME` turns it on. Its `report_tables` come from `label_tables`."""

    name: ClassVar[str]
    label_column: ClassVar[str]
    label_counts: ClassVar[tuple[str, ...]]
    row_tables = {"utterance_measures": _UTTERANCE_MEASURES}
    needs_written_text = True

    def entries(self, scored: Scored) -> Entries:
        raise NotImplementedError

    def headline(self, counts: Sums) -> Ratio:
        raise NotImplementedError

    def label_figures(self, totals: pa.Table, interval: tuple[Array, Array]) -> Report:
        """The rates for each row of `totals`, given the headline's interval; and any notes."""
        raise NotImplementedError

    @property
    def is_on(self) -> bool:
        return self.name in self.plan.measures

    @property
    def sum_tables(self) -> Mapping[str, pa.Schema]:
        return {f"{self.name}_sums": sums_schema((*SLICE_KEY, "label"), self.label_counts)}

    def measure(self, scored: Scored) -> Measured:
        found, labels = self.entries(scored), scored.labels
        groups = Groups(found.row * len(found.label.values) + found.label.codes)
        rows, label, counts = found.row[groups.first], found.label.of_entries(groups.first), groups.sums(found.counts)
        slices = [part.of_entries(rows, label) for part in labels.slices]
        tables = [(f"{self.name}_sums", part) for part in tallies.totals(slices, counts)]

        figure, numerator, denominator, _ = self.headline(counts)
        judged = denominator.nonzero()[0]
        rows, label, x, y = rows[judged], label.of_entries(judged), numerator[judged], denominator[judged]
        each: Columns = {name: column.take(to_arrow(rows)) for name, column in labels.grouping.items()}
        slices = [part.of_entries(rows, label) for part in labels.slices]
        tables += [("units", part) for part in tallies.uncertainty(slices, each["cluster"], x, y, figure)]
        each["measure"] = pa.repeat(strings([self.name])[0], len(rows))
        each |= {"label": label.values.take(to_arrow(label.codes)), "numerator": x, "denominator": y}
        return Measured(tables=[*tables, ("utterance_measures", each)])

    def report(self, gathered: Gathered) -> Report:
        totals = in_order(gathered.tables[f"{self.name}_sums"], *SLICE_KEY, "label")
        found = self.label_figures(totals, gathered.interval(self.headline(numeric_columns(totals)), totals))
        figures = {name: totals[name] for name in (*SLICE_KEY, *self.label_counts)} | {
            self.label_column: totals["label"]
        }
        (by_system, schema), (by_slice, sliced_schema) = self.report_tables.items()
        table, overall = build_table(sliced_schema, figures | found.columns, len(totals)), is_overall(totals)
        tables = {
            by_system: table.filter(to_arrow(overall)).select(schema.names),
            by_slice: table.filter(to_arrow(~overall)),
        }
        return Report(tables=tables, notes=found.notes)
