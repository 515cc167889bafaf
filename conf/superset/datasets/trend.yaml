# A chart has one row for each point, so MAX only picks it. Rates must not be averaged.
table_name: trend
schema: null
main_dttm_col: date
columns:
- {column_name: date, verbose_name: Date, type: DATE, is_dttm: true}
- {column_name: system, verbose_name: System, type: TEXT}
- {column_name: mae_ms, verbose_name: MAE (ms), type: DOUBLE PRECISION}
metrics:
- {metric_name: max_mae_ms, verbose_name: MAE (ms), expression: MAX(mae_ms)}
uuid: 377bd33c-eb26-59b0-b0b3-ac074bb8a331
database_uuid: 24a5a44f-4fcd-57bb-9116-1ef9a56505e5
version: 1.0.0
