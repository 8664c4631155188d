topic: baselines

steps:
  comparison:
    no_rows: [comparison]
    samples: true
    selections: true
    each_dataset: true
    methods: [diverse, coreset, "config:comparison.methods", "config:grid.methods"]
    minutes: 120
    call: "runs:run"
  comparison_summary:
    tables: [comparison_intervals, comparison_summary, comparison_losses]
    paper: [comparison_summary, comparison_losses]
    reads: [comparison]
    no_rows: [comparison_intervals, comparison_summary, comparison_losses]
    call: "summary:run"

figures:
  comparison:
    tables: [comparison_intervals, comparison_summary]
  comparison_curves:
    tables: [comparison_intervals]
    call: "figure:draw_curves"

config:
  description: Baselines against diverse and coreset, on every cell of the grid.
  type: object
  properties:
    methods:
      description: Methods to compare, besides those of the grid. Your own is module:function or file.py:function.
      type: array
      items: {type: string}
      default: [random, farthest_point, k_medoids, herding, dpp, dpp_greedy, kde, kde_in_sample]
    max_rows:
      description: A larger data set is cut at random to this many rows, and every method is run again on those.
      type: integer
      minimum: 2
      maximum: 10000
      default: 1000
    max_size:
      description: Cells with a larger N are left out.
      type: integer
      minimum: 1
      default: 128
