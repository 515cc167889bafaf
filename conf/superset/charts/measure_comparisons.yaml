slice_name: Entities and formatting against the baseline
description: The change in an entity's error rate, or in a kind's F1. Needs --baseline and --measure.
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [system, measure, label, delta, p_value]
  order_by_cols: ['["measure", true]', '["label", true]', '["system", true]']
  row_limit: 1000
  show_cell_bars: false
  color_pn: false
  table_timestamp_format: '%Y-%m-%d'
  column_config:
    delta: {d3NumberFormat: +.1%, d3SmallNumberFormat: +.1%}
    p_value: {d3NumberFormat: .3f, d3SmallNumberFormat: .3f}
  adhoc_filters:
  - {expressionType: SIMPLE, clause: WHERE, subject: slice, operator: ==, comparator: all}
uuid: 2f032d6c-9896-5fd1-b0d4-cf8f65ff5eeb
dataset_uuid: 6b493634-6533-5c9d-85ed-e0ba78e24ca0
version: 1.0.0
