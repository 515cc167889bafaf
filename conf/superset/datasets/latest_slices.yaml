# A chart has one row for each point, so MAX only picks it. Rates must not be averaged.
table_name: latest_slices
schema: null
main_dttm_col: date
columns:
- {column_name: date, verbose_name: Date, type: DATE, is_dttm: true}
- {column_name: system, verbose_name: System, type: TEXT}
- {column_name: slice, verbose_name: Slice, type: TEXT}
- {column_name: value, verbose_name: Value, type: TEXT}
- {column_name: utterances, verbose_name: Utterances, type: BIGINT}
- {column_name: wer, verbose_name: Error rate, type: DOUBLE PRECISION}
- {column_name: wer_low, verbose_name: 95% low, type: DOUBLE PRECISION}
- {column_name: wer_high, verbose_name: 95% high, type: DOUBLE PRECISION}
metrics:
- {metric_name: max_wer, verbose_name: Error rate, expression: MAX(wer)}
uuid: da37cd60-e974-5953-a434-c55c624b9072
database_uuid: 24a5a44f-4fcd-57bb-9116-1ef9a56505e5
version: 1.0.0
