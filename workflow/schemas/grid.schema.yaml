description: Every method is run on every data set at every ℓ, N and seed.
type: object
properties:
  methods:
    description: >-
      Selection methods, each a name as for the command, or {label, use, options}. An option that is a list
      gives a method for each value.
    type: array
    items: {type: [string, object]}
    minItems: 1
    default: [diverse, coreset, random]
  scales:
    description: The values of ℓ.
    type: array
    items: {type: number, exclusiveMinimum: 0}
    minItems: 1
    default: [0.03125, 0.125, 0.5, 2, 8, 32]
  scale_unit:
    description: Whether ℓ is a multiple of each data set's default scale, or in the data's own units.
    enum: [relative, absolute]
    default: relative
  sizes:
    description: The values of N.
    type: array
    items: {type: integer, minimum: 1}
    minItems: 1
    default: [4, 8, 16, 32]
  seeds:
    description: One repeat of each cell for each seed of the solvers. A data set's draws repeat the sample.
    type: array
    items: {type: integer, minimum: 0}
    minItems: 1
    default: [0]
  figure:
    description: >-
      The two axes of the grid's figures. Each is n, grid_scale, draw, or the column of any list in a data set
      or a method, such as size, dimension or kernel.
    type: object
    properties:
      along: {description: What each line runs along., type: string, default: "n"}
      blocks: {description: What the blocks that lie side by side differ in., type: string, default: grid_scale}
  batch_seconds:
    description: Estimated solving time of one job. It never changes a result.
    type: number
    exclusiveMinimum: 0
    default: 30
