table_name: latest_entities
schema: null
main_dttm_col: date
columns:
- {column_name: date, verbose_name: Date, type: DATE, is_dttm: true}
- {column_name: system, verbose_name: System, type: TEXT}
- {column_name: slice, verbose_name: Slice, type: TEXT}
- {column_name: label, verbose_name: Label, type: TEXT}
- {column_name: entities, verbose_name: Entities, type: BIGINT}
- {column_name: wer, verbose_name: Error rate, type: DOUBLE PRECISION}
- {column_name: accuracy, verbose_name: Exact, type: DOUBLE PRECISION}
metrics: []
uuid: cc0e9b15-f186-5fd1-a12d-2cdaa9c0fdcb
database_uuid: 24a5a44f-4fcd-57bb-9116-1ef9a56505e5
version: 1.0.0
