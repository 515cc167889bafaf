slice_name: Punctuation, capitals and numbers
description: The latest run. Needs --measure formatting.
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [system, kind, precision, recall, f1]
  order_by_cols: ['["kind", true]', '["system", true]']
  row_limit: 1000
  show_cell_bars: false
  color_pn: false
  table_timestamp_format: '%Y-%m-%d'
  column_config:
    precision: {d3NumberFormat: .1%, d3SmallNumberFormat: .1%}
    recall: {d3NumberFormat: .1%, d3SmallNumberFormat: .1%}
    f1: {d3NumberFormat: .1%, d3SmallNumberFormat: .1%}
  adhoc_filters:
  - {expressionType: SIMPLE, clause: WHERE, subject: slice, operator: ==, comparator: all}
uuid: f0940f57-f2bc-52fa-9aef-e5d7b7524db3
dataset_uuid: 9d6e98c3-219f-5195-84a4-687b74f0870a
version: 1.0.0
