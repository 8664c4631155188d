topic: checks

steps:
  reparameterisation:
    tables: [reparameterisation, reparameterisation_points, reparameterisation_entropy]
    samples: true
    no_rows: [reparameterisation, reparameterisation_entropy]

figures:
  reparameterisation:
    tables: [reparameterisation, reparameterisation_points]

config:
  description: Both problems solved again in new coordinates, on fixed inputs and on each data set.
  type: object
  properties:
    n:
      description: Rows to choose from a data set.
      type: integer
      minimum: 2
      default: 8
    most_rows:
      description: A larger data set is sampled down to this many rows.
      type: integer
      minimum: 10
      maximum: 5000
      default: 120
