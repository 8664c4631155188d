"""How many rows each group gets."""

import heapq
from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np

from kentropy.runtime.arrays import Floats, Indices, tally
from kentropy.runtime.errors import InputError


def read_groups(groups: Any, quotas: Any, rows: int) -> tuple[Indices, list[Any]]:
    """Each row's group number, in order of first appearance, and the groups' names. Missing is one group."""
    if groups is None:
        if quotas is not None:
            raise InputError("quotas needs groups: a label for each row")
        return np.zeros(rows, np.intp), [None]
    return number_labels(groups, rows, "groups")


def number_labels(labels: Any, rows: int, what: str) -> tuple[Indices, list[Any]]:
    """Each row's place among the distinct labels, and those, in order of first appearance. NaN is None."""
    given = np.asarray(labels, dtype=object)
    if given.shape != (rows,):
        raise InputError(
            f"{what} must hold one label for each of the {rows} rows, but has shape {given.shape}"
        )
    numbers: dict[Any, int] = {}
    names = (None if isinstance(name, float | np.floating) and np.isnan(name) else name for name in given)
    return np.fromiter((numbers.setdefault(name, len(numbers)) for name in names), np.intp), list(numbers)


def apportion(
    n: int, labels: Indices, names: list[Any], quotas: Any, kept: Indices, masses: Floats | None
) -> Indices:
    """Counts that sum to `n`, none below a group's kept rows or above its size."""
    if len(names) == 1 and quotas is None:
        return np.array([n])
    sizes, least = np.bincount(labels), np.bincount(labels[kept], minlength=len(names))
    return share_out(
        n, names, quotas, least, sizes, tally(labels, labels >= 0 if masses is None else masses, len(names))
    )


def share_out(
    n: int, names: list[Any], quotas: Any, least: Indices, sizes: Indices, masses: Floats
) -> Indices:
    """The same from each group's kept rows, size and mass."""
    if isinstance(quotas, Mapping):
        return _stated(n, names, quotas, least, sizes)
    if not (quotas is None or (isinstance(quotas, str) and quotas in ("proportional", "equal"))):
        raise InputError(
            f'quotas must be "proportional", "equal" or a mapping from group to count, not {quotas!r}'
        )
    shares = np.ones(len(names)) if quotas == "equal" else masses
    owed = n * shares / shares.sum()
    # Each place goes to the group that is owed most: the largest-remainder rule, where no bound binds.
    counts = least.copy()
    queue = [(round(counts[g] - owed[g], 9), g) for g in range(len(names)) if counts[g] < sizes[g]]
    heapq.heapify(queue)
    for _ in range(n - least.sum()):
        _, group = heapq.heappop(queue)
        counts[group] += 1
        if counts[group] < sizes[group]:
            heapq.heappush(queue, (round(counts[group] - owed[group], 9), group))
    return counts


def _stated(n: int, names: list[Any], quotas: Mapping[Any, Any], least: Indices, sizes: Indices) -> Indices:
    if unknown := [name for name in quotas if name not in names]:
        raise InputError(f"quotas names the group {unknown[0]!r}, which no row has")
    counts = [quotas.get(name, 0) for name in names]
    for name, count, low, high in zip(names, counts, least, sizes, strict=True):
        if not (isinstance(count, Integral) and low <= count <= high):
            raise InputError(
                f"the quota for group {name!r} is {count!r}, but must be a whole number from its "
                f"{low} kept rows to its {high} rows"
            )
    if sum(counts) != n:
        raise InputError(f"quotas sum to {sum(counts)}, but n is {n}")
    return np.array(counts, np.intp)
