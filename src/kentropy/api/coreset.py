"""The public entry to coresets."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from kentropy.api.files import also_from_files
from kentropy.api.purposes import setting_for
from kentropy.api.selection import Selection
from kentropy.api.units import Units, UnitSelection
from kentropy.kernels.base import KernelLike
from kentropy.runtime.ahead import compiling_ahead
from kentropy.runtime.arrays import tally
from kentropy.runtime.errors import InputError
from kentropy.solvers.candidates import count_of, find_candidates
from kentropy.solvers.coresets.equal_weights import search_equal
from kentropy.solvers.coresets.prototypes import find_medoids, search_prototypes, suits
from kentropy.solvers.coresets.shares import solve_with_shares
from kentropy.solvers.coresets.solve import solve
from kentropy.solvers.coresets.weights import fit_atoms
from kentropy.solvers.effort import read_effort
from kentropy.solvers.problems import CoresetProblem, Solution


@compiling_ahead("coreset")
@also_from_files
def coreset(
    X: Any,
    n: int | float,
    *,
    kernel: KernelLike = None,
    method: str = "auto",
    keep: Any = None,
    seed: int = 0,
    time_limit: float | None = None,
    groups: Any = None,
    quotas: str | Mapping[Any, int] | None = None,
    sample_weight: Any = None,
    purpose: str = "summary",
    equal_weights: bool = False,
    units: Any = None,
) -> Selection:
    """Pick at most `n` weighted rows that stand for X: those whose weights q minimise D_K(p, q).

    Fewer come back when there are fewer distinct rows, or when a row that is neither kept nor owed to a
    group gets no weight.

    Up to 512 weights satisfy the KKT conditions for D_K. So do up to 2,048, except at a wide scale such as a
    summary's: there they come close to the least MMD, which D_K then resembles. Above 2,048 rows, or 10,000
    at a wide scale, the data is cut into regions. Each keeps its mass, and has a coreset of its own.
    When a `time_limit` runs out, the rows and weights are valid but promise none of this.

    The arguments are those of `diverse`, and:

    Args:
        kernel: by default `Summary` for a summary of an array or frame. One without a scale gets the scale
            that suits the purpose, and one with a scale is used as given.
        groups: each group also gets its share of the weight, unless the kernel's scale is your own or the
            method is "exact".
        sample_weight: the mass of each row in p. A row with none is chosen only if it is kept.
        purpose: "summary" for rows that stand in for the data, or "prototypes" for rows to label or show.
        equal_weights: choose exactly `n` rows, copies included, and give each the weight 1 / n. There is no
            exact method for this.
        units: a unit's weight is shared among its rows. With `equal_weights` all chosen rows weigh the same.
    """
    effort = read_effort(method, seed, time_limit)
    if equal_weights and method == "exact":
        raise InputError("equal weights have no exact method: use auto, search or fast")
    setting = setting_for(X, kernel, sample_weight, purpose, dates=units is None)
    blocks = None if units is None else Units(units, setting.space, setting.masses)
    if blocks is not None:
        n = count_of(n, len(blocks.names), "units")
        keep, groups = blocks.holding(keep), blocks.groups(groups)
        # Where rows weigh the same, a large unit counts for more already, and must not be favoured too.
        totals = blocks.mean(setting.masses) if equal_weights else blocks.total(setting.masses)
        setting = setting.on(blocks.space(), totals / totals.sum(), purpose)
    _, kernel, everything, masses, is_default = setting
    n = count_of(n, len(everything))
    found = find_candidates(everything, n, keep, groups, quotas, masses=masses, merge=not equal_weights)
    merged = tally(found.stand_ins, masses, len(found.rows))
    problem = CoresetProblem(
        found.of(everything), kernel, found.n, found.keep, found.groups, found.quotas, merged
    )
    is_medoid_task = purpose == "prototypes" and is_default and suits(problem)
    if equal_weights:
        if found.n < n:
            raise InputError(f"equal weights need {n} rows, but only {found.n} have a sample weight")
        rows = find_medoids(problem, effort).rows if is_medoid_task else search_equal(problem, effort)
        solution = Solution(rows, np.ones(n))
    elif found.n == len(found.rows):
        solution = solve(problem, method, effort, time_limit)
    else:
        solver = partial(solve, method=method, effort=effort, time_limit=time_limit)
        if is_medoid_task and method != "exact":
            solver = partial(search_prototypes, effort=effort)
        holds_shares = is_default and method != "exact" and np.count_nonzero(found.quotas) > 1
        solution = solve_with_shares(problem, solver) if holds_shares else solver(problem)

    assert solution.weights is not None
    shown = (solution.weights > 0) | np.isin(solution.rows, found.keep) | (groups is not None)
    rows, weights = found.rows[solution.rows[shown]], solution.weights[shown]
    chosen = Selection(
        everything,
        kernel,
        rows,
        None if equal_weights else weights / weights.sum(),
        masses=masses,
        exhaustive=solution.exhaustive,
        gap=solution.gap,
        has_default_scale=is_default,
    )
    return chosen if blocks is None else UnitSelection(blocks, chosen, weighted=not equal_weights)


def fit_weights(X: Any, indices: Any, *, kernel: KernelLike = None, sample_weight: Any = None) -> Selection:
    """The given rows of X, with weights that satisfy the KKT conditions for D_K. Some may be zero.

    The default kernel and scale are those of a summary.
    """
    X, kernel, *_ = setting_for(X, kernel, sample_weight)
    given = Selection.of(X, indices, kernel=kernel, sample_weight=sample_weight)
    return given.reweighted(fit_atoms(given.data, given.atoms, given.kernel).weights)
