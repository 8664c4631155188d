topic: typicality

steps:
  typical_selections:
    methods: ["config:typical_selections.methods"]

figures:
  typical_selections: {}

config:
  description: How typical the rows that each method picks from a Gaussian are.
  type: object
  properties:
    methods:
      description: The methods to compare.
      type: array
      items: {enum: [diverse, coreset, random, farthest_point, k_medoids, herding, dpp, dpp_greedy, kde, kde_in_sample]}
      minItems: 1
      uniqueItems: true
      default: [diverse, coreset, random, farthest_point, k_medoids, herding, dpp, dpp_greedy, kde]
    dimensions:
      description: The dimensions of the Gaussian.
      type: array
      items: {type: integer, minimum: 1, maximum: 2000}
      minItems: 1
      uniqueItems: true
      default: [2, 8, 32, 128]
    size:
      description: Rows to choose from.
      type: integer
      minimum: 10
      default: 400
    n:
      description: Rows to choose.
      type: integer
      minimum: 2
      default: 20
    seeds:
      description: Samples in each dimension.
      type: integer
      minimum: 1
      default: 5
