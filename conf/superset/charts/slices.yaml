slice_name: Worst slices
description: Every slice of the latest run, the worst first.
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [system, slice, value, wer, wer_low, wer_high, utterances]
  order_by_cols: ['["wer", false]']
  row_limit: 1000
  show_cell_bars: false
  color_pn: false
  table_timestamp_format: '%Y-%m-%d'
  column_config:
    wer: {d3NumberFormat: .2%, d3SmallNumberFormat: .2%}
    wer_low: {d3NumberFormat: .2%, d3SmallNumberFormat: .2%}
    wer_high: {d3NumberFormat: .2%, d3SmallNumberFormat: .2%}
uuid: e026a85d-a44d-578c-9a45-1fd2c476a072
dataset_uuid: da37cd60-e974-5953-a434-c55c624b9072
version: 1.0.0
