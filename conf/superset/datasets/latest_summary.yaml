table_name: latest_summary
schema: null
main_dttm_col: date
columns:
- {column_name: run_id, verbose_name: Run, type: TEXT}
- {column_name: date, verbose_name: Date, type: DATE, is_dttm: true}
- {column_name: system, verbose_name: System, type: TEXT}
- {column_name: unit, verbose_name: Unit, type: TEXT}
- {column_name: utterances, verbose_name: Utterances, type: BIGINT}
- {column_name: missing, verbose_name: Missing, type: BIGINT}
- {column_name: wer, verbose_name: Error rate, type: DOUBLE PRECISION}
- {column_name: wer_low, verbose_name: 95% low, type: DOUBLE PRECISION}
- {column_name: wer_high, verbose_name: 95% high, type: DOUBLE PRECISION}
- {column_name: on_time_f1, verbose_name: On-time F1, type: DOUBLE PRECISION}
- {column_name: mae_ms, verbose_name: MAE (ms), type: DOUBLE PRECISION}
metrics: []
uuid: ceeb8551-aadf-5236-9115-4a404402d5ff
database_uuid: 24a5a44f-4fcd-57bb-9116-1ef9a56505e5
version: 1.0.0
