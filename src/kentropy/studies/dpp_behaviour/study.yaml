topic: baselines

steps:
  dpp_behaviour:
    tables: [dpp_points, dpp_kernel, dpp_volume, dpp_sizes, dpp_repulsion, dpp_picks, dpp_closest, dpp_identities, dpp_marginal]

figures:
  dpp_behaviour:
    tables: [dpp_points, dpp_kernel, dpp_volume, dpp_sizes, dpp_repulsion, dpp_picks, dpp_closest]

config:
  description: A DPP with a Gaussian kernel, on random points in the unit square.
  type: object
  properties:
    points:
      description: Points in the square.
      type: integer
      minimum: 50
      maximum: 2000
      default: 200
    n:
      description: Points that each method picks.
      type: integer
      minimum: 2
      maximum: 50
      default: 16
    scale:
      description: ℓ of the kernel.
      type: number
      minimum: 0.01
      maximum: 10
      default: 0.12
    draws:
      description: Samples behind the size histogram and the repulsion curve.
      type: integer
      minimum: 1
      maximum: 100000
      default: 2000
    repeats:
      description: Seeds for each method's closest pair.
      type: integer
      minimum: 1
      default: 20
    seed:
      description: Seed of the points and the samples.
      type: integer
      minimum: 0
      default: 0
