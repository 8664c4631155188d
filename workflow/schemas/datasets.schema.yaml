description: >-
  What to select from. Each entry has a name and one of generator, bundled, file and files. A list for size,
  dimension, components, freedom, kernel or one of the options gives a sample for each value.
type: array
minItems: 1
default:
  - {name: essay, generator: worked_example}
  - {name: mixture_1d, generator: mixture, size: 200, dimension: 1, draws: 5}
  - {name: mixture_2d, generator: mixture, size: 400, dimension: 2, draws: 5}
  - {name: heavy_tails_10d, generator: heavy_tails, size: 400, dimension: 10, draws: 5}
  - {name: wine, bundled: wine}
  - {name: digits, bundled: digits, size: 800, draws: 5}
  - {name: texts, generator: texts, size: 300, draws: 5}
  - {name: molecules, bundled: nci, size: 300, draws: 5, optional: true}
items:
  type: object
  required: [name]
  properties:
    name:
      description: Names its files and table rows. Letters, digits, _ and -, starting with a letter or digit.
      type: string
      pattern: '^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$'
    generator:
      description: A generated sample. Your own generator is FILE.py:FUNCTION.
      type: string
      if: {pattern: '.:\w+$'}
      else: {enum: [worked_example, gaussian, uniform, mixture, heavy_tails, texts]}
    options:
      description: Keyword arguments of your own generator.
      type: object
    bundled:
      description: Data that comes with scikit-learn, or with RDKit for nci.
      enum: [digits, wine, iris, breast_cancer, diabetes, china, flower, nci]
    optional:
      description: Leave nci out where RDKit is not installed, and do not fail the run (false).
      type: boolean
    file:
      description: Any file that the selection commands read, relative to the working folder.
      type: string
      minLength: 1
    files:
      description: Shards that are read in pieces, by a job for each few. A folder, a pattern such as data/*.npy, or a list.
      type: [string, array]
      minLength: 1
      items: {type: string, minLength: 1}
      minItems: 1
    size:
      description: Rows to generate (500), or to draw at random from the source (all of them).
      type: integer
      minimum: 1
      maximum: 10000000
    dimension:
      description: Columns to generate (2).
      type: integer
      minimum: 1
      maximum: 10000
    components:
      description: Clusters in a mixture (4).
      type: integer
      minimum: 1
      maximum: 10000
    freedom:
      description: Degrees of freedom of heavy_tails (3).
      type: number
      minimum: 0.5
    draws:
      description: Fresh samples of the one population, or random subsets of the source's rows (1).
      type: integer
      minimum: 1
      maximum: 10000
    held_out:
      description: The most rows to set aside for testing (as many as size if generated, a quarter if bundled or with draws, else none).
      type: integer
      minimum: 0
      maximum: 10000000
    seed:
      description: Seed of the generator or of the random draw (0).
      type: integer
      minimum: 0
    kernel:
      description: As for --kernel (laplace, or what suits the file).
      type: string
    columns:
      description: The file's columns to measure (all that suit).
      type: array
      items: {type: [string, integer]}
      minItems: 1
    scales:
      description: Replaces grid.scales for this data set.
      type: array
      items: {type: number, exclusiveMinimum: 0}
      minItems: 1
    scale_unit:
      description: Replaces grid.scale_unit for this data set.
      enum: [relative, absolute]
    sizes:
      description: Replaces grid.sizes for this data set.
      type: array
      items: {type: integer, minimum: 1}
      minItems: 1
