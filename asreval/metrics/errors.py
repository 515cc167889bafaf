"""Word, character and sentence error rates, and how much was scored."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from asreval.metrics.columns import COUNT, RATE, TEXT, Sums, columns
from asreval.metrics.metric import Measured, Metric, Ratio
from asreval.metrics.rates import error_rates, precision_recall
from asreval.metrics.scored import Scored
from asreval.support.arrays import Array, bytes_of, is_valid, ratio
from asreval.text import alternatives

COUNTS = (
    "ref_tokens", "hyp_tokens", "hits", "substitutions", "deletions", "insertions", "errors", "ref_chars",
    "char_errors",
)  # fmt: skip
_LONGEST_DURATION = 10**7  # seconds


class Errors(Metric):
    utterance_columns = (
        pa.field("duration", RATE),
        *columns(TEXT, "ref", "hyp", "ref_norm", "hyp_norm", "ops"),
        *columns(COUNT, *COUNTS),
        *columns(RATE, "wer", "cer"),
        pa.field("missing", pa.bool_()),
    )
    summary_columns = (
        *columns(COUNT, "utterances", "missing", "unmatched", "rejected"),
        pa.field("hours", RATE),
        *columns(COUNT, *COUNTS, "wrong_utterances"),
        *columns(RATE, "wer", "cer", "ser", "wer_low", "wer_high", "match_precision", "match_recall", "match_f1"),
    )
    counts = (*COUNTS, "utterances", "wrong_utterances", "missing", "duration_ms", "with_duration")

    def measure(self, scored: Scored) -> Measured:
        compared, duration = scored.compared, scored.rows.numbers("duration")
        duration[~((duration >= 0) & (duration <= _LONGEST_DURATION))] = np.nan
        counts = {
            **compared.character_counts,
            **compared.token_counts,
            "utterances": np.ones(scored.rows.size, bool),
            "wrong_utterances": compared.token_counts["errors"] > 0,
            "missing": ~is_valid(scored.texts["hyp"]),
            "duration_ms": np.rint(np.nan_to_num(duration) * 1000).astype(np.int64),
            "with_duration": ~np.isnan(duration),
        }
        ref, hyp = _readable(scored.texts["ref"]), _readable(scored.texts["hyp"])
        return Measured(counts, {"duration": duration, "ref": ref, "hyp": hyp, **compared.texts()})

    def rates(self, sums: Sums) -> dict[str, Array]:
        return {
            **error_rates(sums),
            "ser": ratio(sums["wrong_utterances"], sums["utterances"]),
            "hours": np.where(sums["with_duration"] > 0, sums["duration_ms"] / 3_600_000, np.nan),
            **precision_recall("match_", sums["hits"], sums["hyp_tokens"], sums["ref_tokens"]),
        }

    def ratios(self, counts: Sums) -> list[Ratio]:
        return [Ratio("wer", counts["errors"], counts["ref_tokens"])]


def _readable(texts: pa.Array) -> pa.Array:
    """Alternatives in NIST's own notation."""
    data, (first, second, _) = bytes_of(texts), alternatives.BEGIN.encode()  # the markers differ in their last byte
    if (data[(data[:-1] == first).nonzero()[0] + 1] == second).any():
        for marker, sign in zip((alternatives.BEGIN, alternatives.OR, alternatives.END), "{/}", strict=True):
            texts = pc.replace_substring(texts, marker, sign)
    return texts
