topic: typicality

steps:
  typical_densities:
    tables: [typical_digits, typical_digits_summary, typical_digits_rates, typical_bands]
    paper: [typical_digits_summary]
    samples: true
    no_rows: [typical_digits, typical_digits_summary, typical_digits_rates, typical_bands]

figures:
  typical_densities:
    tables: [typical_digits_summary, typical_digits_rates, typical_bands]

config:
  description: The typical-set test with fitted densities, on digits and on each data set.
  type: object
  properties:
    models:
      description: The densities to fit.
      type: array
      items: {enum: [mixture, flow]}
      minItems: 1
      uniqueItems: true
      default: [mixture, flow]
    seeds:
      description: Random splits of the digits.
      type: integer
      minimum: 1
      default: 3
    most_rows:
      description: A larger data set is sampled down to this many rows.
      type: integer
      minimum: 60
      default: 2000
