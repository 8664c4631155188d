topic: fidelity

steps:
  fidelity:
    tables: [fidelity, fidelity_summary]
    paper: [fidelity_summary]
    samples: true
    no_rows: [fidelity, fidelity_summary]

figures:
  fidelity:
    tables: [fidelity_summary]

config:
  description: How well each method's rows stand in for real tables. Your own files among the data sets join in.
  type: object
  properties:
    bundled:
      description: The tables to use from scikit-learn.
      type: array
      items: {enum: [digits, wine, iris, breast_cancer, diabetes, china, flower]}
      uniqueItems: true
      default: [breast_cancer, diabetes, digits, china]
    most_rows:
      description: The most rows to draw from each table.
      type: integer
      minimum: 4
      maximum: 65536
      default: 1500
    sizes:
      description: The values of N. Those above half of a table's rows are skipped for it.
      type: array
      items: {type: integer, minimum: 1, maximum: 2048}
      minItems: 1
      default: [8, 16, 32, 64, 128]
    seeds:
      description: One run of each method for each seed.
      type: array
      items: {type: integer, minimum: 0}
      minItems: 1
      default: [0, 1]
