"""Rows at least a given distance apart, with every other row nearer than that to one of them."""

import numpy as np

from kentropy.kernels.base import Space
from kentropy.progress import track
from kentropy.runtime.arrays import Indices

_BLOCK_ROWS = 512


def thin(space: Space, order: Indices, keep: Indices, distance: float) -> Indices:
    """`keep`, and each row of `order` in turn that is at least `distance` from all those taken before it."""
    picks = [keep]
    with track("Thinning", len(order)) as advance:
        while len(order):
            waiting = len(order)
            order = clear_of(space, order, space.take(picks[-1]), distance)
            block, order = order[:_BLOCK_ROWS], order[_BLOCK_ROWS:]
            if len(block):
                picks.append(block[_first_apart(space.take(block), distance)])
            advance(waiting - len(order))
    return np.concatenate(picks)


def clear_of(space: Space, rows: Indices, others: Space, distance: float) -> Indices:
    """Those of `rows` that are at least `distance` from all the `others`."""
    if not len(rows) or not len(others):
        return rows
    return rows[space.take(rows).nearest(others)[1] >= distance]


def _first_apart(space: Space, distance: float) -> Indices:
    apart, taken = space.distances(space) >= distance, np.ones(len(space), bool)
    for row in range(len(space)):
        if taken[row]:
            taken[row + 1 :] &= apart[row, row + 1 :]
    return np.flatnonzero(taken)
