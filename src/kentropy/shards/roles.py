"""A piece's sample weights, quality scores and groups."""

from typing import Any, NamedTuple

import numpy as np

from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError
from kentropy.shards.source import Roles
from kentropy.solvers.quotas import number_labels
from kentropy.tables.roles import group_labels, numbers, weights_in
from kentropy.tables.table import Table


class Marks(NamedTuple):
    """For each row. `groups` are places in `names`."""

    weights: Floats
    quality: Floats
    groups: Indices
    names: list[Any]


def marks_of(table: Table, roles: Roles, start: int) -> Marks:
    """`start` is the position of the table's first row in the data set."""
    weights, quality, groups = (
        _part(role, start, len(table), name) for name, role in zip(roles._fields, roles, strict=True)
    )
    names: list[Any]
    if isinstance(groups, str):
        names, codes = group_labels(table, groups)
    else:
        codes, names = (np.zeros(len(table), np.intp), [None]) if groups is None else _numbered(groups)
    return Marks(
        weights_in(table, weights) if isinstance(weights, str) else _floats(weights, len(table), 1.0),
        numbers(table, quality) if isinstance(quality, str) else _floats(quality, len(table), 0.0),
        codes,
        names,
    )


def check_lengths(roles: Roles, rows: int) -> None:
    for name, role in zip(roles._fields, roles, strict=True):
        if isinstance(role, np.ndarray) and len(role) != rows:
            raise InputError(f"{name} must have one entry for each of the {rows} rows, but has {len(role)}")


def _part(role: Any, start: int, count: int, name: str) -> Any:
    if not isinstance(role, np.ndarray):
        return role
    if len(role) < start + count:
        raise InputError(f"{name} must have one entry for each row, but has only {len(role)}")
    return role[start : start + count]


def _numbered(labels: Any) -> tuple[Indices, list[Any]]:
    return number_labels(labels, len(labels), "groups")


def _floats(given: Any, count: int, otherwise: float) -> Floats:
    return np.full(count, otherwise) if given is None else np.asarray(given, float)
