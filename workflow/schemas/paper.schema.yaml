description: Numbers and tables for a paper, and the paper itself. docs/paper.md has examples.
type: object
properties:
  source:
    description: A LaTeX file to build into results/paper/, whenever it or a result changes.
    type: string
    pattern: '(^|/)[A-Za-z0-9][A-Za-z0-9_.-]*\.tex$'
  files:
    description: Other files and folders of yours that it reads, such as a bibliography or a journal's style.
    type: array
    items: {type: string}
    default: []
  names:
    description: What the tables call a method, a data set or a column.
    type: object
    propertyNames: {type: string}
    additionalProperties: {type: string}
    default: {}
  over: &over
    description: The columns that count repeats. Intervals are over the first of them that varies.
    type: array
    items: {type: string}
    default: [draw, seed]
  numbers:
    description: "Macros for results/numbers.tex, as in {worst: {value: 'grid.csv?n=8#divergence', summary: max}}."
    type: object
    propertyNames: {type: string}
    default: {}
    additionalProperties:
      type: [string, object]
      required: [value]
      additionalProperties: false
      properties:
        value: {type: string}
        summary: {enum: [mean, interval, median, min, max, sum, count]}
        over: *over
        digits: &digits {type: integer, minimum: 1, maximum: 15}
        decimals: &decimals {type: integer, minimum: 0, maximum: 15}
        percent: {type: boolean}
  tables:
    description: "Tables for results/paper/, as in {best: {from: grid, rows: [dataset, n], values: [entropy]}}."
    type: object
    propertyNames: {type: string, pattern: '^[A-Za-z0-9][A-Za-z0-9_-]*$'}
    default: {}
    additionalProperties:
      type: object
      required: [from, rows, values]
      additionalProperties: false
      properties:
        from: {type: string}
        where:
          type: object
          propertyNames: {type: string}
          additionalProperties:
            type: [string, number, boolean, "null", array]
            items: {type: [string, number, boolean, "null"]}
            minItems: 1
        rows: {type: array, items: {type: string}, minItems: 1, uniqueItems: true}
        columns: {type: string}
        over: *over
        digits: *digits
        decimals: *decimals
        percent: {type: boolean}
        interval: {type: boolean}
        best: &best {enum: [lowest, highest]}
        values:
          type: array
          minItems: 1
          items:
            type: [string, object]
            required: [column]
            additionalProperties: false
            dependentRequired: {low: [high], high: [low]}
            properties:
              column: {type: string}
              heading: {type: string}
              low: {type: string}
              high: {type: string}
              digits: *digits
              decimals: *decimals
              percent: {type: boolean}
              interval: {type: boolean}
              best: *best
