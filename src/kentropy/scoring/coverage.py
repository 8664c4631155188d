"""How far the worst covered row is from its nearest atom, without most of the distances."""

import numpy as np

from kentropy.kernels.base import Space

_FIRST_ATOMS, _SUSPECTS = 128, 64


def coverage_radius(rows: Space, atoms: Space) -> float:
    """Exact. A row leaves once some atom is nearer to it than the radius is already known to be."""
    order, bounds = np.random.default_rng(0).permutation(len(atoms)), np.full(len(rows), np.inf)
    radius, seen = 0.0, 0
    while len(bounds):
        batch = order[seen : 2 * seen + _FIRST_ATOMS]
        bounds, seen = np.minimum(bounds, rows.nearest(atoms.take(batch))[1]), seen + len(batch)
        if seen == len(atoms):
            return max(radius, float(bounds.max()))
        suspects = np.argpartition(-bounds, min(_SUSPECTS, len(bounds) - 1))[:_SUSPECTS]
        radius = max(radius, float(rows.take(suspects).nearest(atoms)[1].max()))
        left = np.flatnonzero(bounds > radius)
        rows, bounds = rows.take(left), bounds[left]
    return radius
