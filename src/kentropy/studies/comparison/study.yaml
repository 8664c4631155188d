topic: baselines

steps:
  comparison:
    no_rows: [comparison]
    samples: true
    selections: true
    each_dataset: family
    methods: [diverse, coreset, "config:comparison.methods", "config:grid.methods"]
    functions: ["config:comparison.measures"]
    minutes: 120
    call: "runs:run"
  comparison_summary:
    tables: [comparison_intervals, comparison_ranking, comparison_summary, comparison_losses]
    paper: [comparison_summary, comparison_losses]
    reads: [comparison]
    no_rows: [comparison_intervals, comparison_ranking, comparison_summary, comparison_losses]
    call: "summary:run"

figures:
  comparison:
    tables: [comparison_summary]
  comparison_tuned:
    tables: [comparison_summary]
    call: "figure:draw_tuned"
  comparison_curves:
    tables: [comparison]
    call: "figure:draw_curves"

config:
  description: Every method at its own default and at each ℓ of the grid, on held-out rows, paired by draw and ranked.
  type: object
  properties:
    methods:
      description: Methods to compare, besides diverse, coreset and those of the grid, and given as those are.
      type: array
      items: {type: [string, object]}
      default: [random, farthest_point, k_medoids, herding, support_points, dpp, dpp_greedy, kde, kde_in_sample]
    reference:
      description: The label of the method that the others are set against (coreset, or diverse for diversity).
      type: string
    measures:
      description: >-
        Your own, as FILE.py:FUNCTION, which takes (sample, selection) and returns an error. The built-in measures
        that you name are kept, or all of them if you name none.
      type: array
      items: {type: string}
      default: []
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
