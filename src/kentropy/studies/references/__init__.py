"""Identities and reference values, measured on fixed inputs for the table of claims."""
