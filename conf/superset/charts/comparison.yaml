slice_name: Against the baseline
description: The paired difference in error rate; below zero is better. Needs --baseline.
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [system, baseline, delta, delta_low, delta_high, p_value]
  order_by_cols: ['["delta", true]']
  row_limit: 1000
  show_cell_bars: false
  color_pn: false
  table_timestamp_format: '%Y-%m-%d'
  column_config:
    delta: {d3NumberFormat: +.2%, d3SmallNumberFormat: +.2%}
    delta_low: {d3NumberFormat: +.2%, d3SmallNumberFormat: +.2%}
    delta_high: {d3NumberFormat: +.2%, d3SmallNumberFormat: +.2%}
    p_value: {d3NumberFormat: .3f, d3SmallNumberFormat: .3f}
  adhoc_filters:
  - {expressionType: SIMPLE, clause: WHERE, subject: slice, operator: ==, comparator: all}
uuid: 65053fde-7170-558b-911a-83a39fe46f78
dataset_uuid: 720082eb-c84c-53de-9060-cbafc284c33a
version: 1.0.0
