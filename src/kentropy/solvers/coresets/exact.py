"""Finds the best support of a coreset, for any kernel, by solving or excluding each.

The weight problem is not convex, so this proves nothing about the weights, and gives no gap.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from kentropy.runtime.arrays import Indices, tally
from kentropy.scoring.distribution import Distribution
from kentropy.solvers.coresets.exact_supports import UNCOVERED, Pairs, SupportTree, costs_of, pairs_of
from kentropy.solvers.problems import TIE_TOLERANCE, CoresetProblem, Solution
from kentropy.solvers.proofs.allowance import Allowance, log_subsets
from kentropy.solvers.proofs.driver import branch_and_bound

# Every pair is held in memory, several times over.
_MOST_ROWS = 3000
# Smaller supports outnumber the full ones once n passes half the rows. They are gone through if that costs
# at most this many times as much, or this much work in all.
_SMALLER_RATIO, _SMALLER_WORK = 10.0, 2e10
# The counted work of starting on the supports of one size.
_TREE_WORK = 5e5
# Nothing can stop a fit on one support, so under a time limit it may cost no more than this.
_LONGEST_TIMED_FIT = 5e8
# Scores this close may differ by rounding alone, however small they are.
_NOISE = 1e-15


def prove(problem: CoresetProblem, search: Callable[[], Solution], allowance: Allowance) -> Solution:
    """The best support with its fitted weights, or the best found when the work or time allowed runs out."""
    if not _within_reach(problem, allowance):
        if 0 < problem.n - len(problem.keep) < len(problem.space) - len(problem.keep):
            allowance.decline(problem, _MOST_ROWS)
        return search()
    seed, smaller = search(), _smaller_problems(problem, allowance)
    if allowance.out_of_time() or (smaller is None and problem.n == len(problem.space)):
        return seed
    assert seed.weights is not None
    pairs = pairs_of(problem)
    tree, rows = SupportTree(problem, pairs), np.ascontiguousarray(seed.rows, np.intp)
    value = tree.fit(rows, seed.weights)
    probe = _supports(problem) * costs_of(problem).fit > allowance.most_work
    outcome = branch_and_bound(problem, tree, value, rows, allowance, probe=probe)
    value, rows, exhaustive = outcome.value, outcome.rows, outcome.exhaustive and smaller is not None
    for part in smaller or []:
        if not exhaustive:
            break
        better, exhaustive = _beat(part, pairs, value, allowance)
        if better is not None and better.weights is not None:
            rows = _filled(problem, better.rows)
            value = tree.fit(rows, tally(np.searchsorted(rows, better.rows), better.weights, len(rows)))
    # If all are infinitely bad, the search still covers what it can.
    best = Solution(rows, tree.weights(rows)) if value < UNCOVERED else seed
    if _score(problem, seed) < (score := _score(problem, best)) - 2 * TIE_TOLERANCE * abs(score) - _NOISE:
        return seed  # Its weights were no KKT point, and the fits went astray from them.
    exhaustive = exhaustive and tree.settled
    # One atom has no weights to choose.
    return replace(best, exhaustive=exhaustive, gap=0.0 if exhaustive and problem.n == 1 else None)


def _score(problem: CoresetProblem, solution: Solution) -> float:
    chosen = Distribution.on(problem.space.take(solution.rows), solution.weights)
    return Distribution.on(problem.space, problem.masses).cross_entropy(chosen, problem.kernel)


def _within_reach(problem: CoresetProblem, allowance: Allowance) -> bool:
    """Whether the supports can be gone through, if bounds exclude nearly all of them."""
    size = len(problem.space)
    if allowance.most_work == math.inf and costs_of(problem).fit > _LONGEST_TIMED_FIT:
        return False
    set_up = size**2 * (problem.space.pair_cost() + 10)
    return size <= _MOST_ROWS and set_up + _least_work(problem) <= allowance.most_work


def _supports(problem: CoresetProblem) -> float:
    return math.exp(min(log_subsets(problem), 500))


def _least_work(problem: CoresetProblem) -> float:
    return _TREE_WORK + costs_of(problem).fit + 2 * _supports(problem) * costs_of(problem).bound_pass


def _smaller_problems(problem: CoresetProblem, allowance: Allowance) -> list[CoresetProblem] | None:
    """Those with fewer free rows, or None if they cost too much.

    A fit can miss a lower minimum on a face of its simplex. Solving the faces as supports of their own
    means that a larger n never gives a worse answer.
    """
    left = min(max(_SMALLER_RATIO * _least_work(problem), _SMALLER_WORK), allowance.most_work)
    parts = []
    for quotas in _smaller_quotas(problem):
        parts.append(replace(problem, n=int(quotas.sum()), quotas=quotas))
        if (left := left - _least_work(parts[-1])) < 0:
            return None
    return parts


def _smaller_quotas(problem: CoresetProblem) -> Iterator[Indices]:
    for fewer in product(*(range(need + 1) for need in problem.open_quotas())):
        if 0 < sum(fewer) < problem.n:
            yield problem.quotas - fewer


def _beat(
    part: CoresetProblem, pairs: Pairs, value: float, allowance: Allowance
) -> tuple[Solution | None, bool]:
    """The best support of `part` if it beats `value` beyond a tie, and whether all were gone through."""
    tree, nobody = SupportTree(part, pairs), np.full(part.n, -1)
    allowance.spent += _TREE_WORK
    outcome = branch_and_bound(part, tree, value - TIE_TOLERANCE * abs(value), nobody, allowance, probe=False)
    better = None if outcome.rows is nobody else Solution(outcome.rows, tree.weights(outcome.rows))
    return better, outcome.exhaustive and tree.settled


def _filled(problem: CoresetProblem, rows: Indices) -> Indices:
    """`rows`, and the first others that meet the quotas."""
    others = np.delete(np.arange(len(problem.space)), rows)
    needs = problem.quotas - np.bincount(problem.groups[rows], minlength=len(problem.quotas))
    added = [others[problem.groups[others] == group][:need] for group, need in enumerate(needs)]
    return np.sort(np.concatenate([rows, *added]))
