"""The public entry to coresets."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from kentropy.arrays import tally
from kentropy.coresets.solve import solve
from kentropy.coresets.weights import check_atom_count, fit_atoms
from kentropy.inputs import resolve
from kentropy.kernels.base import KernelLike
from kentropy.problems import CoresetProblem
from kentropy.requests import find_candidates, read_effort
from kentropy.scales import with_comparison_scale
from kentropy.selection import Selection
from kentropy.tables.marked import replaceable_rows
from kentropy.validation import check_weights


def coreset(
    X: Any,
    n: int,
    *,
    kernel: KernelLike = None,
    method: str = "auto",
    keep: Any = None,
    seed: int = 0,
    time_limit: float | None = None,
    groups: Any = None,
    quotas: str | Mapping[Any, int] | None = None,
    sample_weight: Any = None,
) -> Selection:
    """At most `n` rows, with weights q on the simplex, that minimise D_K(p, q) from the data p.

    Fewer come back when there are fewer distinct rows, or when a row that is neither kept nor owed to a
    group gets no weight. The arguments are those of `diverse`, and:

    Args:
        kernel: Laplace by default. Without a scale it gets the data's comparison scale.
        sample_weight: the mass of each row in p. A row with none is chosen only if it is kept.
    """
    effort = read_effort(method, seed, time_limit)
    X, kernel = resolve(X, kernel)
    everything = kernel.space(X)
    masses = check_weights(sample_weight, len(everything), "sample_weight")
    found = find_candidates(
        everything, n, keep, groups, quotas, masses=masses, replaceable=replaceable_rows(X)
    )
    if found.n < len(found.rows):
        check_atom_count(found.n)
    kernel = with_comparison_scale(kernel, everything, masses)
    merged = tally(found.stand_ins, masses, len(found.rows))
    problem = CoresetProblem(
        found.of(everything), kernel, found.n, found.keep, found.groups, found.quotas, merged
    )
    solution = solve(problem, method, effort, time_limit)
    assert solution.weights is not None
    shown = (solution.weights > 0) | np.isin(solution.rows, found.keep) | (groups is not None)
    rows, weights = found.rows[solution.rows[shown]], solution.weights[shown]
    return Selection(
        everything,
        kernel,
        rows,
        weights / weights.sum(),
        masses=masses,
        exhaustive=solution.exhaustive,
        gap=solution.gap,
    )


def fit_weights(X: Any, indices: Any, *, kernel: KernelLike = None, sample_weight: Any = None) -> Selection:
    """The given rows of X, with weights that satisfy the KKT conditions for D_K. Some may be zero."""
    given = Selection.of(X, indices, kernel=kernel, sample_weight=sample_weight)
    return given.reweighted(fit_atoms(given.data, given.atoms, given.kernel).weights)
