"""Lists of objects that are not rows of numbers."""

from collections.abc import Hashable, Iterable, Mapping, Set
from typing import Any

import numpy as np

from kentropy.runtime.arrays import Indices
from kentropy.runtime.errors import InputError


def as_list(objects: Any, name: str, what: str) -> list[Any]:
    """The items of a list, array, series or one-column frame, which should be `what`."""
    if hasattr(objects, "columns"):
        if len(objects.columns) != 1:
            raise InputError(f"{name} has {len(objects.columns)} columns; pass the one that holds the {what}")
        objects = objects[objects.columns[0]]
    if isinstance(objects, str | bytes | Mapping | Set) or not isinstance(objects, Iterable):
        raise InputError(f"{name} must be a list of {what}, not a single {type(objects).__name__}")
    items = list(objects)
    if not items:
        raise InputError(f"{name} holds no {what}")
    return items


def first_equal(keys: Iterable[Hashable]) -> Indices:
    """For each key, the position of the first one equal to it."""
    first: dict[Hashable, int] = {}
    return np.array([first.setdefault(key, position) for position, key in enumerate(keys)], dtype=np.intp)


def abridged(items: list[str], limit: int = 10) -> str:
    """The first few items for a message, and how many more there are."""
    rest = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return ", ".join(items[:limit]) + rest
