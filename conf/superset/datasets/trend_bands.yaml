# Superset's line chart draws series with these suffixes as it does a forecast: points, a line and a band.
table_name: trend_bands
schema: null
main_dttm_col: date
sql: |
  SELECT date, system, system || suffix AS series, edge AS wer
  FROM trend, LATERAL (
      VALUES ('', wer), ('__yhat', wer), ('__yhat_lower', wer_low), ('__yhat_upper', wer_high)
  ) AS edges (suffix, edge)
columns:
- {column_name: date, verbose_name: Date, type: DATE, is_dttm: true}
- {column_name: system, verbose_name: System, type: TEXT}
- {column_name: series, verbose_name: Series, type: TEXT}
- {column_name: wer, verbose_name: Error rate, type: DOUBLE PRECISION}
metrics:
- {metric_name: max_wer, verbose_name: Error rate, expression: MAX(wer)}
uuid: 77e99c97-183e-5501-a161-88fe691e8a16
database_uuid: 24a5a44f-4fcd-57bb-9116-1ef9a56505e5
version: 1.0.0
