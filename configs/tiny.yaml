# The smallest config that runs every rule but those for shards. `make test` uses it.

datasets:
  - {name: line, generator: mixture, size: 24, dimension: 1}
  - {name: digits, bundled: digits, size: 60, held_out: 40}
  - {name: ranked, bundled: iris, size: 30, kernel: summary, scales: [1], sizes: [3]}
  - {name: drawn, generator: gaussian, size: 16, dimension: 1, draws: 3, sizes: [3]}

grid:
  scales: [0.5, 1]
  sizes: [3, 6]
  seeds: [0, 1]

worked_example:
  path_scales: [0.15, 0.3, 1.5]

active_learning: {generated_documents: 24, seeds: [0, 1], test: 8, start: 3, batch: 4, rounds: 1, members: 2}

reparameterisation: {n: 3, most_rows: 20}
limits: {most_rows: 20}
properness: {dimensions: [1, 30], scales: [0.25, 1], size: 40, starts: 2}
typical_densities: {seeds: 1}
typical_selections: {methods: [diverse, coreset, random], dimensions: [2, 32], size: 40, n: 5, seeds: 1}

fidelity: {bundled: [iris], most_rows: 60, sizes: [4, 8], seeds: [0]}
ordinary_scores: {subsets: 20}
smoothing: {bandwidths: [0.001, 0.03, 1]}
dpp_behaviour: {points: 50, n: 6, draws: 100, repeats: 2}

shortfall:
  scales: [0.5, 1]
  seeds: [0]
  diverse: {rows: 16, sizes: [3]}
  coreset: {rows: 10, sizes: [2]}
  line: {cases: [{rows: 40, n: 4}], draws: 1}
