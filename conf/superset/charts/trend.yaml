# With timeShiftColor off, a band takes the colour of its line.
slice_name: Error rate by system, with 95% intervals
description: 'Errors over reference tokens: characters in Chinese, words in English.'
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
  metrics: [max_wer]
  groupby: [series]
  timeShiftColor: false
  y_axis_format: .1%
  markerSize: 6
uuid: f41ea348-1445-5fa7-bfc1-173d96f2c84a
dataset_uuid: 77e99c97-183e-5501-a161-88fe691e8a16
version: 1.0.0
