"""Rows at least a given distance apart, with every other row nearer than that to one of them."""

import numpy as np

from kentropy.kernels.base import Space
from kentropy.progress import track
from kentropy.runtime.arrays import Indices
from kentropy.solvers.diversity import tuning
from kentropy.solvers.diversity.sampling import distances_from

_BLOCK_ROWS = 512
# A float32 distance this close to the least one, relatively, is measured again.
_DOUBT = 0.01


def thin(space: Space, order: Indices, keep: Indices, distance: float) -> Indices:
    """`keep`, and each row of `order` in turn that is at least `distance` from all those taken before it."""
    picks = [keep]
    is_long = len(order) ** 2 / 2 * space.pair_cost() > tuning.BRIEF_WORK
    quick = space.coarse(distance / 16) if is_long else space
    with track("Thinning", len(order)) as advance:
        while len(order):
            waiting = len(order)
            if len(latest := picks[-1]):
                nearest = distances_from(quick, order, quick.take(latest))
                if quick is not space and (unsure := np.abs(nearest / distance - 1) < _DOUBT).any():
                    nearest[unsure] = distances_from(space, order[unsure], space.take(latest))
                order = order[nearest >= distance]
            block, order = order[:_BLOCK_ROWS], order[_BLOCK_ROWS:]
            if len(block):
                picks.append(block[_first_apart(space.take(block), distance)])
            advance(waiting - len(order))
    return np.concatenate(picks)


def clear_of(space: Space, rows: Indices, others: Space, distance: float) -> Indices:
    """Those of `rows` that are at least `distance` from all the `others`."""
    return rows[distances_from(space, rows, others) >= distance]


def _first_apart(space: Space, distance: float) -> Indices:
    near, taken = np.triu(space.distances(space) < distance, 1), np.ones(len(space), bool)
    for row in np.flatnonzero(near.any(axis=1)):
        if taken[row]:
            taken &= ~near[row]
    return np.flatnonzero(taken)
