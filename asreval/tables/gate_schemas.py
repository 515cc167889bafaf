"""The columns of the tables that comparisons and gates write."""

import pyarrow as pa

from asreval.metrics.columns import COUNT, RATE, TEXT, columns


def _paired(prefix: str) -> list[pa.Field]:
    return columns(RATE, *(prefix + name for name in ("delta", "delta_low", "delta_high", "p_value")))


GATE_SCHEMAS: dict[str, pa.Schema] = {
    "comparisons": pa.schema(
        [
            *columns(TEXT, "system", "baseline", "slice", "value"),
            *columns(COUNT, "utterances", "ref_tokens", "clusters", "left_out"),
            *_paired(""),
            *_paired("mae_"),
            *columns(RATE, "untimed_delta", "untimed_p_value"),
            *columns(COUNT, "errors", "baseline_errors"),
            *columns(RATE, "wer", "baseline_wer"),
            *_paired("cpwer_"),
            *_paired("tcpwer_"),
            *_paired("speaker_"),
        ]
    ),
    "measure_comparisons": pa.schema(
        [*columns(TEXT, "system", "baseline", "measure", "label", "slice", "value"), *_paired("")]
    ),
    "verdicts": pa.schema(
        [
            pa.field("time", pa.timestamp("us", "UTC")),
            *columns(pa.bool_(), "passed", "accepted"),
            *columns(TEXT, "baseline_run", "baseline_system"),
            *columns(RATE, "max_regression", "max_timing_regression", "max_drift"),
            *columns(TEXT, "gate_by", "failures"),  # JSON
        ]
    ),
}
