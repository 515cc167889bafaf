table_name: latest_comparisons
schema: null
main_dttm_col: date
columns:
- {column_name: date, verbose_name: Date, type: DATE, is_dttm: true}
- {column_name: system, verbose_name: System, type: TEXT}
- {column_name: baseline, verbose_name: Baseline, type: TEXT}
- {column_name: slice, verbose_name: Slice, type: TEXT}
- {column_name: value, verbose_name: Value, type: TEXT}
- {column_name: delta, verbose_name: Change, type: DOUBLE PRECISION}
- {column_name: delta_low, verbose_name: 95% low, type: DOUBLE PRECISION}
- {column_name: delta_high, verbose_name: 95% high, type: DOUBLE PRECISION}
- {column_name: p_value, verbose_name: p, type: DOUBLE PRECISION}
metrics: []
uuid: 720082eb-c84c-53de-9060-cbafc284c33a
database_uuid: 24a5a44f-4fcd-57bb-9116-1ef9a56505e5
version: 1.0.0
