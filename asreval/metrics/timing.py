"""The accuracy of word times."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.align.word_times import NO_TIME
from asreval.metrics.columns import COUNT, RATE, SLICE_KEY, TEXT, Columns, Sums, columns, sums_schema
from asreval.metrics.metric import Gathered, Measured, Metric, Report
from asreval.metrics.rates import precision_recall
from asreval.metrics.scored import Scored
from asreval.metrics.slicing import Slice, is_overall, places_in
from asreval.metrics.timed_rows import Spans, TimedRows
from asreval.support import arrays
from asreval.support.arrays import Array, build_table, in_order, one_chunk, ratio, sums_between, to_arrow, to_numpy

_IOU_SCALE = 10**8  # an IoU is summed as a whole number of these parts
_EXACT_BELOW_MS = 200  # larger errors go into the histogram with two significant digits
_PERCENTILES = {"median_error_ms": 50, "p90_error_ms": 90, "p99_error_ms": 99}
_EDGES = ("start", "end")
_TOKEN_COUNTS = ("timed_ref_tokens", "timed_hyp_tokens", "timed_hits", "bad_times")
_EDGE_SUMS = tuple(f"{edge}_{name}" for edge in _EDGES for name in ("edges", "absolute_ms", "signed_ms"))
_SQUARES = tuple(f"{edge}_squared_{half}" for edge in _EDGES for half in ("high", "low"))
_ON_TIME_RATES = ("on_time_precision", "on_time_recall", "on_time_f1", "mean_iou")
_TIMING = pa.schema(
    [
        *columns(TEXT, *SLICE_KEY),
        *columns(COUNT, "tolerance_ms", "on_time", "ref_tokens", "hyp_tokens"),
        *columns(RATE, "precision", "recall", "f1"),
    ]
)
_HISTOGRAM = pa.schema([pa.field("system", TEXT), *columns(COUNT, "error_ms", "count")])


class Timing(Metric):
    utterance_columns = (
        *columns(COUNT, *_TOKEN_COUNTS, "on_time", *_EDGE_SUMS),
        *columns(RATE, "on_time_f1", "mean_iou", "mae_ms", "rmse_ms"),
        *columns(TEXT, "ref_times", "hyp_times"),
    )
    summary_columns = (
        *columns(COUNT, "tolerance_ms", *_TOKEN_COUNTS, "on_time", "start_edges", "end_edges"),
        *columns(RATE, *_ON_TIME_RATES, "timed_share"),
        *columns(RATE, *(f"{edge}{name}_ms" for edge in ("", "start_", "end_") for name in ("mae", "rmse", "bias"))),
        *columns(RATE, *_PERCENTILES),
    )
    report_tables = {"timing": _TIMING, "timing_histogram": _HISTOGRAM}
    sum_tables = {"histogram": sums_schema((*SLICE_KEY, "error_ms"), ("count",))}

    @property
    def is_on(self) -> bool:
        return self.plan.timed

    @property
    def counts(self) -> tuple[str, ...]:
        on_time = (f"on_time_{tolerance}" for tolerance in self.plan.tolerances)
        others = ("timed_utterances", "hyp_tokens_with_times", "iou_tokens", "iou_sum")
        return *_TOKEN_COUNTS, *_EDGE_SUMS, *_SQUARES, *on_time, *others

    def measure(self, scored: Scored) -> Measured:
        assert scored.timed
        histogram = [("histogram", part) for part in _histogram(scored.labels.slices, scored.timed.spans)]
        return Measured(_sums(scored.timed, self.plan.tolerances), dict(scored.timed.texts), histogram)

    def rates(self, sums: Sums) -> dict[str, Array]:
        on_time = sums[f"on_time_{self.plan.headline_tolerance}"]
        squared = {edge: arrays.from_halves(sums, f"{edge}_squared") for edge in _EDGES}
        edges = sums["start_edges"] + sums["end_edges"]
        rates = {
            "on_time": on_time,
            **precision_recall("on_time_", on_time, sums["timed_hyp_tokens"], sums["timed_ref_tokens"]),
            "timed_share": ratio(sums["timed_hits"], sums["hits"] * (sums["timed_utterances"] > 0)),
            "mean_iou": ratio(sums["iou_sum"] / _IOU_SCALE, sums["iou_tokens"]),
            "mae_ms": ratio(sums["start_absolute_ms"] + sums["end_absolute_ms"], edges),
            "rmse_ms": np.sqrt(ratio(squared["start"] + squared["end"], edges)),
            "bias_ms": ratio(sums["start_signed_ms"] + sums["end_signed_ms"], edges),
        }
        for edge in _EDGES:
            count = sums[f"{edge}_edges"]
            rates[f"{edge}_mae_ms"] = ratio(sums[f"{edge}_absolute_ms"], count)
            rates[f"{edge}_rmse_ms"] = np.sqrt(ratio(squared[edge], count))
            rates[f"{edge}_bias_ms"] = ratio(sums[f"{edge}_signed_ms"], count)
        return rates

    def report(self, gathered: Gathered) -> Report:
        totals, histogram = gathered.totals, gathered.tables["histogram"]
        sums, size = arrays.numeric_columns(totals), len(totals)
        gave_no_time = is_overall(totals) & (sums["timed_hyp_tokens"] > 0) & (sums["hyp_tokens_with_times"] == 0)
        untimed = totals["system"].filter(to_arrow(gave_no_time))
        # Such a system's times are not bad but absent, and a 0 would say that they are bad.
        blank = np.where(arrays.is_valid(one_chunk(pc.index_in(totals["system"], untimed))), np.nan, 0)
        rates = self.rates(sums)
        errors = to_numpy(one_chunk(histogram["error_ms"].cast(COUNT)), np.int64)
        rows, counts = to_numpy(places_in(histogram, totals), np.int32), arrays.numeric_columns(histogram)["count"]
        figures = {
            **{name: rates[name] + blank for name in _ON_TIME_RATES},
            **_percentiles(rows, np.abs(errors), counts, size),
            "tolerance_ms": np.full(size, self.plan.headline_tolerance),
        }
        bins = build_table(
            _HISTOGRAM, {"system": histogram["system"], "error_ms": errors, "count": counts}, len(errors)
        )
        tables = {
            "timing": in_order(pa.concat_tables(self._by_tolerance(totals, blank)), *SLICE_KEY, "tolerance_ms"),
            "timing_histogram": in_order(bins.filter(to_arrow(is_overall(histogram))), "system", "error_ms"),
        }
        notes = [
            f"The reference has word times, but no word of {system} has one, so its timing was not judged."
            for system in untimed.to_pylist()
        ]
        return Report(dict(figures), tables, notes)

    def _by_tolerance(self, totals: pa.Table, blank: Array) -> Iterator[pa.Table]:
        sums = arrays.numeric_columns(totals)
        said, heard = sums["timed_ref_tokens"], sums["timed_hyp_tokens"]
        for tolerance in self.plan.tolerances:
            on_time = sums[f"on_time_{tolerance}"]
            figures = {
                **{key: totals[key] for key in SLICE_KEY},
                **{name: rate + blank for name, rate in precision_recall("", on_time, heard, said).items()},
                "tolerance_ms": np.full(len(totals), tolerance),
                "on_time": on_time,
                "ref_tokens": said,
                "hyp_tokens": heard,
            }
            yield build_table(_TIMING, figures, len(totals)).filter(to_arrow(sums["timed_utterances"] > 0))


def _sums(timed: TimedRows, tolerances: tuple[int, ...]) -> dict[str, Array]:
    alignment, spans, ref, hyp = timed.compared.alignment, timed.spans, timed.ref, timed.hyp
    per_row = spans.per_row
    judged = (spans.edges["start"].ref != NO_TIME) | (spans.edges["end"].ref != NO_TIME)
    has_its_times = judged.copy()
    worst = np.zeros(len(judged), np.int64)
    sums: dict[str, Array] = {}
    for name, edge in spans.edges.items():
        has_its_times &= (edge.ref == NO_TIME) | (edge.hyp != NO_TIME)
        worst = np.maximum(worst, np.abs(edge.error) * (edge.ref != NO_TIME))
        error = edge.error * edge.counted
        sums |= {f"{name}_edges": per_row(edge.counted), f"{name}_absolute_ms": per_row(np.abs(error))}
        sums[f"{name}_signed_ms"] = per_row(error)
        halves = arrays.in_halves(f"{name}_squared", error.astype(float) ** 2)
        sums |= {key: per_row(half) for key, half in halves.items()}
    iou = spans.iou()
    timed_tokens = spans.size * has_its_times

    # A reference word with any time counts whole, except for hits that have no edge to be judged by.
    has_time = np.bincount(ref.word, (ref.start != NO_TIME) | (ref.end != NO_TIME)).astype(bool)[ref.word]
    unjudged = spans.size * ~judged
    in_timed_word = has_time[alignment.match[spans.first_hyp]]
    ref_tokens = sums_between(has_time, alignment.ref_starts, alignment.ref_ends) - per_row(unjudged * in_timed_word)
    hyp_has_time = (hyp.start != NO_TIME) | (hyp.end != NO_TIME)
    return sums | {
        "timed_utterances": timed.has_times,
        "timed_ref_tokens": ref_tokens,
        "timed_hyp_tokens": (alignment.hyp_ends - alignment.hyp_starts - per_row(unjudged)) * timed.has_times,
        "hyp_tokens_with_times": np.add.reduceat(hyp_has_time, alignment.hyp_starts, dtype=np.int64),
        "timed_hits": per_row(timed_tokens),
        "bad_times": timed.bad_times,
        "iou_tokens": per_row(spans.size * ~np.isnan(iou)),
        "iou_sum": per_row(np.rint(np.nan_to_num(iou) * _IOU_SCALE).astype(np.int64) * spans.size),
        **{f"on_time_{limit}": per_row(timed_tokens * (worst <= limit)) for limit in tolerances},
    }


def _histogram(slices: list[Slice], spans: Spans) -> Iterator[Columns]:
    rows = np.concatenate([spans.row[edge.counted] for edge in spans.edges.values()])
    errors = np.concatenate([edge.error[edge.counted] for edge in spans.edges.values()])
    if not len(rows):
        return
    large = (np.abs(errors) >= _EXACT_BELOW_MS).nonzero()[0]
    step = 10 ** (np.log10(np.abs(errors[large])).astype(np.int64) - 1)
    errors[large] = np.rint(errors[large] / step).astype(np.int64) * step
    lowest = errors.min()
    width = errors.max() - lowest + 1
    for part in slices:
        _, first, codes = np.unique(part.codes, return_index=True, return_inverse=True)
        keys, counts = arrays.value_counts(codes[rows] * width + (errors - lowest))
        yield part.keys(first[keys // width]) | {
            "error_ms": to_arrow(keys % width + lowest).cast(TEXT),
            "count": counts,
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
