# The larger grids: `make paper`, or on a cluster as in docs/clusters.md.

datasets:
  - {name: essay, generator: worked_example}
  - {name: mixture_1d, generator: mixture, size: 2000, dimension: 1, draws: 10}
  - {name: mixture_2d, generator: mixture, size: 2000, dimension: 2, draws: 10}
  - {name: mixture_50d, generator: mixture, size: 2000, dimension: 50, components: 10, draws: 10}
  - {name: heavy_tails_1d, generator: heavy_tails, size: 2000, dimension: 1, draws: 10}
  - {name: heavy_tails_10d, generator: heavy_tails, size: 2000, dimension: 10, draws: 10}
  - {name: wine, bundled: wine, draws: 10}
  - {name: breast_cancer, bundled: breast_cancer, draws: 10}
  - {name: digits, bundled: digits, draws: 10}
  - {name: photograph, bundled: china, size: 5000, draws: 10}
  - {name: texts, generator: texts, size: 2000, draws: 10}
  - {name: molecules, bundled: nci, size: 2000, draws: 10, optional: true}

grid:
  scales: {from: 0.03125, to: 32, count: 11, spacing: log}
  sizes: [2, 4, 8, 16, 32, 64, 128]

worked_example:
  path_scales: {from: 0.01, to: 100, count: 41, spacing: log}

active_learning:
  generated_documents: 600
  seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19]
  test: 200
  rounds: 10
  members: 10

reparameterisation: {n: 16, most_rows: 1000}
limits: {most_rows: 2000}
properness:
  dimensions: [1, 2, 3, 5, 10, 20, 50, 100, 200]
  scales: {from: 0.0625, to: 4, count: 25, spacing: log}
  size: 500
  starts: 48
typical_densities: {seeds: 20, most_rows: 10000}
typical_selections: {dimensions: [1, 2, 4, 8, 16, 32, 64, 128, 256], size: 2000, n: 50, seeds: 10}

comparison: {max_rows: 2000}
ordinary_scores: {subsets: 3000}
dpp_behaviour: {points: 500, draws: 20000, repeats: 100}

shortfall:
  scales: [0.125, 0.25, 0.5, 1, 2, 4]
  seeds: [0, 1, 2, 3, 4]
  diverse: {rows: 100, sizes: [4, 6, 8, 10]}
  coreset: {rows: 36, sizes: [2, 3, 4, 5]}
