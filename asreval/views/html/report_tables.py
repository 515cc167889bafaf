"""The rows of the report's tables. Each is cut to a fixed size, however large the run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from asreval.metrics.outputs import SLICE_KEY
from asreval.metrics.slicing import ALL
from asreval.support import parquet
from asreval.support.arrays import strings
from asreval.tables.schemas import SCHEMAS
from asreval.tables.store import Run
from asreval.views.terminal.summary import slice_order

Row = dict[str, Any]

_MOST_SLICES, _MOST_VALUES = 12, 25
_MOST_CONFUSIONS, _MOST_KEYWORDS = 12, 25
_OPS = ("substitution", "deletion", "insertion")
_SLICE_COLUMNS = (*SLICE_KEY, "unit", "utterances", "ref_tokens", "errors", "wer", "wer_low", "wer_high")
_COMPARISON_COLUMNS = (*SLICE_KEY, "delta", "p_value")


@dataclass
class Breakdown:
    """Some of the values of a slice, or some of the keywords, each with a row for each system."""

    name: str
    total: int
    rows: dict[str, dict[str, Row]]

    def highest(self, column: str) -> float:
        return max((row[column] or 0 for rows in self.rows.values() for row in rows.values()), default=0)


def read_where(
    run: Run, table: str, column: str, values: Sequence[str], names: Sequence[str] | None = None
) -> pa.Table:
    """The rows that have one of the values, without holding the others."""
    schema = SCHEMAS[table] if names is None else pa.schema(map(SCHEMAS[table].field, names))
    parts, wanted = [pa.Table.from_batches([], schema)], strings(values)
    for location in run.files(table):
        with parquet.opened(location) as file:
            for batch in file.iter_batches(columns=schema.names):
                kept = batch.filter(pc.is_in(batch[column], wanted))
                parts.append(parquet.conformed(pa.Table.from_batches([kept]), schema))
    return pa.concat_tables(parts)


def overall_comparisons(run: Run) -> pa.Table:
    return read_where(run, "comparisons", "slice", [ALL])


def slice_breakdowns(run: Run, systems: Sequence[str]) -> tuple[list[Breakdown], int]:
    """The slices with more than one value, and how many of those are left out."""
    slices = read_where(run, "slices", "system", systems, _SLICE_COLUMNS)
    changes = read_where(run, "comparisons", "system", systems, _COMPARISON_COLUMNS)
    breakdowns = []
    for name in slices["slice"].unique().to_pylist():
        own = slices.filter(pc.equal(slices["slice"], name))
        if name == "lang":  # an empty reference has no language
            own = own.filter(pc.greater(own["ref_tokens"], 0))
        breakdown = _breakdown(name, own, "value", "errors", _MOST_VALUES)
        if breakdown.total <= _MOST_VALUES:
            breakdown.rows = {value: breakdown.rows[value] for value in sorted(breakdown.rows, key=slice_order)}
        shown = pc.and_(pc.equal(changes["slice"], name), pc.is_in(changes["value"], strings([*breakdown.rows])))
        for change in changes.filter(shown).to_pylist():
            if row := breakdown.rows[change["value"]].get(change["system"]):
                row["change"] = change
        if breakdown.total > 1:
            breakdowns.append(breakdown)
    return breakdowns[:_MOST_SLICES], max(0, len(breakdowns) - _MOST_SLICES)


def keyword_breakdown(run: Run, systems: Sequence[str]) -> tuple[Breakdown, dict[str, Row]]:
    """The keywords with the most misses and false alarms, and each system's counts over all keywords."""
    table = read_where(run, "keywords", "system", systems)
    faults = pc.subtract(pc.add(table["ref_count"], table["hyp_count"]), pc.multiply(table["hits"], 2))
    counts = ["ref_count", "hyp_count", "hits", "sound_hits"]
    totals = {}
    for system in systems:
        own = table.select(counts).filter(pc.equal(table["system"], system))
        totals[system] = {name: pc.sum(own[name], min_count=0).as_py() for name in counts}
    return _breakdown("keyword", table.append_column("faults", faults), "keyword", "faults", _MOST_KEYWORDS), totals


def _breakdown(name: str, table: pa.Table, key: str, weight: str, most: int) -> Breakdown:
    sums = table.group_by(key).aggregate([(weight, "sum")])
    top = sums.sort_by([(f"{weight}_sum", "descending"), (key, "ascending")])[key][:most].to_pylist()
    rows: dict[str, dict[str, Row]] = {value: {} for value in top}
    for row in table.filter(pc.is_in(table[key], strings(top))).to_pylist():
        rows[row[key]][row["system"]] = row
    return Breakdown(name, len(sums), rows)


def top_confusions(run: Run, systems: Sequence[str]) -> dict[str, dict[str, list[Row]]]:
    """By system and op. The table is in order of count already."""
    table, top = read_where(run, "confusions", "system", systems), {}
    for system in systems:
        own = table.filter(pc.equal(table["system"], system))
        top[system] = {op: own.filter(pc.equal(own["op"], op))[:_MOST_CONFUSIONS].to_pylist() for op in _OPS}
    return top
