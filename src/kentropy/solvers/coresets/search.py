"""Coresets by greedy selection and swaps: the stages in order, and how much work each gets."""

from dataclasses import replace

from kentropy.runtime.threads import serial_blas
from kentropy.scoring.distribution import Distribution
from kentropy.solvers.coresets import tuning
from kentropy.solvers.coresets.annealing import Plan, anneal
from kentropy.solvers.coresets.balance import is_wide
from kentropy.solvers.coresets.covering import cover_outliers
from kentropy.solvers.coresets.drawing import drawn, needs_of
from kentropy.solvers.coresets.joining import join
from kentropy.solvers.coresets.polish import is_small, polish
from kentropy.solvers.coresets.regions import by_regions
from kentropy.solvers.coresets.weights import MANY_ATOMS, fit_atoms
from kentropy.solvers.effort import Effort
from kentropy.solvers.problems import CoresetProblem, Solution


def search(problem: CoresetProblem, effort: Effort) -> Solution:
    """Rows with weights that satisfy the KKT conditions, unless they are many and the scale is wide."""
    if problem.n <= tuning.MOST_ATOMS_AT_ONCE:
        return fitted(problem, find_support(problem, effort), effort)
    if not is_wide(problem):
        return fitted(problem, find_support(problem, effort.share(tuning.SEARCH_TIME_SHARE)), effort)
    needs = needs_of(problem, effort)
    if effort.fast:
        return join(problem, drawn(problem, effort, needs), needs, effort)
    rough = replace(effort.share(tuning.WIDE_TIME_SHARE), fast=True)
    with serial_blas(scipy=False):
        start = by_regions(problem, rough, _support, tuning.WIDE_REGION_ATOMS, needs)
    return join(problem, start, needs, effort)


def fitted(problem: CoresetProblem, start: Solution, effort: Effort, warm: bool = True) -> Solution:
    """The rows of `start`, with weights that satisfy the KKT conditions, or the best that time allows.

    The fit begins at the masses of the atoms' cells or, if `warm` and they are better, at the given weights.
    """
    with effort.while_time_lasts():
        data, atoms = Distribution.on(problem.space, problem.masses), problem.space.take(start.rows)
        fit = fit_atoms(data, atoms, problem.kernel, start.weights if warm else None, effort)
        return replace(start, weights=fit.weights, exhaustive=start.exhaustive and fit.settled)
    return replace(start, exhaustive=False)


def find_support(problem: CoresetProblem, effort: Effort) -> Solution:
    """Rows, with rough weights."""
    # Covering outlying rows fits up to a third more atoms.
    with serial_blas(scipy=4 * problem.n > 3 * MANY_ATOMS):
        if problem.n <= tuning.MOST_ATOMS_AT_ONCE:
            return _support(problem, effort)
        return by_regions(problem, effort, _support, tuning.MOST_ATOMS_AT_ONCE, needs_of(problem, effort))


def _support(problem: CoresetProblem, effort: Effort) -> Solution:
    if problem.n in (len(problem.keep), len(problem.space)):
        return drawn(problem, effort)
    plan, found = plan_for(problem, effort), None
    with effort.while_time_lasts():
        if problem.space.coarse(problem.kernel.length) is problem.space:
            # This table is exact, so every stage can use it.
            problem = replace(problem, space=plan.quickest(problem.space))
        found = anneal(problem, plan, effort)
        found = cover_outliers(problem, found, effort)
        if is_small(problem) and not effort.fast:
            found = polish(problem, found, effort)
    return found or drawn(problem, effort)


def plan_for(problem: CoresetProblem, effort: Effort) -> Plan:
    n, rows = problem.n, len(problem.space)
    work = min(tuning.CANDIDATE_WORK, tuning.CANDIDATE_WORK_A_SECOND * effort.seconds_left())
    affordable = max(4 * n, int(work / (rows * problem.space.pair_cost())))
    chosen = tuning.FAST if effort.fast else tuning.SEARCH
    candidates = min(max(chosen.candidates, chosen.candidates_per_atom * n), affordable)
    # Symmetry halves the cost of taking every row.
    candidates = rows if rows <= 2 * candidates else candidates
    pool = max(tuning.LEAST_POOL, chosen.pool_per_atom * n)
    return Plan(candidates, pool, chosen.rounds, chosen.sweeps, chosen.heat)
