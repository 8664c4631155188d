"""Finds the best support of a coreset by solving or excluding each, or bounds how far off one is."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from kentropy.arrays import Floats, Indices
from kentropy.coresets.exact_supports import UNCOVERED, SupportTree, costs_of
from kentropy.kernels.typical import line_positions
from kentropy.problems import CoresetProblem, Solution
from kentropy.proofs.allowance import Allowance, log_subsets
from kentropy.proofs.driver import branch_and_bound
from kentropy.proofs.ties import ROUNDING
from kentropy.scores import Distribution

# Every pair is held in memory, several times over.
_MOST_ROWS = 3000
# Up to this much work, going through the supports is quicker than searching for a seed.
_UNSEEDED_WORK = 1e8
_GAP_WORK = 3e8


def prove(
    problem: CoresetProblem, search: Callable[[], Solution], *, automatic: bool, time_limit: float | None
) -> Solution:
    """The best support with its fitted weights, or the best found when the work or time allowed runs out."""
    allowance, size = Allowance(automatic, time_limit), len(problem.space)
    supports, costs = math.exp(min(log_subsets(problem), 500)), costs_of(problem)
    set_up = size**2 * (problem.space.pair_cost() + 10)
    least_work, most_work = set_up + 2 * supports * costs.bound_pass, set_up + supports * costs.fit
    if size > _MOST_ROWS or least_work > allowance.most_work:
        allowance.decline(problem, _MOST_ROWS)
        return search() if automatic else _with_gap(problem, search())
    seed = search() if most_work > _UNSEEDED_WORK or time_limit is not None else None
    if seed is not None and allowance.out_of_time():
        return _with_gap(problem, seed)
    distances = problem.space.distances(problem.space)
    tree = SupportTree(problem, distances)
    rows = _greedy_medoids(problem, distances) if seed is None else np.ascontiguousarray(seed.rows, np.intp)
    value = tree.fit(rows, None if seed is None else seed.weights)
    outcome = branch_and_bound(problem, tree, value, rows, allowance, probe=most_work > allowance.most_work)
    if outcome.value < UNCOVERED:
        best = Solution(outcome.rows, tree.weights(outcome.rows))
    else:
        best = seed or search()  # All are infinitely bad, and the search still covers what it can.
    return replace(best, exhaustive=True, gap=0.0) if outcome.exhaustive else _with_gap(problem, best)


def _greedy_medoids(problem: CoresetProblem, distances: Floats) -> Indices:
    """A start that costs microseconds and is good enough for the bounds to exclude most supports."""
    rows, needs, distances = problem.keep.tolist(), problem.open_quotas(), np.minimum(distances, 1e300)
    while len(rows) < problem.n:
        nearest = distances[rows].min(axis=0, initial=np.inf)
        costs = (np.minimum(distances, nearest) * problem.masses).sum(axis=1)
        costs[rows] = costs[needs[problem.groups] == 0] = np.inf
        rows.append(int(costs.argmin()))
        needs[problem.groups[rows[-1]]] -= 1
    return np.sort(rows)


def _with_gap(problem: CoresetProblem, solution: Solution) -> Solution:
    data = Distribution.on(problem.space, problem.masses)
    value = data.cross_entropy(
        Distribution.on(problem.space.take(solution.rows), solution.weights), problem.kernel
    )
    return replace(
        solution, gap=max(value - _least_cross_entropy(problem, data), 0.0) + ROUNDING * abs(value)
    )


def _least_cross_entropy(problem: CoresetProblem, data: Distribution) -> float:
    """A bound on C_K for any n atoms and any weights. See docs/exact.md."""
    if line_positions(problem.space, problem.kernel) is not None:
        return data.entropy(problem.kernel)
    if len(problem.space) ** 2 * problem.space.pair_cost() > _GAP_WORK:
        return 1.0 - problem.n
    logs = np.sort(data.log_typicality(problem.space, problem.kernel))[-problem.n :]
    return float(1 - logs[-1] - np.exp(logs).sum())
