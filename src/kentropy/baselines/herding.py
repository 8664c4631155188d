"""Kernel herding: rows chosen one at a time to lower the MMD, refined, and given MMD-optimal weights."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import nnls

from kentropy.kernels.base import Kernel, Space
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError

_REFINEMENTS = 3
# Fitting the weights takes time in proportion to the cube of this.
_MOST_ROWS = 8192
# The mean similarity of a row is taken over at most this many pairs in all, or this many rows.
_MEAN_PAIRS = 1 << 33
_MEAN_ROWS = 1 << 13


def herd(
    space: Space, masses: Floats, n: int, kernel: Kernel, rng: np.random.Generator
) -> tuple[Indices, Floats]:
    """`n` of the distinct rows of `space`, and their weights."""
    check_size("herding", n)
    coarse = space.coarse(kernel.length)
    means = _mean_similarities(coarse, masses, kernel, rng)

    def column(row: int) -> Floats:
        return kernel.similarities(coarse.take(slice(row, row + 1)).distances(coarse))[0]

    rows = herd_rows(column, means, n, _REFINEMENTS)
    atoms = space.take(rows)
    return rows, mmd_weights(kernel.block(atoms, atoms), atoms.sums(space, masses, kernel))


def check_size(method: str, n: int) -> None:
    if n > _MOST_ROWS:
        raise InputError(f"{method} chooses {n:,} rows here, and the limit is {_MOST_ROWS:,}: choose fewer")


def herd_rows(column: Callable[[int], Floats], means: Floats, n: int, passes: int) -> Indices:
    """Greedy on the MMD with equal weights, then passes that give each place its best row.

    `column` gives one row's similarity to every row, and `means` is each row's mean similarity to the data.
    """
    rows = np.empty(n, dtype=np.intp)
    crowding, taken = np.zeros(len(means)), np.zeros(len(means))
    for place in range(n):
        rows[place] = np.argmin(crowding - (place + 1) * means + taken)
        crowding += column(rows[place])
        taken[rows[place]] = np.inf
    costs = crowding - n * means
    for _ in range(passes):
        before = rows.copy()
        for place, row in enumerate(before.tolist()):
            similarities = column(row)
            costs -= similarities
            taken[row] = 0.0
            rows[place] = np.argmin(costs + taken)
            costs += similarities if rows[place] == row else column(rows[place])
            taken[rows[place]] = np.inf
        if np.array_equal(before, rows):
            break
    return rows


def mmd_weights(similarities: Floats, means: Floats) -> Floats:
    """The w on the simplex that minimises wᵀKw − 2·meansᵀw.

    On the simplex that is wᵀGw plus a constant, with G = K − means·1ᵀ − 1·meansᵀ + 2, which is positive
    semidefinite. The non-negative minimiser of wᵀGw − 2·Σw is then a multiple of the answer.
    """
    values, vectors = np.linalg.eigh(similarities - means - means[:, None] + 2.0)
    roots = np.sqrt(np.maximum(values, 1e-13 * values[-1]))
    weights = nnls((vectors * roots).T, vectors.sum(axis=0) / roots, maxiter=30 * len(means))[0]
    return weights / weights.sum()


def _mean_similarities(space: Space, masses: Floats, kernel: Kernel, rng: np.random.Generator) -> Floats:
    sources = max(_MEAN_ROWS, _MEAN_PAIRS // len(space))
    if sources >= len(space):
        return space.self_sums(masses, kernel)
    drawn = rng.choice(len(space), sources, p=masses)
    return space.sums(space.take(drawn), np.full(sources, 1 / sources), kernel)
