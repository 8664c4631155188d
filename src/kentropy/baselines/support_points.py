"""Support points (Mak and Joseph, 2018) among the rows: equal weights, and a low energy distance."""

import numpy as np

from kentropy.baselines.herding import check_size, herd_rows
from kentropy.kernels.base import Space
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.threads import parallel_map
from kentropy.scoring.scales import sampled_distances

_PASSES = 30
# A row's mean distance is taken to at most this many rows.
_MEAN_ROWS = 1 << 13


def support_rows(space: Space, masses: Floats, n: int, rng: np.random.Generator) -> Indices:
    """The energy distance is the squared MMD of the similarity −d, so herding lowers it."""
    check_size("support points", n)
    unrelated = 2 * sampled_distances(space).max()

    def distances(rows: Space, columns: Space) -> Floats:
        return np.nan_to_num(rows.distances(columns), copy=False, posinf=unrelated)

    sources = space
    if len(space) > _MEAN_ROWS:
        sources = space.take(rng.choice(len(space), _MEAN_ROWS, p=masses))
        masses = np.full(_MEAN_ROWS, 1 / _MEAN_ROWS)

    def mean_distances(span: slice) -> Floats:
        return np.einsum("ij,j->i", distances(space.take(span), sources), masses)

    means = np.concatenate(parallel_map(mean_distances, space.row_spans(len(sources))))
    return herd_rows(lambda row: -distances(space.take(slice(row, row + 1)), space)[0], -means, n, _PASSES)
