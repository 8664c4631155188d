"""What the mathematics says, against what the pipeline measured.

Each study's `claims.py` has a function `claims()` that yields `Claim`s. They only name cells of tables, so
the workflow learns from them which tables to make. `verdicts` reads those cells.
"""
