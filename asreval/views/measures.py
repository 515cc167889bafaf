"""How the tables of `--measure` are shown."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import pyarrow as pa

from asreval.metrics.slicing import ALL
from asreval.tables.schemas import SCHEMAS
from asreval.views.breakdowns import Breakdown, Rate, by_slice
from asreval.views.grid import Format, Statement, no_statement, number
from asreval.views.ranking import Row, having

Tables = Mapping[str, pa.Table]

CHANGES = "measure_comparisons"


def _unwritten(row: Row) -> str:
    """Why a kind of formatting has no F1."""
    if row["f1"] is not None:
        return ""
    if not row["ref_count"]:
        return "none to judge"
    return {"capital": "no capitals", "number": "no digits"}.get(row["value"], "no punctuation")


class MeasureView(NamedTuple):
    table: str
    slices_table: str
    label: str  # the column that its rows go by
    rate: Rate
    more: dict[str, Format]  # columns, where there is room
    note: str
    instead: Statement = no_statement

    def overall(self, tables: Tables, systems: Sequence[str], limit: int) -> Breakdown:
        figures = having(tables[self.table], "system", systems).rename_columns({self.label: "value"})
        changes = having(self._changes(tables), "slice", [ALL]).drop_columns("value").rename_columns({"label": "value"})
        return Breakdown(
            self.label, self.rate, systems, figures, changes, limit, regressions_lead=False, instead=self.instead
        )

    def slices(self, tables: Tables, systems: Sequence[str], limit: int) -> Iterator[Breakdown]:
        figures = tables[self.slices_table].rename_columns({self.label: "label"})
        return by_slice(self.rate, systems, figures, self._changes(tables), limit)

    def _changes(self, tables: Tables) -> pa.Table:
        return having(tables.get(CHANGES, SCHEMAS[CHANGES].empty_table()), "measure", [self.table])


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
MEASURE_TABLES = (CHANGES, *(name for view in (ENTITIES, FORMATTING) for name in (view.table, view.slices_table)))


def measured(tables: Tables) -> list[MeasureView]:
    return [view for view in (ENTITIES, FORMATTING) if len(tables.get(view.table, ()))]
