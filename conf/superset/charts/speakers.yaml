slice_name: Who said what
description: Each system on the latest date. Needs --speakers.
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [system, wer, cpwer, tcpwer, speaker_error_rate]
  order_by_cols: ['["cpwer", true]']
  row_limit: 1000
  show_cell_bars: false
  color_pn: false
  table_timestamp_format: '%Y-%m-%d'
  column_config:
    wer: {d3NumberFormat: .2%, d3SmallNumberFormat: .2%}
    cpwer: {d3NumberFormat: .2%, d3SmallNumberFormat: .2%}
    tcpwer: {d3NumberFormat: .2%, d3SmallNumberFormat: .2%}
    speaker_error_rate: {d3NumberFormat: .2%, d3SmallNumberFormat: .2%}
uuid: 932c1c1d-f4b6-5eac-ba8e-22b2442159ba
dataset_uuid: 1f45d4e1-4d14-5584-ad08-60510d3a31b5
version: 1.0.0
