table_name: latest_speakers
schema: null
main_dttm_col: date
sql: SELECT * FROM latest_summary WHERE cpwer IS NOT NULL
columns:
- {column_name: date, verbose_name: Date, type: DATE, is_dttm: true}
- {column_name: system, verbose_name: System, type: TEXT}
- {column_name: wer, verbose_name: Error rate, type: DOUBLE PRECISION}
- {column_name: cpwer, verbose_name: cpWER, type: DOUBLE PRECISION}
- {column_name: tcpwer, verbose_name: tcpWER, type: DOUBLE PRECISION}
- {column_name: speaker_error_rate, verbose_name: Wrong speaker, type: DOUBLE PRECISION}
metrics: []
uuid: 1f45d4e1-4d14-5584-ad08-60510d3a31b5
database_uuid: 24a5a44f-4fcd-57bb-9116-1ef9a56505e5
version: 1.0.0
