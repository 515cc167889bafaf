"""Every rate, from sums. A rate is NaN where its denominator is 0."""

from collections.abc import Mapping

import numpy as np

from asreval.metrics.timing import EDGES, IOU_SCALE
from asreval.support.arrays import Array, from_halves, ratio

Sums = Mapping[str, Array]


def error_rates(sums: Sums) -> dict[str, Array]:
    return {"wer": ratio(sums["errors"], sums["ref_tokens"]), "cer": ratio(sums["char_errors"], sums["ref_chars"])}


def precision_recall(prefix: str, right: Array, given: Array, expected: Array) -> dict[str, Array]:
    return {
        f"{prefix}precision": ratio(right, given),
        f"{prefix}recall": ratio(right, expected),
        f"{prefix}f1": ratio(2 * right, given + expected),
    }


def corpus_rates(sums: Sums) -> dict[str, Array]:
    return {
        **error_rates(sums),
        "ser": ratio(sums["wrong_utterances"], sums["utterances"]),
        "hours": np.where(sums["with_duration"] > 0, sums["duration_ms"] / 3_600_000, np.nan),
        "han_error_rate": ratio(sums["han_errors"], sums["han_tokens"]),
        "non_han_error_rate": ratio(sums["errors"] - sums["han_errors"], sums["ref_tokens"] - sums["han_tokens"]),
        "homophone_share": ratio(sums["homophones"], sums["han_substitutions"]),
        **precision_recall("match_", sums["hits"], sums["hyp_tokens"], sums["ref_tokens"]),
    }


def timing_rates(sums: Sums, tolerance: int) -> dict[str, Array]:
    on_time = sums[f"on_time_{tolerance}"]
    squared = {edge: from_halves(sums, f"{edge}_squared") for edge in EDGES}
    edges = sums["start_edges"] + sums["end_edges"]
    rates = {
        "on_time": on_time,
        **precision_recall("on_time_", on_time, sums["timed_hyp_tokens"], sums["timed_ref_tokens"]),
        "timed_share": ratio(sums["timed_hits"], sums["hits"] * (sums["timed_utterances"] > 0)),
        "mean_iou": ratio(sums["iou_sum"] / IOU_SCALE, sums["iou_tokens"]),
        "mae_ms": ratio(sums["start_absolute_ms"] + sums["end_absolute_ms"], edges),
        "rmse_ms": np.sqrt(ratio(squared["start"] + squared["end"], edges)),
        "bias_ms": ratio(sums["start_signed_ms"] + sums["end_signed_ms"], edges),
    }
    for edge in EDGES:
        count = sums[f"{edge}_edges"]
        rates[f"{edge}_mae_ms"] = ratio(sums[f"{edge}_absolute_ms"], count)
        rates[f"{edge}_rmse_ms"] = np.sqrt(ratio(squared[edge], count))
        rates[f"{edge}_bias_ms"] = ratio(sums[f"{edge}_signed_ms"], count)
    return rates
