datasets:
  - {name: cloud, generator: mixture, size: 20, dimension: 3, kernel: matern, draws: 2}
  - {name: table, file: table.csv, separator: ";", decimal: ",", kernel: mahalanobis, draws: 2}
  - name: ring
    generator: "mine.py:ring"
    options: {noise: [0.1]}
    size: 16
    kernel: ["mine.py:near", "mine.py:Chebyshev"]
    draws: 2
grid:
  methods: [random, "mine.py:first", {label: Ours, use: coreset, options: {method: [fast, exact]}}]
  scales: [2]
  sizes: [3]
  seeds: [0]
  figure: {along: draw, blocks: kernel}
comparison: {methods: [random], reference: "Ours (method=fast)", measures: ["mine.py:error"]}
studies: [grid, comparison, coverage]
