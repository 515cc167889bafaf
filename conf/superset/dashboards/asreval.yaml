dashboard_title: Speech recognition, night by night
slug: asreval
published: true
position:
  DASHBOARD_VERSION_KEY: v2
  ROOT_ID:
    id: ROOT_ID
    type: ROOT
    children: [GRID_ID]
  GRID_ID:
    id: GRID_ID
    type: GRID
    parents: [ROOT_ID]
    children: [ROW-1, ROW-5, ROW-2, ROW-3, ROW-4, ROW-6, ROW-7]
  ROW-1:
    id: ROW-1
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-latest, CHART-comparison]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-latest:
    id: CHART-latest
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-1]
    children: []
    meta: {chartId: 1, uuid: edb59f1d-97bc-5a13-a732-b71bc1480076, width: 7, height: 22}
  CHART-comparison:
    id: CHART-comparison
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-1]
    children: []
    meta: {chartId: 2, uuid: 65053fde-7170-558b-911a-83a39fe46f78, width: 5, height: 22}
  ROW-2:
    id: ROW-2
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-trend]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-trend:
    id: CHART-trend
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-2]
    children: []
    meta: {chartId: 3, uuid: f41ea348-1445-5fa7-bfc1-173d96f2c84a, width: 12, height: 46}
  ROW-3:
    id: ROW-3
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-slice_bars, CHART-slices]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-slice_bars:
    id: CHART-slice_bars
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-3]
    children: []
    meta: {chartId: 4, uuid: 82da5e9f-f3d8-5a53-b621-7f72a210f476, width: 6, height: 52}
  CHART-slices:
    id: CHART-slices
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-3]
    children: []
    meta: {chartId: 5, uuid: e026a85d-a44d-578c-9a45-1fd2c476a072, width: 6, height: 52}
  ROW-4:
    id: ROW-4
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-on_time, CHART-timing_trend, CHART-confusions]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-on_time:
    id: CHART-on_time
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-4]
    children: []
    meta: {chartId: 6, uuid: 7b6250cc-986c-5180-a33d-fb4f3d838db8, width: 4, height: 46}
  CHART-timing_trend:
    id: CHART-timing_trend
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-4]
    children: []
    meta: {chartId: 7, uuid: 27684037-521a-582a-a17c-d36085695485, width: 4, height: 46}
  CHART-confusions:
    id: CHART-confusions
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-4]
    children: []
    meta: {chartId: 8, uuid: 619193b9-62df-54db-8d03-6ebdad9a1ff1, width: 4, height: 46}
  ROW-5:
    id: ROW-5
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-verdicts]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-verdicts:
    id: CHART-verdicts
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-5]
    children: []
    meta: {chartId: 9, uuid: 9f86cc86-1530-59b2-997d-eaaa61ba2486, width: 12, height: 30}
  ROW-6:
    id: ROW-6
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-entities, CHART-formatting, CHART-measure_comparisons]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-entities:
    id: CHART-entities
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-6]
    children: []
    meta: {chartId: 10, uuid: cdaa3e87-b603-52c9-a2c6-5e9a7962328d, width: 4, height: 40}
  CHART-formatting:
    id: CHART-formatting
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-6]
    children: []
    meta: {chartId: 11, uuid: f0940f57-f2bc-52fa-9aef-e5d7b7524db3, width: 4, height: 40}
  CHART-measure_comparisons:
    id: CHART-measure_comparisons
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-6]
    children: []
    meta: {chartId: 12, uuid: 2f032d6c-9896-5fd1-b0d4-cf8f65ff5eeb, width: 4, height: 40}
  ROW-7:
    id: ROW-7
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-speakers]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-speakers:
    id: CHART-speakers
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-7]
    children: []
    meta: {chartId: 13, uuid: 932c1c1d-f4b6-5eac-ba8e-22b2442159ba, width: 12, height: 20}
metadata:
  color_scheme: supersetColors
  cross_filters_enabled: false
  filter_bar_orientation: HORIZONTAL
  native_filter_configuration:
  - id: NATIVE_FILTER-system
    name: System
    type: NATIVE_FILTER
    filterType: filter_select
    targets:
    - datasetUuid: 377bd33c-eb26-59b0-b0b3-ac074bb8a331
      column: {name: system}
    controlValues: {multiSelect: true}
    defaultDataMask:
      extraFormData: {}
      filterState: {}
    cascadeParentIds: []
    scope:
      rootPath: [ROOT_ID]
      excluded: [9]
  - id: NATIVE_FILTER-slice
    name: Slice
    type: NATIVE_FILTER
    filterType: filter_select
    targets:
    - datasetUuid: da37cd60-e974-5953-a434-c55c624b9072
      column: {name: slice}
    controlValues: {multiSelect: true}
    defaultDataMask:
      extraFormData: {}
      filterState: {}
    cascadeParentIds: []
    scope:
      rootPath: [ROOT_ID]
      excluded: [1, 2, 3, 6, 7, 8, 9, 10, 11, 12, 13]
uuid: 5b5d9f0e-3fdd-5866-9ef1-568e363ffc80
version: 1.0.0
