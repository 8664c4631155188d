# `kentropy run` in this folder builds results/paper/article.pdf.

studies: [worked_example, grid]

worked_example:
  # Change this ℓ, and run again: the figures, the tables and the text all follow.
  figure_scale: &scale 0.3
  scales: [*scale]
  path_scales: {from: 0.03, to: 30, count: 13, spacing: log}

datasets:
  - {name: normal, generator: gaussian, size: 150, dimension: 2, draws: 6}
  - {name: heavy_tails, generator: heavy_tails, size: 150, dimension: 2, draws: 6}

grid:
  methods: [diverse, coreset, k_medoids, random]
  scales: [*scale]
  scale_unit: absolute
  sizes: [4, 8, 16]
  seeds: [0]

figures:
  width: 3.3
  widths: {grid_divergence: 6.85}
  font: DejaVu Serif
  font_size: 7.5
  formats: [pdf]
  names: &names {diverse: Diverse set, normal: Gaussian, heavy_tails: Student t}

paper:
  source: article.tex
  names: {<<: *names, family: Data}

  numbers:
    lengthScale: config:worked_example.figure_scale
    picks: config:worked_example.n
    sampleRows: config:datasets.normal.size
    drawCount: config:datasets.normal.draws
    subsetSizes: config:grid.sizes
    diverseSet: worked_example.csv#diverse_set
    coresetRows: worked_example.csv#coreset
    effectiveCount: worked_example.csv#effective_count
    exampleEntropy: {value: "worked_example.csv#entropy", digits: 4}
    exampleDivergence: worked_example.csv#divergence
    lightestWeight: {value: "worked_example_points.csv?set=coreset#weight", summary: min, percent: true}
    heaviestWeight: {value: "worked_example_points.csv?set=coreset#weight", summary: max, percent: true}
    coresetDivergence: {value: "grid.csv?family=normal&n=8&method=coreset#divergence", summary: interval}
    medoidDivergence: {value: "grid.csv?family=normal&n=8&method=k_medoids#divergence", summary: interval}
    randomDivergence: {value: "grid.csv?family=normal&n=8&method=random#divergence", summary: interval}
    diverseCount: {value: "grid.csv?family=normal&n=16&method=diverse#effective_count", summary: interval}
    randomCount: {value: "grid.csv?family=normal&n=16&method=random#effective_count", summary: interval}

  tables:
    divergence:
      from: grid
      where: {method: [coreset, k_medoids, random, diverse]}
      rows: [family, n]
      columns: method
      values: [{column: divergence, heading: Divergence in nats}]
      decimals: 2
      best: lowest
    effective_count:
      from: grid
      where: {n: 16, method: [diverse, coreset, k_medoids, random]}
      rows: [family, method]
      values: [effective_count]
      decimals: 1
      best: highest
