"""How k-medoids and the smoothed coreset begin: a part of a large sample, and rows spread over it."""

from collections.abc import Callable

import numpy as np

from kentropy.runtime.arrays import Floats, Indices

_TRIALS = 4


def random_part(masses: Floats, size: int, rng: np.random.Generator) -> tuple[Indices, Floats]:
    """Rows drawn by mass, so that each counts for its mass over its chance of being drawn."""
    rows = rng.choice(len(masses), size, replace=False, p=masses)
    return rows, masses[rows] / -np.expm1(-size * masses[rows])


def spread_rows(
    costs: Callable[[Indices], Floats], masses: Floats, n: int, ceiling: float, rng: np.random.Generator
) -> Indices:
    """Greedy k-means++ seeding. `costs` gives a block from some rows to all, with none above `ceiling`."""
    rows, nearest = np.empty(n, dtype=np.intp), np.full(len(masses), ceiling)
    for place in range(n):
        chances = masses * nearest + 1e-300
        chances[rows[:place]] = 0.0
        cumulative = chances.cumsum()
        trials = cumulative.searchsorted(rng.random(_TRIALS) * cumulative[-1], side="right")
        options = np.minimum(costs(trials), nearest)
        winner = np.argmin(options @ masses)
        rows[place], nearest = trials[winner], options[winner]
    return rows
