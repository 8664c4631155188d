"""Sends a coreset problem to the solver that suits it."""

from functools import partial

import numpy as np

from kentropy.coresets.search import search
from kentropy.coresets.weights import fit_atoms
from kentropy.kernels.typical import line_positions
from kentropy.problems import CoresetProblem, Solution
from kentropy.proofs.allowance import Allowance
from kentropy.requests import Effort
from kentropy.scores import Distribution


def solve(problem: CoresetProblem, method: str, effort: Effort, time_limit: float | None) -> Solution:
    """Rows and weights by `method`. Here `n` may be the number of rows."""
    on_line = line_positions(problem.space, problem.kernel) is not None
    if problem.n == len(problem.space) and (on_line or problem.n == 1):
        # D_K is 0 at the data itself, and only on the line is it known never to be less.
        return Solution(np.arange(problem.n), problem.masses, exhaustive=True, gap=0.0)
    if method in ("search", "fast"):
        return _search(problem, effort)
    from kentropy.coresets.exact import prove

    return prove(problem, partial(_search, problem, effort), Allowance(method == "auto", time_limit))


def _search(problem: CoresetProblem, effort: Effort) -> Solution:
    if problem.n == len(problem.space):
        return Solution(np.arange(problem.n), problem.masses)
    if problem.n == len(problem.keep):
        data = Distribution.on(problem.space, problem.masses)
        return Solution(
            problem.keep, fit_atoms(data, problem.space.take(problem.keep), problem.kernel).weights
        )
    return search(problem, effort)
