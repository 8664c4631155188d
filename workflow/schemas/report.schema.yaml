description: The head of results/report.html.
type: object
properties:
  title:
    description: The title of the report and of an archive (the data sets' names).
    type: string
    minLength: 1
