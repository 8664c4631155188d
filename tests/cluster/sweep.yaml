datasets:
  - {name: line, generator: mixture, size: 40, dimension: 1}
  - {name: cloud, generator: heavy_tails, size: 300, dimension: 5}

grid:
  methods: [diverse, coreset, random]
  scales: {from: 0.25, to: 4, count: 5, spacing: log}
  sizes: [3, 10]
  seeds: [0, 1]
