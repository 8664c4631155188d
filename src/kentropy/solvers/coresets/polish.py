"""The last stage of the search on small problems: swaps judged by C_K itself, with the weights refitted."""

import numpy as np

from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.jit import jit
from kentropy.solvers.coresets import tuning
from kentropy.solvers.coresets.dense import DenseProblem, dense_problem, fit_in_loop
from kentropy.solvers.coresets.streaming import UNRELATED
from kentropy.solvers.effort import Effort
from kentropy.solvers.problems import TIE_TOLERANCE, CoresetProblem, Solution


def _trial_cost(problem: CoresetProblem) -> float:
    return 1500 + len(problem.space) * (25 + problem.n + 0.15 * problem.n**2) + 1.5 * problem.n**3


def is_small(problem: CoresetProblem) -> bool:
    """Whether the budget covers a fair number of trials for each atom."""
    return len(problem.space) <= 1000 and 40 * problem.n * _trial_cost(problem) <= tuning.POLISH_WORK


def polish(problem: CoresetProblem, start: Solution, effort: Effort) -> Solution:
    """Descend from `start`, then from copies of the best support with a few atoms moved at random."""
    assert start.weights is not None
    exponents = np.nan_to_num(
        problem.kernel.exponents(problem.space.distances(problem.space)), posinf=UNRELATED
    )
    dense, random = dense_problem(exponents, problem.masses), np.random.default_rng(effort.seed)
    order = np.argsort(np.isin(start.rows, problem.keep), kind="stable")
    rows, weights, movable = start.rows[order], start.weights[order], problem.n - len(problem.keep)
    neighbours = np.argsort(exponents, axis=1, kind="stable")
    best, trials = (np.inf, rows, weights), int(tuning.POLISH_WORK / _trial_cost(problem))
    for _ in range(tuning.POLISH_RESTARTS):
        value, trials = _descend(dense, neighbours, problem.groups, movable, rows, weights, trials)
        if value < best[0] - TIE_TOLERANCE * abs(value):
            best = value, rows, weights
        if trials <= 0 or effort.out_of_time():
            break
        rows, weights = best[1].copy(), np.full(problem.n, 1 / problem.n)
        for slot in random.permutation(movable)[: random.integers(2, 5)]:
            others = np.setdiff1d(np.flatnonzero(problem.groups == problem.groups[rows[slot]]), rows)
            rows[slot] = random.choice(others) if len(others) else rows[slot]
    order = np.argsort(best[1])
    return Solution(best[1][order], best[2][order])


@jit
def _descend(
    dense: DenseProblem,
    neighbours: Indices,
    groups: Indices,
    movable: int,
    rows: Indices,
    weights: Floats,
    trials: int,
) -> tuple[float, int]:
    """Take improving swaps, nearest replacements first, until none is left or the trials run out."""
    value, trial_weights = fit_in_loop(dense, rows, weights, tuning.POLISH_TOLERANCE)[0], weights.copy()
    rank = 1
    while rank < len(neighbours) and trials > 0:
        improved = False
        for slot in range(movable):
            old = rows[slot]
            new = neighbours[old, rank]
            allowed = groups[new] == groups[old]
            for other in range(len(rows)):
                allowed &= rows[other] != new
                trial_weights[other] = weights[other]
            if allowed:
                rows[slot], trials = new, trials - 1
                trial, settled = fit_in_loop(dense, rows, trial_weights, tuning.POLISH_TOLERANCE)
                if settled and trial < value - TIE_TOLERANCE * abs(value):
                    value, improved = trial, True
                    for other in range(len(rows)):
                        weights[other] = trial_weights[other]
                else:
                    rows[slot] = old
        rank = 1 if improved else rank + 1
    return value, trials
