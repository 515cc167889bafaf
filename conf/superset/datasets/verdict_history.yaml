table_name: verdict_history
schema: null
main_dttm_col: date
columns:
- {column_name: date, verbose_name: Date, type: DATE, is_dttm: true}
- {column_name: time, verbose_name: Time, type: TIMESTAMP WITH TIME ZONE}
- {column_name: run_id, verbose_name: Run, type: TEXT}
- {column_name: verdict, verbose_name: Verdict, type: TEXT}
- {column_name: baseline, verbose_name: Against, type: TEXT}
- {column_name: failures, verbose_name: Failures, type: TEXT}
metrics: []
uuid: 51156f48-f76f-51c4-b418-21d7bcad46a6
database_uuid: 24a5a44f-4fcd-57bb-9116-1ef9a56505e5
version: 1.0.0
