"""The columns of the tables that comparisons and gates write."""

import pyarrow as pa

from asreval.metrics.outputs import columns

_TEXT, _COUNT, _RATE = pa.string(), pa.int64(), pa.float64()

GATE_SCHEMAS: dict[str, pa.Schema] = {
    "comparisons": pa.schema(
        [
            *columns(_TEXT, "system", "baseline", "slice", "value"),
            *columns(_COUNT, "utterances", "ref_tokens", "clusters", "left_out"),
            *columns(_RATE, "delta", "delta_low", "delta_high", "p_value"),
            *columns(_RATE, "mae_delta", "mae_delta_low", "mae_delta_high", "mae_p_value"),
            *columns(_RATE, "untimed_delta", "untimed_p_value"),
        ]
    ),
}
