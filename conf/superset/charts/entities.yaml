slice_name: Entities
description: The latest run's errors in names and numbers. Needs --measure entities.
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [system, label, entities, wer, accuracy]
  order_by_cols: ['["label", true]', '["system", true]']
  row_limit: 1000
  show_cell_bars: false
  color_pn: false
  table_timestamp_format: '%Y-%m-%d'
  column_config:
    wer: {d3NumberFormat: .1%, d3SmallNumberFormat: .1%}
    accuracy: {d3NumberFormat: .1%, d3SmallNumberFormat: .1%}
  adhoc_filters:
  - {expressionType: SIMPLE, clause: WHERE, subject: slice, operator: ==, comparator: all}
uuid: cdaa3e87-b603-52c9-a2c6-5e9a7962328d
dataset_uuid: cc0e9b15-f186-5fd1-a12d-2cdaa9c0fdcb
version: 1.0.0
