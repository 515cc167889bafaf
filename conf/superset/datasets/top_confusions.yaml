table_name: top_confusions
schema: null
main_dttm_col: date
columns:
- {column_name: date, verbose_name: Date, type: DATE, is_dttm: true}
- {column_name: system, verbose_name: System, type: TEXT}
- {column_name: op, verbose_name: Error, type: TEXT}
- {column_name: ref_token, verbose_name: Said, type: TEXT}
- {column_name: hyp_token, verbose_name: Heard, type: TEXT}
- {column_name: count, verbose_name: Count, type: BIGINT}
- {column_name: rank, verbose_name: Rank, type: BIGINT}
metrics: []
uuid: 89f9e59d-1732-5c0f-9105-c0e42009e4f2
database_uuid: 24a5a44f-4fcd-57bb-9116-1ef9a56505e5
version: 1.0.0
