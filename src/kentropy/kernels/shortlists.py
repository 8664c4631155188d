"""Farthest points in a few rounds, so that nearly all distances are computed in blocks on all threads."""

import numpy as np

from kentropy.kernels.base import Space
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.threads import parallel_map, spans

_SHORTLIST = 512
# Distances in float32 that differ by less are ties.
_ROUNDING = 1e-6


def farthest_in_rounds(space: Space, nearest: Floats, count: int) -> tuple[Indices, Floats]:
    """As `Space.farthest_points`, except in the order of ties.

    Each round samples among the rows farthest from the picks, for as long as no other row can be farther.
    """
    nearest, size = nearest.astype(float), max(_SHORTLIST, len(space) // 32)
    picks, radii = np.empty(0, np.intp), np.empty(0)
    parts = [space.take(span) for span in spans(len(space), 2048)]
    while True:
        bound = np.partition(nearest, -size)[-size]
        rows = np.union1d(np.flatnonzero(nearest > bound), np.flatnonzero(nearest == bound)[:size])
        hoped_for = min(count - len(picks), size, max(8, 2 * len(picks)))
        found, reached = space.take(rows).farthest_points(nearest[rows], hoped_for)
        sure = max(1, np.count_nonzero(reached >= bound * (1 - _ROUNDING)))
        latest = rows[found[:sure]]
        picks, radii = np.concatenate([picks, latest]), np.concatenate([radii, reached[:sure]])
        if len(picks) == count:
            return picks, radii
        np.minimum(nearest, _least_distances(space.take(latest), parts), out=nearest)
        nearest[latest] = -1.0


def _least_distances(atoms: Space, parts: list[Space]) -> Floats:
    return np.concatenate(parallel_map(lambda part: atoms.distances(part).min(axis=0), parts))
