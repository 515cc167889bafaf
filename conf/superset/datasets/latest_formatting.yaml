table_name: latest_formatting
schema: null
main_dttm_col: date
columns:
- {column_name: date, verbose_name: Date, type: DATE, is_dttm: true}
- {column_name: system, verbose_name: System, type: TEXT}
- {column_name: slice, verbose_name: Slice, type: TEXT}
- {column_name: kind, verbose_name: Kind, type: TEXT}
- {column_name: precision, verbose_name: Precision, type: DOUBLE PRECISION}
- {column_name: recall, verbose_name: Recall, type: DOUBLE PRECISION}
- {column_name: f1, verbose_name: F1, type: DOUBLE PRECISION}
metrics: []
uuid: 9d6e98c3-219f-5195-84a4-687b74f0870a
database_uuid: 24a5a44f-4fcd-57bb-9116-1ef9a56505e5
version: 1.0.0
