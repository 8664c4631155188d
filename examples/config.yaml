# Every kind of object through the pipeline. In this folder: kentropy run sweep

datasets:
  - {name: embeddings, file: data/embeddings.jsonl, kernel: cosine}
  - {name: texts, file: data/reviews.txt, kernel: tfidf}
  - {name: molecules, file: data/molecules.smi}
  - {name: graphs, file: data/graphs.jsonl, kernel: wl}
  - {name: matrix, file: data/hours.csv, kernel: distances}
  - {name: own_function, file: data/names.txt, kernel: "own_function.py:edits"}

grid:
  methods: [diverse, coreset, random]
  scales: [1]
  sizes: [4]
  seeds: [0]
