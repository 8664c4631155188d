topic: checks

steps:
  convergence:
    tables: [convergence, convergence_rates]
    paper: [convergence_rates]

figures:
  convergence:
    tables: [convergence, convergence_rates]
