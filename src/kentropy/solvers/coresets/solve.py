"""Sends a coreset problem to the solver that suits it."""

from dataclasses import replace
from functools import partial

import numpy as np

from kentropy.scoring.distribution import Distribution
from kentropy.scoring.typicality import line_positions
from kentropy.solvers.coresets.line.chain import Chain, chain_of
from kentropy.solvers.coresets.line.start import even_rows, path_rows
from kentropy.solvers.coresets.polish import is_small, polish
from kentropy.solvers.coresets.search import search
from kentropy.solvers.coresets.weights import fit_atoms
from kentropy.solvers.effort import Effort
from kentropy.solvers.problems import CoresetProblem, Solution
from kentropy.solvers.proofs.allowance import Allowance

# Up to this many rows, a proof on the line is over sooner than the search for its start would be.
_UNSEEDED_ROWS = 64


def solve(problem: CoresetProblem, method: str, effort: Effort, time_limit: float | None) -> Solution:
    """Rows and weights by `method`. Here `n` may be the number of rows."""
    takes_all = problem.n == len(problem.space)
    if takes_all and (problem.n == 1 or line_positions(problem.space, problem.kernel) is not None):
        # D_K is 0 at the data itself, and only on the line is it known never to be less.
        return Solution(np.arange(problem.n), problem.masses, exhaustive=True, gap=0.0)
    allowance, chain = Allowance(method == "auto", time_limit), chain_of(problem)
    if method in ("search", "fast"):
        return _search(problem, chain, effort)
    from kentropy.solvers.coresets.exact import prove
    from kentropy.solvers.coresets.line.proof import MOST_POINTS, is_worth_trying, prove_on_line

    searched = partial(_search, problem, chain, effort)
    if chain is None:
        return prove(problem, searched, allowance)
    if not is_worth_trying(chain, allowance):
        allowance.decline(problem, MOST_POINTS)
        return searched()
    rows = even_rows(chain) if len(problem.space) <= _UNSEEDED_ROWS else path_rows(chain, effort)
    return prove_on_line(problem, chain, Solution(np.sort(rows)), searched, allowance)


def _search(problem: CoresetProblem, chain: Chain | None, effort: Effort) -> Solution:
    if problem.n == len(problem.space):
        return Solution(np.arange(problem.n), problem.masses)
    if problem.n == len(problem.keep):
        return _fitted(problem, Solution(problem.keep, exhaustive=True))
    if chain is None:
        return search(problem, effort)
    found = _fitted(problem, Solution(np.union1d(path_rows(chain, effort), problem.keep)))
    if effort.fast or not is_small(problem):
        return found
    return _fitted(problem, polish(problem, found, effort))


def _fitted(problem: CoresetProblem, start: Solution) -> Solution:
    data, atoms = Distribution.on(problem.space, problem.masses), problem.space.take(start.rows)
    fit = fit_atoms(data, atoms, problem.kernel, start.weights)
    return replace(start, weights=fit.weights, exhaustive=start.exhaustive and fit.settled)
