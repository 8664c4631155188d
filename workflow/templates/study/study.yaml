topic: my_study

# Each step is a rule that calls run() in tables.py.
steps:
  my_study:
    samples: true
    selections: true
    # Also written as Markdown and LaTeX.
    paper: [my_study]
    # These tables hold none of the data's rows, so `kentropy archive --without-data` may keep them.
    no_rows: [my_study]

# Each figure is a rule that calls draw() in figure.py. Its caption is in the .rst file of its name.
figures:
  my_study: {tables: [my_study]}

# The JSON Schema of this study's section of config.yaml. Its keys are passed to run().
config:
  description: How similar the rows are to their nearest pick.
  type: object
  properties:
    most_rows:
      description: Only this many of a sample's first rows are measured.
      type: integer
      minimum: 1
      default: 1000
