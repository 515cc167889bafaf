slice_name: Mean error of word times (ms)
description: Starts and ends pooled.
viz_type: echarts_timeseries_line
params:
  viz_type: echarts_timeseries_line
  x_axis: date
  time_grain_sqla: P1D
  truncate_metric: true
  x_axis_time_format: '%b %d'
  tooltipTimeFormat: '%Y-%m-%d'
  rich_tooltip: true
  showTooltipTotal: false
  showTooltipPercentage: false
  show_legend: true
  legendType: plain
  legendSort: asc
  row_limit: 50000
  metrics: [max_mae_ms]
  groupby: [system]
  y_axis_format: ',.0f'
  xAxisLabelRotation: 45
  markerEnabled: true
  markerSize: 6
uuid: 27684037-521a-582a-a17c-d36085695485
dataset_uuid: 377bd33c-eb26-59b0-b0b3-ac074bb8a331
version: 1.0.0
