topic: checks

steps:
  properness:
    tables: [properness, properness_datasets]
    samples: true
    no_rows: [properness, properness_datasets]

figures:
  properness:
    tables: [properness, properness_datasets, reference_stars]

config:
  description: The search for a negative divergence, in Gaussian clouds and in each data set.
  type: object
  properties:
    dimensions:
      description: The dimensions of the clouds.
      type: array
      items: {type: integer, minimum: 1, maximum: 2000}
      minItems: 1
      uniqueItems: true
      default: [1, 2, 3, 10, 30, 100]
    scales:
      description: The values of ℓ, as multiples of the median distance.
      type: array
      items: {type: number, exclusiveMinimum: 0}
      minItems: 1
      uniqueItems: true
      default: {from: 0.0625, to: 2, count: 11, spacing: log}
    size:
      description: Rows in a cloud.
      type: integer
      minimum: 3
      maximum: 5000
      default: 300
    starts:
      description: Searches in each cell.
      type: integer
      minimum: 1
      default: 12
    most_rows:
      description: A larger data set is sampled down to this many rows.
      type: integer
      minimum: 3
      default: 5000
