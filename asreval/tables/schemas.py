"""The columns of every table. They are the same for every run, input and engine; `run_id` is in the path."""

import pyarrow as pa

from asreval.metrics.columns import COUNT, RATE, SLICE_KEY, TEXT, columns
from asreval.metrics.plan import METRICS, REJECTS, UTTERANCES
from asreval.tables.gate_schemas import GATE_SCHEMAS

SCHEMA_VERSION = 1

_DATE = pa.field("date", pa.date32())
_FIGURES = [_DATE, *(column for metric in METRICS for column in metric.summary_columns), pa.field("clusters", COUNT)]
_RUNS = pa.schema(
    [
        pa.field("time", pa.timestamp("us", "UTC")),
        _DATE,
        *columns(TEXT, "profile", "signature", "engine", "version", "cluster_by"),
        *columns(TEXT, "inputs", "settings", "labels", "fingerprints", "notes"),  # JSON
        *columns(COUNT, "schema_version", "rows_read", "rows_scored", "rows_rejected"),
        pa.field("seconds", RATE),
    ]
)
_ROW_SCHEMAS = {
    "utterances": UTTERANCES,
    "rejects": REJECTS,
    **{name: schema for metric in METRICS for name, schema in metric.row_tables.items()},
}

SCHEMAS: dict[str, pa.Schema] = {
    "runs": _RUNS,
    "summary": pa.schema([pa.field("system", TEXT), *_FIGURES, pa.field("same_utterances", pa.bool_())]),
    "slices": pa.schema([*columns(TEXT, *SLICE_KEY), *_FIGURES]),
    **{name: schema for metric in METRICS for name, schema in metric.report_tables.items()},
    **GATE_SCHEMAS,
    **_ROW_SCHEMAS,
}
ROW_TABLES = tuple(_ROW_SCHEMAS)  # these grow with the corpus
REPORT_TABLES = tuple(name for name in SCHEMAS if name not in ROW_TABLES)
STANDARD_TABLES = ("timing", "timing_histogram", "comparisons")  # every run has these, even if they are empty
