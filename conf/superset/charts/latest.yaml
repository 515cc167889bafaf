slice_name: Latest run
description: Each system on the latest date.
viz_type: table
params:
  viz_type: table
  query_mode: raw
  all_columns: [system, date, wer, wer_low, wer_high, utterances, missing, on_time_f1]
  order_by_cols: ['["wer", true]']
  row_limit: 1000
  show_cell_bars: false
  color_pn: false
  table_timestamp_format: '%Y-%m-%d'
  column_config:
    wer: {d3NumberFormat: .2%, d3SmallNumberFormat: .2%}
    wer_low: {d3NumberFormat: .2%, d3SmallNumberFormat: .2%}
    wer_high: {d3NumberFormat: .2%, d3SmallNumberFormat: .2%}
    on_time_f1: {d3NumberFormat: .2%, d3SmallNumberFormat: .2%}
uuid: edb59f1d-97bc-5a13-a732-b71bc1480076
dataset_uuid: ceeb8551-aadf-5236-9115-4a404402d5ff
version: 1.0.0
