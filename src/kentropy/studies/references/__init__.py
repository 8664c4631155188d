"""Identities and reference values, measured on fixed inputs for the table of claims."""

from collections.abc import Iterator

# Each quantity's name, and its value.
Measurements = Iterator[tuple[str, float]]
