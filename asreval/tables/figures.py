"""The report tables, from the sums that an engine collected."""

import datetime
from collections.abc import Mapping
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.metrics.columns import SLICE_KEY, Columns
from asreval.metrics.metric import Gathered, Ratio
from asreval.metrics.plan import ScoringPlan
from asreval.metrics.references import have_same_references
from asreval.metrics.slicing import is_overall, places_in
from asreval.support.arrays import Array, build_table, in_order, numeric_columns, to_arrow
from asreval.tables.intervals import Estimate
from asreval.tables.schemas import SCHEMAS, STANDARD_TABLES


def report_tables(
    plan: ScoringPlan, date: datetime.date, sums: Mapping[str, pa.Table], moments: pa.Table
) -> tuple[dict[str, pa.Table], list[str]]:
    """`summary`, `slices` and the metrics' own tables; and the notes that go with them."""
    totals = in_order(sums["totals"], *SLICE_KEY)
    size, counts = len(totals), numeric_columns(totals)
    gathered = Gathered(totals, sums, partial(_interval, moments))
    reports = [metric.report(gathered) for metric in plan.metrics]
    figures: Columns = {
        "system": totals["system"],
        "date": to_arrow(np.full(size, (date - datetime.date(1970, 1, 1)).days, np.int32)),
        "clusters": _estimate(moments, "wer", totals).units,
    }
    for metric, report in zip(plan.metrics, reports, strict=True):
        found = counts | metric.rates(counts)
        for ratio in metric.ratios(counts):
            found[f"{ratio.name}_low"], found[f"{ratio.name}_high"] = gathered.interval(ratio, totals)
        found |= report.columns
        figures |= {column.name: found[column.name] for column in metric.summary_columns}
    same = np.full(size, have_same_references(sums["references"]))
    summary = build_table(SCHEMAS["summary"], figures | {"same_utterances": same}, size)
    slices = build_table(SCHEMAS["slices"], figures | {key: totals[key] for key in SLICE_KEY}, size)
    overall = is_overall(totals)
    tables = {
        **{name: pa.Table.from_batches([], SCHEMAS[name]) for name in STANDARD_TABLES},
        "summary": summary.filter(to_arrow(overall)),
        "slices": slices.filter(to_arrow(~overall)),
        **{name: table for report in reports for name, table in report.tables.items()},
    }
    return tables, [note for report in reports for note in report.notes]


def _estimate(moments: pa.Table, figure: str, table: pa.Table) -> Estimate:
    own = moments.filter(pc.equal(moments["figure"], figure))
    keys = [name for name in (*SLICE_KEY, "label") if name in table.schema.names]
    return Estimate.of(numeric_columns(own.take(places_in(table, own, keys))))


def _interval(moments: pa.Table, ratio: Ratio, table: pa.Table) -> tuple[Array, Array]:
    return _estimate(moments, ratio.name, table).rate_interval(bounded=ratio.is_share)
