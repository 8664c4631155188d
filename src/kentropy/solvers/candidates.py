"""Turns the arguments that `diverse` and `coreset` share into a problem on distinct rows, and back."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from kentropy.kernels.base import Space
from kentropy.runtime.arrays import Floats, Indices, Mask
from kentropy.runtime.errors import InputError
from kentropy.runtime.validation import check_rows
from kentropy.solvers.quotas import apportion, read_groups


@dataclass(frozen=True)
class Candidates:
    """The rows that a solver may choose from: one of each set of copies, unless more are needed.

    Attributes:
        rows: their positions in X, in order.
        stand_ins: for each row of X, the candidate that is a copy of it, if it has mass.
        n, keep, groups, quotas: as in `Problem`.
        even_copies: where copies must make up the number, an even choice of them for a search to start from.
    """

    rows: Indices
    stand_ins: Indices
    n: int
    keep: Indices
    groups: Indices
    quotas: Indices
    even_copies: Indices

    def of(self, space: Space) -> Space:
        return space if len(self.rows) == len(space) else space.take(self.rows)


def find_candidates(
    space: Space,
    n: Any,
    keep: Any,
    groups: Any,
    quotas: str | Mapping[Any, int] | None,
    *,
    masses: Floats | None = None,
    quality: Floats | None = None,
    merge: bool = True,
    last_resorts: Indices | None = None,
) -> Candidates:
    """Validate a request. Among copies, the kept ones stand for the rest, else the first of highest quality.

    With `masses` the request is for a coreset: rows without mass are left out, and n shrinks if the distinct
    rows are too few. Otherwise exactly n rows are due: if need be every distinct row is kept, and the solver
    chooses which copies make up the number. `last_resorts`, which are copies of one row, are left out of any
    group that has enough others.
    Without `merge`, copies count as different rows.
    """
    total = len(space)
    n, kept = count_of(n, total), read_keep(keep, total)
    if len(kept) > n:
        raise InputError(f"keep has {len(kept)} rows, more than n = {n}: kept rows count toward n")
    labels, names = read_groups(groups, quotas, total)
    counts = apportion(n, labels, names, quotas, kept, masses)

    copies = space.first_copies() if merge else np.arange(total)
    if len(names) > 1:
        _, firsts, classes = np.unique(copies * len(names) + labels, return_index=True, return_inverse=True)
        copies = firsts[classes]
    leaders = np.arange(total)
    chosen = copies == leaders
    preference = quality if masses is None or masses.all() else np.sign(masses)
    if not chosen.all():
        if preference is not None:
            order = np.argsort(-preference, kind="stable")
            classes, best = np.unique(copies[order], return_index=True)
            leaders[classes] = order[best]
        leaders[copies[kept]] = kept
        leaders = leaders[copies]
        chosen = leaders == np.arange(total)
    if masses is not None:
        chosen &= masses > 0
    chosen[kept] = True
    if last_resorts is not None and len(last_resorts):
        spare = np.bincount(labels[chosen], minlength=len(counts)) > counts
        chosen[np.setdiff1d(last_resorts[spare[labels[last_resorts]]], kept)] = False

    distinct, even = np.bincount(labels[chosen], minlength=len(counts)), np.zeros(total, bool)
    if masses is not None:
        counts = np.minimum(counts, distinct)
        if not counts.any():
            raise InputError("the groups that have a quota have no sample weight")
    elif (short := distinct < counts).any():
        kept = np.union1d(kept, np.flatnonzero(chosen & short[labels]))
        spare, even = _spare_copies(copies, chosen, labels, counts - distinct, quality)
        chosen |= spare
    rows = np.flatnonzero(chosen)
    position = np.maximum(np.cumsum(chosen) - 1, 0)
    n = int(counts.sum())
    return Candidates(rows, position[leaders], n, position[kept], labels[rows], counts, position[even])


def count_of(n: Any, total: int, what: str = "rows") -> int:
    """How many to choose: `n`, or that share of the `total` to the nearest whole number, and at least one."""
    if isinstance(n, float | np.floating) and 0 < n < 1:
        return max(1, round(float(n) * total))
    if isinstance(n, bool) or not isinstance(n, Integral) or not 1 <= int(n) <= total:
        raise InputError(
            f"n must be a share below 1, or a whole number from 1 to the {total} {what}, not {n!r}"
        )
    return int(n)


def read_keep(keep: Any, total: int) -> Indices:
    rows, repeats = np.unique(check_rows([] if keep is None else keep, total, "keep"), return_counts=True)
    if (repeats > 1).any():
        raise InputError(f"keep lists row {rows[repeats.argmax()]} more than once")
    return rows


def _spare_copies(
    copies: Indices, chosen: Mask, labels: Indices, shortfalls: Indices, quality: Floats | None
) -> tuple[Mask, Mask]:
    """Every copy that its group could use, and just enough of them: all second copies before any third."""
    rest = np.flatnonzero(~chosen)
    rest = rest[np.lexsort((np.zeros(len(rest)) if quality is None else -quality[rest], copies[rest]))]
    turn = np.arange(len(rest)) - np.searchsorted(copies[rest], copies[rest])
    usable, even = np.zeros((2, len(copies)), bool)
    usable[rest] = turn < shortfalls[labels[rest]]
    queue = rest[np.lexsort((rest, turn))]
    for group in np.flatnonzero(shortfalls > 0):
        even[queue[labels[queue] == group][: shortfalls[group]]] = True
    return usable, even
