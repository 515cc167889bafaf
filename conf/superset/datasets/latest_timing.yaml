# A chart has one row for each point, so MAX only picks it. Rates must not be averaged.
table_name: latest_timing
schema: null
main_dttm_col: date
columns:
- {column_name: date, verbose_name: Date, type: DATE, is_dttm: true}
- {column_name: system, verbose_name: System, type: TEXT}
- {column_name: slice, verbose_name: Slice, type: TEXT}
- {column_name: value, verbose_name: Value, type: TEXT}
- {column_name: tolerance_ms, verbose_name: Tolerance (ms), type: BIGINT}
- {column_name: f1, verbose_name: F1, type: DOUBLE PRECISION}
metrics:
- {metric_name: max_f1, verbose_name: F1, expression: MAX(f1)}
uuid: e932e530-16c3-521f-b0c2-61db8ed7601e
database_uuid: 24a5a44f-4fcd-57bb-9116-1ef9a56505e5
version: 1.0.0
