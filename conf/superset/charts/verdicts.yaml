slice_name: Verdicts of the gate
description: What compare, run --baseline and accept decided, the latest first.
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [date, run_id, verdict, baseline, failures]
  order_by_cols: ['["date", false]', '["time", false]']
  row_limit: 1000
  show_cell_bars: false
  color_pn: false
  table_timestamp_format: '%Y-%m-%d'
  column_config: {}
uuid: 9f86cc86-1530-59b2-997d-eaaa61ba2486
dataset_uuid: 51156f48-f76f-51c4-b418-21d7bcad46a6
version: 1.0.0
