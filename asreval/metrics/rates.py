"""Rates that several metrics have. A rate is NaN where its denominator is 0."""

from asreval.metrics.columns import Sums
from asreval.support.arrays import Array, ratio


def error_rates(sums: Sums) -> dict[str, Array]:
    return {"wer": ratio(sums["errors"], sums["ref_tokens"]), "cer": ratio(sums["char_errors"], sums["ref_chars"])}


def precision_recall(prefix: str, right: Array, given: Array, expected: Array) -> dict[str, Array]:
    return {
        f"{prefix}precision": ratio(right, given),
        f"{prefix}recall": ratio(right, expected),
        f"{prefix}f1": ratio(2 * right, given + expected),
    }
