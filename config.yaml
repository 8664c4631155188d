# Every key is optional, and a list given here replaces the default one.
# Each study has a section of its own: `kentropy run --defaults` prints every key.

datasets:
  - {name: essay, generator: worked_example}
  - {name: mixture_1d, generator: mixture, size: 200, dimension: 1, draws: 5}
  - {name: mixture_2d, generator: mixture, size: 400, dimension: 2, draws: 5}
  - {name: heavy_tails_10d, generator: heavy_tails, size: 400, dimension: 10, draws: 5}
  - {name: wine, bundled: wine}
  - {name: digits, bundled: digits, size: 800, draws: 5}
  - {name: texts, generator: texts, size: 300, draws: 5}
  - {name: molecules, bundled: nci, size: 300, draws: 5, optional: true}
  # - {name: mine, file: data/mine.csv, columns: [height, weight]}
  # - {name: abstracts, file: data/abstracts.txt, kernel: tfidf}

grid:
  methods: [diverse, coreset, random]
  # A list of numbers may also be a range: {from: 0.1, to: 10, count: 9, spacing: log}
  # These run from a 64th of the median distance, which gives prototypes, to 16 medians, which gives a summary.
  scales: [0.03125, 0.125, 0.5, 2, 8, 32]
  # relative: ℓ is a multiple of each data set's default scale. absolute: ℓ is in the data's units.
  scale_unit: relative
  sizes: [4, 8, 16, 32]
  seeds: [0]

worked_example:
  n: 4
  scales: [0.15, 0.3, 1.5]
  figure_scale: 0.3
