topic: committee

steps:
  active_learning:
    tables: [active_learning, active_learning_curves, active_learning_runs, active_learning_corpus]
    paper: [active_learning]
    no_rows: [active_learning, active_learning_curves, active_learning_runs]
    files: ["config:active_learning.corpus"]
    minutes: 120

figures:
  active_learning:
    tables: [active_learning_curves, active_learning_corpus]

config:
  description: Learning curves for four ways to choose the documents to label.
  type: object
  properties:
    corpus:
      description: Labelled CoNLL-style files, or folders of them. With none, a 15-label corpus is generated.
      type: array
      items: {type: string, minLength: 1}
      default: []
    label_column:
      description: The corpus's column of labels, counting from 1. By default, the first that holds entity tags.
      type: [integer, "null"]
      minimum: 1
      default: null
    generated_documents:
      description: The size of the generated corpus.
      type: integer
      minimum: 3
      default: 240
    seeds:
      description: Each seed has its own test set, first documents and committees.
      type: array
      items: {type: integer, minimum: 0}
      minItems: 2
      uniqueItems: true
      default: [0, 1, 2, 3, 4]
    test:
      description: Documents held out to measure F1.
      type: integer
      minimum: 1
      default: 80
    start:
      description: Random documents labelled before the first round.
      type: integer
      minimum: 1
      default: 6
    batch:
      description: Documents labelled in each round.
      type: integer
      minimum: 1
      default: 8
    rounds:
      description: Batches to label.
      type: integer
      minimum: 1
      default: 4
    members:
      description: The size of the committee.
      type: integer
      minimum: 2
      default: 4
