"""Columns that serve a purpose of their own, and are not coordinates: weights, scores and groups."""

import numpy as np

from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError
from kentropy.tables.parse import Column
from kentropy.tables.table import Table

BLANK_GROUP = "(blank)"


def numbers(table: Table, name: str) -> Floats:
    """A column that must have a number in every row, such as weights."""
    values = Column(table, table.find(name)).numbers(required=True)
    assert values is not None
    if np.isnan(values).any():
        place = table.place(int(np.isnan(values).argmax()))
        raise InputError(f"column {name!r} needs a number in every row, but {place} has none")
    return values


def weights_in(table: Table, name: str) -> Floats:
    weights = numbers(table, name)
    if weights.min() < 0:
        place = table.place(int(weights.argmin()))
        raise InputError(f"column {name!r} has the negative weight {weights.min():g} in {place}")
    return weights


def group_labels(table: Table, name: str) -> tuple[list[str], Indices]:
    """A column's labels, folded, and each row's place among them. Blanks are a group too."""
    labels, codes = Column(table, table.find(name)).labels()
    return [*labels, BLANK_GROUP], codes % (len(labels) + 1)


def selection_columns(table: Table) -> list[str]:
    """The `row` and `weight` of an earlier output, which describe that selection and not its rows."""
    if table.names[:2] != ["row", "weight"] or len(table.names) == 2:
        return []
    weights = Column(table, "weight").numbers()
    if weights is None or not abs(weights.sum() - 1) < 1e-6:
        return []
    return table.names[: 4 if table.names[2:4] == ["file", "file_row"] else 2]
