"""Sends a coreset problem to the solver that suits it."""

from dataclasses import replace

import numpy as np

from kentropy.coresets.line.chain import Chain, chain_of
from kentropy.coresets.line.incumbent import solution_on
from kentropy.coresets.line.start import path_rows
from kentropy.coresets.polish import is_small, polish
from kentropy.coresets.search import search
from kentropy.coresets.weights import fit_atoms
from kentropy.kernels.typical import line_positions
from kentropy.problems import CoresetProblem, Solution
from kentropy.proofs.allowance import Allowance
from kentropy.requests import Effort
from kentropy.scores import Distribution


def solve(problem: CoresetProblem, method: str, effort: Effort, time_limit: float | None) -> Solution:
    """Rows and weights by `method`. Here `n` may be the number of rows."""
    if problem.n == len(problem.space) and (
        problem.n == 1 or line_positions(problem.space, problem.kernel) is not None
    ):
        # D_K is 0 at the data itself, and only on the line is it known never to be less.
        return Solution(np.arange(problem.n), problem.masses, exhaustive=True, gap=0.0)
    chain = chain_of(problem)
    if method in ("search", "fast"):
        return _search(problem, chain, effort)
    from kentropy.coresets.exact import prove
    from kentropy.coresets.line.proof import prove_on_line

    allowance = Allowance(method == "auto", time_limit)
    if chain is None:
        return prove(problem, lambda: _search(problem, None, effort), allowance)
    return prove_on_line(problem, chain, _search(problem, chain, effort), allowance)


def _search(problem: CoresetProblem, chain: Chain | None, effort: Effort) -> Solution:
    if problem.n == len(problem.space):
        return Solution(np.arange(problem.n), problem.masses)
    if problem.n == len(problem.keep):
        return _fitted(problem, Solution(problem.keep))
    if chain is None:
        return search(problem, effort)
    found = _fitted(problem, Solution(np.union1d(path_rows(chain, effort), problem.keep)))
    return (
        _fitted(problem, polish(problem, found, effort)) if is_small(problem) and not effort.fast else found
    )


def _fitted(problem: CoresetProblem, start: Solution) -> Solution:
    data, atoms = Distribution.on(problem.space, problem.masses), problem.space.take(start.rows)
    return Solution(start.rows, fit_atoms(data, atoms, problem.kernel, start.weights).weights)
