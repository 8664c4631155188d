description: A study's study.yaml. docs/own-code.md explains each key.
type: object
additionalProperties: false
$defs:
  name: {type: string, pattern: '^[A-Za-z][A-Za-z0-9_]*$'}
  names: {type: array, items: {$ref: '#/$defs/name'}}
  texts: {type: array, items: {type: string}}
  call: {type: string, pattern: '^\w+:\w+$'}
  count: {type: integer, minimum: 1}
properties:
  topic: {type: string}
  config: {type: object, required: [type, properties]}
  steps:
    type: object
    propertyNames: {$ref: '#/$defs/name'}
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        tables: {$ref: '#/$defs/names'}
        paper: {$ref: '#/$defs/names'}
        no_rows: {$ref: '#/$defs/names'}
        reads: {$ref: '#/$defs/names'}
        call: {$ref: '#/$defs/call'}
        samples: {type: boolean}
        selections: {type: boolean}
        each_dataset: {enum: [false, true, family]}
        files: {$ref: '#/$defs/texts'}
        functions: {$ref: '#/$defs/texts'}
        methods: {type: array, items: {type: [string, object]}}
        threads: {$ref: '#/$defs/count'}
        memory_mb: {$ref: '#/$defs/count'}
        minutes: {$ref: '#/$defs/count'}
  figures:
    type: object
    propertyNames: {$ref: '#/$defs/name'}
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        tables: {$ref: '#/$defs/names'}
        parameters: {type: string, pattern: '^config:'}
        call: {$ref: '#/$defs/call'}
