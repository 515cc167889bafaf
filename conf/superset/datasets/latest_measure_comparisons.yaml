table_name: latest_measure_comparisons
schema: null
main_dttm_col: date
columns:
- {column_name: date, verbose_name: Date, type: DATE, is_dttm: true}
- {column_name: system, verbose_name: System, type: TEXT}
- {column_name: slice, verbose_name: Slice, type: TEXT}
- {column_name: measure, verbose_name: Measure, type: TEXT}
- {column_name: label, verbose_name: Label, type: TEXT}
- {column_name: delta, verbose_name: Change, type: DOUBLE PRECISION}
- {column_name: p_value, verbose_name: p, type: DOUBLE PRECISION}
metrics: []
uuid: 6b493634-6533-5c9d-85ed-e0ba78e24ca0
database_uuid: 24a5a44f-4fcd-57bb-9116-1ef9a56505e5
version: 1.0.0
