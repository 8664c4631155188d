"""Sends a coreset problem to the solver that suits it."""

import numpy as np

from kentropy.coresets.search import search
from kentropy.coresets.weights import fit_atoms
from kentropy.problems import CoresetProblem, Solution
from kentropy.requests import Effort
from kentropy.scores import Distribution


def solve(problem: CoresetProblem, method: str, effort: Effort, time_limit: float | None) -> Solution:
    """Rows and weights by `method`. Here `n` may be the number of rows."""
    if problem.n == len(problem.space):
        return Solution(np.arange(problem.n), problem.masses, exhaustive=True, gap=0.0)
    if problem.n == len(problem.keep):
        data = Distribution.on(problem.space, problem.masses)
        fit = fit_atoms(data, problem.space.take(problem.keep), problem.kernel)
        return Solution(problem.keep, fit.weights, exhaustive=True, gap=0.0)
    if method in ("search", "fast"):
        return search(problem, effort)
    from kentropy.coresets.exact import prove

    return prove(problem, lambda: search(problem, effort), automatic=method == "auto", time_limit=time_limit)
