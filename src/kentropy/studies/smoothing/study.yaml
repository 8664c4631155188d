topic: baselines

steps:
  smoothing:
    tables: [smoothing_likelihood, smoothing_overlap, smoothing_entropy, smoothing_fits]
    paper: [smoothing_fits]

figures:
  smoothing:
    tables: [smoothing_likelihood, smoothing_overlap, smoothing_entropy]

config:
  description: The worked example's coreset, smoothed into a Gaussian mixture.
  type: object
  properties:
    bandwidths:
      description: The values of h.
      type: array
      items: {type: number, minimum: 1.0e-9, maximum: 1000000}
      minItems: 1
      default: {from: 0.0001, to: 3, count: 90, spacing: log}
