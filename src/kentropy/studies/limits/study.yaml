topic: checks

steps:
  limits:
    tables: [limits, limits_tangent]
    samples: true
    no_rows: [limits, limits_tangent]

figures:
  limits:
    tables: [limits, limits_tangent]

config:
  description: The scores at small and large ℓ, on fixed inputs and on each data set.
  type: object
  properties:
    most_rows:
      description: A larger data set is sampled down to this many rows.
      type: integer
      minimum: 10
      maximum: 5000
      default: 200
