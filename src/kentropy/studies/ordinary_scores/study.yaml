topic: baselines

steps:
  ordinary_scores:
    tables: [ordinary_scores, ordinary_scores_points]

figures:
  ordinary_scores:
    tables: [ordinary_scores, ordinary_scores_points]

config:
  description: Shannon entropy and cross-entropy beside H_K and D_K, on 4-point subsets of the worked example.
  type: object
  properties:
    scale:
      description: ℓ of the Laplace kernel.
      type: number
      exclusiveMinimum: 0
      default: 0.3
    subsets:
      description: Random subsets to score.
      type: integer
      minimum: 1
      maximum: 100000
      default: 400
    seed:
      description: Seed of the random subsets.
      type: integer
      minimum: 0
      default: 0
