slice_name: Error rate by slice
description: The latest run. With many slices, choose some in the filter bar.
viz_type: echarts_timeseries_bar
params:
  viz_type: echarts_timeseries_bar
  x_axis: {expressionType: SQL, label: Slice, sqlExpression: 'slice || '': '' || value'}
  metrics: [max_wer]
  orientation: horizontal
  x_axis_sort: max
  x_axis_sort_asc: true
  y_axis_format: .1%
  show_value: true
  truncate_metric: true
  groupby: [system]
  show_legend: true
  legendType: plain
  legendSort: asc
  rich_tooltip: true
  showTooltipTotal: false
  showTooltipPercentage: false
  row_limit: 10000
uuid: 82da5e9f-f3d8-5a53-b621-7f72a210f476
dataset_uuid: da37cd60-e974-5953-a434-c55c624b9072
version: 1.0.0
