"""Recomputes the studies' tables. Each module's `CHECKS` maps a table's name to `check(table, evidence)`."""
