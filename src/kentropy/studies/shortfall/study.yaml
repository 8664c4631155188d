topic: shortfall

steps:
  shortfall:
    tables: [shortfall, shortfall_summary]
    paper: [shortfall_summary]
    samples: true
    no_rows: [shortfall, shortfall_summary]
    threads: 2

figures:
  shortfall:
    tables: [shortfall_summary]

config:
  description: The search solvers beside the exact ones, on a small random sample of each data set.
  type: object
  properties:
    scales:
      description: The values of ℓ, as multiples of each data set's default scale.
      type: array
      items: {type: number, exclusiveMinimum: 0}
      minItems: 1
      default: [0.25, 0.5, 1, 2]
    seeds:
      description: One run of each search solver for each seed.
      type: array
      items: {type: integer, minimum: 0}
      minItems: 1
      default: [0, 1]
    diverse:
      description: The diversity problems.
      type: object
      properties:
        rows:
          description: Rows sampled from each data set.
          type: integer
          minimum: 2
          default: 80
        sizes:
          description: The values of N.
          type: array
          items: {type: integer, minimum: 1}
          default: [4, 6, 8, 10]
    coreset:
      description: The coreset problems.
      type: object
      properties:
        rows:
          description: Rows sampled from each data set.
          type: integer
          minimum: 2
          default: 24
        sizes:
          description: The values of N.
          type: array
          items: {type: integer, minimum: 1}
          default: [2, 3, 4, 5]
    line:
      description: Larger coreset problems, on clusters drawn on a line. Here ℓ is a multiple of their σ.
      type: object
      properties:
        cases:
          description: The sizes, M and N.
          type: array
          items:
            type: object
            required: [rows, n]
            properties:
              rows: {description: Rows drawn., type: integer, minimum: 2, maximum: 5000}
              n: {description: Rows to choose., type: integer, minimum: 1}
          default: [{rows: 200, n: 10}, {rows: 1000, n: 20}]
        draws:
          description: Samples drawn for each case.
          type: integer
          minimum: 1
          default: 4
