# The active-learning study on LitBank's entity files, copied to a folder `litbank`.
# See docs/studies/labelling.md.

active_learning:
  corpus: [litbank]
  seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
  test: 20
  start: 4
  batch: 4
  rounds: 4
  members: 5
