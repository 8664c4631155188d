topic: worked_example

steps:
  worked_example:
    tables: [worked_example, worked_example_points, worked_example_path]
    paper: [worked_example]

figures:
  worked_example:
    tables: [worked_example_points]
  worked_example_path:
    tables: [worked_example_path, worked_example_points]
    call: "path_figure:draw"

config:
  description: The essay's twenty points, with both selections proved optimal.
  type: object
  properties:
    n:
      description: Points to choose.
      type: integer
      minimum: 1
      maximum: 20
      default: 4
    scales:
      description: The values of ℓ in the table.
      type: array
      items: {type: number, exclusiveMinimum: 0}
      minItems: 1
      default: [0.15, 0.3, 1.5]
    figure_scale:
      description: The ℓ of the three-row figure.
      type: number
      exclusiveMinimum: 0
      default: 0.3
    path_scales:
      description: The values of ℓ in the figure of support and weights.
      type: array
      items: {type: number, exclusiveMinimum: 0}
      minItems: 1
      default: {from: 0.03, to: 30, count: 25, spacing: log}
