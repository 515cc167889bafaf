slice_name: Top confusions
description: The most frequent errors of the latest run.
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [system, op, ref_token, hyp_token, count]
  order_by_cols: ['["count", false]', '["system", true]', '["ref_token", true]']
  row_limit: 1000
  show_cell_bars: false
  color_pn: false
  table_timestamp_format: '%Y-%m-%d'
  column_config: {}
uuid: 619193b9-62df-54db-8d03-6ebdad9a1ff1
dataset_uuid: 89f9e59d-1732-5c0f-9105-c0e42009e4f2
version: 1.0.0
