datasets:
  - {name: big, files: ../shards, kernel: summary}

grid:
  methods: [diverse, coreset]
  scales: [1]
  sizes: [8]
