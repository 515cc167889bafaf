"""How the tables of `--measure` are shown."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import pyarrow as pa

from asreval.metrics.slicing import ALL
from asreval.tables.schemas import SCHEMAS
from asreval.views.breakdowns import Breakdown, Rate, by_slice
from asreval.views.grid import Format, Grid, Statement, no_statement, number
from asreval.views.ranking import Row, having

Tables = Mapping[str, pa.Table]


def _unwritten(row: Row) -> str:
    """Why a kind of formatting has no F1."""
    if row["f1"] is not None:
        return ""
    if not row["ref_count"]:
        return "none in the references"
    return "writes no " + {"capital": "capitals", "number": "digits"}.get(row["value"], "punctuation")


class MeasureView(NamedTuple):
    table: str
    slices_table: str
    label: str  # the column that its rows go by
    rate: Rate
    more: dict[str, Format]
    note: str
    instead: Statement = no_statement

    @property
    def tables(self) -> tuple[str, ...]:
        return self.table, self.slices_table, "measure_comparisons"

    def overall(self, tables: Tables, systems: Sequence[str], limit: int) -> Breakdown:
        figures = having(tables[self.table], "system", systems).rename_columns({self.label: "value"})
        changes = having(self._changes(tables, systems), "slice", [ALL]).drop_columns("value")
        return Breakdown.of(self.label, self.rate, figures, changes.rename_columns({"label": "value"}), limit)

    def slices(self, tables: Tables, systems: Sequence[str], limit: int) -> Iterator[Breakdown]:
        figures = having(tables[self.slices_table], "system", systems).rename_columns({self.label: "label"})
        return by_slice(self.rate, figures, self._changes(tables, systems), limit)

    def in_full(self, overall: Breakdown) -> Grid:
        return overall.long(self.more, self.instead)

    def _changes(self, tables: Tables, systems: Sequence[str]) -> pa.Table:
        changes = tables.get("measure_comparisons", SCHEMAS["measure_comparisons"].empty_table())
        return having(having(changes, "measure", [self.table]), "system", systems)


ENTITIES = MeasureView(
    "entities",
    "entity_slices",
    "label",
    Rate("Entity WER", "wer", "ref_tokens", "tokens"),
    {"entities": number("entities"), "exact": number("accuracy", ".1%")},
    "The errors are those inside an entity. Exact is the share of entities that have none.",
)
FORMATTING = MeasureView(
    "formatting",
    "formatting_slices",
    "kind",
    Rate("Formatting F1", "f1", "ref_count", "count", higher_is_better=True),
    {"precision": number("precision", ".1%"), "recall": number("recall", ".1%")},
    "Higher is better. Punctuation is right in the same gap, and capitals and digits when written alike.",
    _unwritten,
)
MEASURE_VIEWS = (ENTITIES, FORMATTING)
