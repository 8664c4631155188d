"""Typical distances, and the scale for comparing scores. They depend on the data, not on N or a seed."""

from itertools import combinations_with_replacement

import numpy as np

from kentropy.kernels.base import Kernel, Space
from kentropy.kernels.euclidean import Laplace
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.threads import parallel_map, spans

# One point can outscore a cluster only if the cluster's entropy exceeds 3 nats, and so has this many rows.
_SMALLEST_STAR = 20
_PROBES = 512


def with_comparison_scale(kernel: Kernel, space: Space, masses: Floats | None = None) -> Kernel:
    """The kernel itself if it has a scale, else with the comparison scale of `space`."""
    return kernel if kernel.scale is not None else kernel.with_scale(comparison_scale(space, masses))


def comparison_scale(space: Space, masses: Floats | None = None) -> float:
    """Half the median distance between distinct rows, raised until no cluster is outscored by its centre.

    Rows without mass are left out.
    """
    space = distinct_rows(space, masses)
    scale = median_distance(space) / 2
    while (spacing := _widest_star(space.coarse(scale), scale)) > 2 * scale:
        scale = spacing / 2
    return scale


def distinct_rows(space: Space, masses: Floats | None) -> Space:
    """One of each set of copies that has mass."""
    if masses is not None and not masses.all():
        space = space.take(np.flatnonzero(masses))
    rows = np.flatnonzero(space.first_copies() == np.arange(len(space)))
    # Even with no copies this is a new space, so that float32 data made from it is freed with it.
    return space.take(rows if len(rows) < len(space) else slice(None))


def median_distance(space: Space) -> float:
    usable = sampled_distances(space)
    # NumPy's own median asks for several ranks at once, and that partition is not vectorised.
    usable.partition(middle := len(usable) // 2)
    return float(usable[middle] / 2 + usable[: len(usable) - middle].max() / 2)


def sampled_distances(space: Space) -> Floats:
    """The positive, finite distances of all pairs up to 1,024 rows, else of a fixed sample; 2 if none is."""
    if len(space) <= 1024:
        parts = [space.take(span) for span in spans(len(space), 256)]
        pairs = list(combinations_with_replacement(parts, 2))
    else:
        order = np.random.default_rng(0).choice(len(space), min(len(space), 4096), replace=False)
        pairs = [(space.take(order[span]),) * 2 for span in spans(len(order), 64)]

    def once_each(one: Space, other: Space) -> Floats:
        block = one.distances(other)
        return block[np.tri(len(block), k=-1, dtype=bool)] if one is other else block.ravel()

    distances = np.concatenate([once_each(*pair) for pair in pairs])
    usable = distances[(distances > 0) & (distances < np.inf)]
    return usable if len(usable) else np.array([2.0])


def _at_most(rows: Indices, count: int) -> Indices:
    return rows if len(rows) <= count else np.random.default_rng(0).choice(rows, count, replace=False)


def _widest_star(space: Space, scale: float) -> float:
    """The spacing of the widest cluster that a single row outscores at `scale` or above, or 0.

    The rows of such a cluster are over two scales from all others, and share their nearest neighbours.
    """
    landmarks = _at_most(np.arange(len(space)), 64)
    isolated = np.flatnonzero(space.nearest(space.take(landmarks))[1] > 2 * scale)
    if len(isolated) < _SMALLEST_STAR // 2:
        return 0.0
    hubs, arms = nearest_others(space, _at_most(isolated, _PROBES))
    votes = np.bincount(hubs[(arms > 2 * scale) & (arms < np.inf)], minlength=1)
    widest = 0.0
    for hub in np.argsort(-votes, kind="stable")[: min(16, np.count_nonzero(votes))]:
        reach = space.take(np.array([hub])).distances(space)[0]
        for radius in np.quantile(arms[(hubs == hub) & (arms < np.inf)], [0.5, 1.0]) * [1.05, 1.2]:
            widest = max(widest, _star_spacing(space, reach, radius, scale))
    return widest


def nearest_others(space: Space, rows: Indices) -> tuple[Indices, Floats]:
    """For each of `rows`, the nearest other row and its distance."""
    probes = space.take(rows)

    def look(span: slice) -> tuple[Indices, Floats]:
        block = probes.distances(space.take(span))
        inside = np.flatnonzero((span.start <= rows) & (rows < span.stop))
        block[inside, rows[inside] - span.start] = np.inf
        which = block.argmin(axis=1)
        return span.start + which, block[np.arange(len(rows)), which]

    which, distances = (
        np.array(part) for part in zip(*parallel_map(look, space.row_spans(len(rows))), strict=True)
    )
    best = distances.argmin(axis=0), np.arange(len(rows))
    return which[best], distances[best]


def _star_spacing(space: Space, reach: Floats, radius: float, scale: float) -> float:
    """The spacing of the rows within `radius` of a hub, if D_K from them to the hub is negative; else 0."""
    members = np.flatnonzero((reach <= radius) & (reach > 0))
    if len(members) < _SMALLEST_STAR:
        return 0.0
    sample = _at_most(members, 256)
    star = space.take(sample)
    between, arms = star.distances(star).astype(float), reach[sample].astype(float)
    np.fill_diagonal(between, np.inf)
    # A few stray rows do not justify blurring all the others by much.
    widest = radius / 2 if len(members) >= len(space) / 100 else 3 * scale
    for trial in np.geomspace(scale, widest, 8):
        others = Laplace(trial).similarities(between.copy()).sum(axis=1) / (len(sample) - 1)
        entropy = -np.log(others + (1 - others) / len(members)).mean()
        if 1 + arms.mean() / trial - np.exp(-arms / trial).mean() < entropy:
            return min(median_distance(star), 2 * radius)
    return 0.0
