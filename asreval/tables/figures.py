"""The report tables, from the sums that an engine collected."""

import datetime
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.metrics.outputs import SLICE_KEY, ScoringPlan
from asreval.metrics.rates import corpus_rates, precision_recall, timing_rates
from asreval.metrics.slicing import ALL
from asreval.support.arrays import Array, build_table, numeric_columns, one_chunk, ratio, strings, to_arrow, to_numpy
from asreval.tables.intervals import Estimate
from asreval.tables.schemas import SCHEMAS

_PERCENTILES = {"median_error_ms": 50, "p90_error_ms": 90, "p99_error_ms": 99}
_STRAY_TOKENS = 1000  # one token of the other script in so many does not make a corpus mixed
_UNITS = strings(["word", "char", "mixed"])


def in_order(table: pa.Table, *keys: str) -> pa.Table:
    """Sorted; a minus before a name is for descending order."""
    return table.sort_by([(key.lstrip("-"), "descending" if key[0] == "-" else "ascending") for key in keys])


def places_in(table: pa.Table, other: pa.Table, keys: Sequence[str] = SLICE_KEY) -> pa.Array:
    """For each row of `table`, the row of `other` with its key, or null."""
    own, theirs = (pc.binary_join_element_wise(*(t[key] for key in keys), strings(["\0\1"])[0]) for t in (table, other))
    return one_chunk(pc.index_in(own, value_set=one_chunk(theirs)))


def is_overall(table: pa.Table) -> Array:
    marks = pc.and_(*(pc.equal(table[key], strings([ALL])[0]) for key in ("slice", "value")))
    return to_numpy(one_chunk(marks.cast(pa.int8())), np.int8) > 0


def figure_tables(
    plan: ScoringPlan, date: datetime.date, totals: pa.Table, moments: pa.Table, histogram: pa.Table, same: bool
) -> dict[str, pa.Table]:
    """`summary`, `slices`, `timing` and `timing_histogram`."""
    totals = in_order(totals, *SLICE_KEY)
    size, sums = len(totals), numeric_columns(totals)
    keys = {key: totals[key] for key in SLICE_KEY}
    estimate = Estimate.of(numeric_columns(moments.take(places_in(totals, moments))))
    stray = sums["ref_tokens"] // _STRAY_TOKENS
    han, others = sums["han_tokens"] > stray, sums["ref_tokens"] - sums["han_tokens"] > stray
    columns = {
        **keys,
        **sums,
        **corpus_rates(sums),
        **dict(zip(("wer_low", "wer_high"), estimate.rate_interval(), strict=True)),
        "clusters": estimate.units,
        "date": to_arrow(np.full(size, (date - datetime.date(1970, 1, 1)).days, np.int32)),
        "unit": _UNITS.take(to_arrow(han * (1 + others))),
        "same_utterances": np.full(size, same),
    }
    errors = to_numpy(one_chunk(histogram["error_ms"].cast(pa.int64())), np.int64)
    timing = [pa.Table.from_batches([], SCHEMAS["timing"])]
    if plan.timed:
        columns |= timing_rates(sums, plan.headline_tolerance) | {
            "tolerance_ms": np.full(size, plan.headline_tolerance)
        }
        rows = to_numpy(places_in(histogram, totals), np.int32)
        columns |= _percentiles(rows, np.abs(errors), numeric_columns(histogram)["count"], size)
        said, heard = sums["timed_ref_tokens"], sums["timed_hyp_tokens"]
        for tolerance in plan.tolerances:
            on_time = sums[f"on_time_{tolerance}"]
            figures = {
                "tolerance_ms": np.full(size, tolerance),
                "on_time": on_time,
                "ref_tokens": said,
                "hyp_tokens": heard,
            }
            table = build_table(SCHEMAS["timing"], keys | figures | precision_recall("", on_time, heard, said), size)
            timing.append(table.filter(to_arrow(sums["timed_utterances"] > 0)))
    overall = is_overall(totals)
    bins = {"system": histogram["system"], "error_ms": errors, "count": histogram["count"]}
    bins_table = build_table(SCHEMAS["timing_histogram"], bins, len(errors)).filter(to_arrow(is_overall(histogram)))
    return {
        "summary": build_table(SCHEMAS["summary"], columns, size).filter(to_arrow(overall)),
        "slices": build_table(SCHEMAS["slices"], columns, size).filter(to_arrow(~overall)),
        "timing": in_order(pa.concat_tables(timing), *SLICE_KEY, "tolerance_ms"),
        "timing_histogram": in_order(bins_table, "system", "error_ms"),
    }


def _percentiles(rows: Array, errors: Array, counts: Array, size: int) -> dict[str, Array]:
    """By nearest rank: the smallest error that the given share of edges does not exceed."""
    order = np.lexsort((errors, rows))
    reached = np.r_[0, counts[order].cumsum()]
    bounds = reached[rows[order].searchsorted(np.arange(size + 1))]
    before, total = bounds[:-1], np.diff(bounds)
    values = np.r_[np.nan, errors[order]]
    return {
        name: np.where(total > 0, values[reached.searchsorted(before - (-total * share // 100))], np.nan)
        for name, share in _PERCENTILES.items()
    }


def keyword_table(counts: pa.Table) -> pa.Table:
    counts = in_order(counts, "system", "-ref_count", "keyword")
    sums = numeric_columns(counts)
    rates = precision_recall("", sums["hits"], sums["hyp_count"], sums["ref_count"])
    columns = {"system": counts["system"], "keyword": counts["keyword"], **sums, **rates}
    return build_table(
        SCHEMAS["keywords"], columns | {"sound_recall": ratio(sums["sound_hits"], sums["ref_count"])}, len(counts)
    )
