topic: grid

steps:
  grid:
    tables: [datasets, grid, grid_rows, grid_summary]
    paper: [datasets, grid_summary]
    samples: true
    no_rows: [datasets, grid, grid_rows, grid_summary]
    selections: true

figures:
  grid_effective_count:
    tables: [grid_summary]
    call: "figure:draw_effective_count"
    parameters: "config:grid.figure"
  grid_divergence:
    tables: [grid_summary]
    call: "figure:draw_divergence"
    parameters: "config:grid.figure"
