datasets:
  - {name: cloud, generator: mixture, size: 12, dimension: 2, seed: 1}
  - {name: words, file: words.txt, kernel: tfidf, scales: [2], sizes: [2]}

grid:
  methods: [diverse, coreset, random]
  scales: {from: 0.5, to: 0.5, count: 1, spacing: log}
  sizes: [3]
  seeds: [0]

comparison: {methods: [k_medoids]}
