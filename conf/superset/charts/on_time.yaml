slice_name: Words on time (F1), by tolerance in ms
description: A word is on time when it is right and both its edges are within the tolerance.
viz_type: echarts_timeseries_bar
params:
  viz_type: echarts_timeseries_bar
  x_axis: tolerance_ms
  xAxisForceCategorical: true
  truncateYAxis: true
  y_axis_bounds: [0, 1]
  y_axis_format: .0%
  metrics: [max_f1]
  adhoc_filters:
  - {expressionType: SIMPLE, clause: WHERE, subject: slice, operator: ==, comparator: all}
  truncate_metric: true
  groupby: [system]
  show_legend: true
  legendType: plain
  legendSort: asc
  rich_tooltip: true
  showTooltipTotal: false
  showTooltipPercentage: false
  row_limit: 10000
uuid: 7b6250cc-986c-5180-a33d-fb4f3d838db8
dataset_uuid: e932e530-16c3-521f-b0c2-61db8ed7601e
version: 1.0.0
