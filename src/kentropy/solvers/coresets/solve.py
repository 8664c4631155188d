"""Sends a coreset problem to the solver that suits it."""

from dataclasses import replace
from functools import partial

import numpy as np

from kentropy.runtime.arrays import Indices, tally
from kentropy.scoring.typicality import line_positions
from kentropy.solvers.coresets import tuning
from kentropy.solvers.coresets.balance import is_wide
from kentropy.solvers.coresets.drawing import drawn, needs_of
from kentropy.solvers.coresets.line.chain import Chain, chain_of
from kentropy.solvers.coresets.line.start import even_rows, path_rows
from kentropy.solvers.coresets.polish import is_small, polish
from kentropy.solvers.coresets.regions import by_regions
from kentropy.solvers.coresets.search import fitted, search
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
    if problem.n > tuning.MOST_FITTED_AT_ONCE or not is_worth_trying(chain, allowance):
        allowance.decline(problem, MOST_POINTS)
        return searched()
    rows = even_rows(chain) if len(problem.space) <= _UNSEEDED_ROWS else path_rows(chain, effort)
    with effort.while_time_lasts():
        return prove_on_line(problem, chain, Solution(np.sort(rows)), searched, allowance)
    return _with_cell_masses(problem, rows)


def _search(problem: CoresetProblem, chain: Chain | None, effort: Effort) -> Solution:
    if problem.n == len(problem.space):
        return Solution(np.arange(problem.n), problem.masses)
    if problem.n > tuning.MOST_FITTED_AT_ONCE:
        most = tuning.MOST_BALANCED_AT_ONCE if is_wide(problem) else tuning.MOST_FITTED_AT_ONCE
        if problem.n > most:
            return by_regions(problem, effort, _search_region, most, needs_of(problem, effort))
    elif problem.n == len(problem.keep):
        return fitted(problem, replace(drawn(problem, effort), exhaustive=True), effort, warm=False)
    if chain is None:
        return search(problem, effort)
    rows = path_rows(chain, effort.share(tuning.SEARCH_TIME_SHARE))
    found = fitted(problem, _with_cell_masses(problem, rows), effort, warm=False)
    if effort.fast or not is_small(problem):
        return found
    return fitted(problem, polish(problem, found, effort), effort)


def _search_region(problem: CoresetProblem, effort: Effort) -> Solution:
    return _search(problem, chain_of(problem), effort)


def _with_cell_masses(problem: CoresetProblem, rows: Indices) -> Solution:
    """Those rows of a line and the kept ones, each with the mass that is nearest to it."""
    rows, positions = np.union1d(rows, problem.keep), problem.space.line()
    assert positions is not None
    order = np.argsort(positions[rows])
    halves = positions[rows[order]] / 2
    cells = order[np.searchsorted(halves[:-1] + halves[1:], positions)]
    return Solution(rows, tally(cells, problem.masses, len(rows)))
