"""The columns of every table. They are the same for every run, input and engine; `run_id` is in the path."""

import pyarrow as pa

from asreval.metrics.diagnosis import FLAGS, HAN_COUNTS
from asreval.metrics.keywords import KEYWORD_COUNTS
from asreval.metrics.outputs import COUNTS, REJECTS, SLICE_KEY, TIMING_COUNTS, UTTERANCES, WORDS, columns
from asreval.tables.gate_schemas import GATE_SCHEMAS

SCHEMA_VERSION = 1

_TEXT, _COUNT, _RATE = pa.string(), pa.int64(), pa.float64()
_DATE = pa.field("date", pa.date32())
_FIGURES = [
    _DATE,
    pa.field("unit", _TEXT),
    *columns(_COUNT, "utterances", "missing", "unmatched", "rejected"),
    pa.field("hours", _RATE),
    *columns(_COUNT, *COUNTS, "wrong_utterances"),
    *columns(_RATE, "wer", "cer", "ser", "wer_low", "wer_high"),
    pa.field("clusters", _COUNT),
    *columns(_COUNT, *FLAGS, *HAN_COUNTS),
    *columns(_RATE, "han_error_rate", "non_han_error_rate", "homophone_share"),
    *columns(_RATE, "match_precision", "match_recall", "match_f1"),
    *columns(_COUNT, "tolerance_ms", *TIMING_COUNTS, "start_edges", "end_edges"),
    *columns(_RATE, "on_time_precision", "on_time_recall", "on_time_f1", "timed_share", "mean_iou"),
    *columns(_RATE, *(f"{edge}{name}_ms" for edge in ("", "start_", "end_") for name in ("mae", "rmse", "bias"))),
    *columns(_RATE, "median_error_ms", "p90_error_ms", "p99_error_ms"),
]

SCHEMAS: dict[str, pa.Schema] = {
    "runs": pa.schema(
        [
            pa.field("time", pa.timestamp("us", "UTC")),
            _DATE,
            *columns(_TEXT, "profile", "signature", "engine", "version", "cluster_by"),
            *columns(_TEXT, "inputs", "settings", "labels", "fingerprints"),  # JSON
            *columns(_COUNT, "schema_version", "rows_read", "rows_scored", "rows_rejected"),
            pa.field("seconds", _RATE),
        ]
    ),
    "summary": pa.schema([pa.field("system", _TEXT), *_FIGURES, pa.field("same_utterances", pa.bool_())]),
    "slices": pa.schema([*columns(_TEXT, *SLICE_KEY), *_FIGURES]),
    "timing": pa.schema(
        [
            *columns(_TEXT, *SLICE_KEY),
            *columns(_COUNT, "tolerance_ms", "on_time", "ref_tokens", "hyp_tokens"),
            *columns(_RATE, "precision", "recall", "f1"),
        ]
    ),
    "timing_histogram": pa.schema([pa.field("system", _TEXT), *columns(_COUNT, "error_ms", "count")]),
    "confusions": pa.schema([*columns(_TEXT, "system", "op", "ref_token", "hyp_token"), pa.field("count", _COUNT)]),
    "keywords": pa.schema(
        [
            *columns(_TEXT, "system", "keyword"),
            *columns(_COUNT, *KEYWORD_COUNTS),
            *columns(_RATE, "precision", "recall", "f1", "sound_recall"),
        ]
    ),
    **GATE_SCHEMAS,
    "utterances": UTTERANCES,
    "rejects": REJECTS,
    "words": WORDS,
}
ROW_TABLES = ("utterances", "rejects", "words")  # these grow with the corpus
REPORT_TABLES = tuple(name for name in SCHEMAS if name not in ROW_TABLES)
