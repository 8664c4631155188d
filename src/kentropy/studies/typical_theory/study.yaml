topic: typicality

steps:
  typical_theory:
    tables: [typical_coin, typical_coin_sets, typical_survey, typical_shell, typical_meanings, typical_meanings_points]
    paper: [typical_meanings]

figures:
  typical_theory:
    tables: [typical_coin, typical_coin_sets, typical_survey, typical_shell]
  typical_meanings:
    tables: [typical_meanings, typical_meanings_points]
    call: "meanings_figure:draw"
