"""Coresets by greedy selection and swaps: the stages in order, and how much work each gets."""

from dataclasses import replace

import numpy as np

from kentropy.runtime.arrays import Indices
from kentropy.runtime.threads import parallel_map, serial_blas
from kentropy.scoring.distribution import Distribution
from kentropy.solvers.coresets import tuning
from kentropy.solvers.coresets.annealing import Plan, anneal
from kentropy.solvers.coresets.covering import cover_outliers
from kentropy.solvers.coresets.polish import is_small, polish
from kentropy.solvers.coresets.regions import Region, regions
from kentropy.solvers.coresets.weights import MANY_ATOMS, fit_atoms
from kentropy.solvers.effort import Effort
from kentropy.solvers.problems import CoresetProblem, Solution


def search(problem: CoresetProblem, effort: Effort) -> Solution:
    """Rows with weights that satisfy the KKT conditions."""
    found = find_support(problem, effort)
    data = Distribution.on(problem.space, problem.masses)
    return Solution(
        found.rows, fit_atoms(data, problem.space.take(found.rows), problem.kernel, found.weights).weights
    )


def find_support(problem: CoresetProblem, effort: Effort) -> Solution:
    """Rows, with rough weights or none."""
    # Covering outlying rows fits up to a third more atoms.
    with serial_blas(scipy=4 * problem.n > 3 * MANY_ATOMS):
        return _support(problem, effort)


def _support(problem: CoresetProblem, effort: Effort) -> Solution:
    if problem.n == len(problem.keep):
        return Solution(problem.keep)
    if problem.n > tuning.MOST_ATOMS_AT_ONCE:

        def search_region(region: Region) -> Indices:
            return region.rows[_support(region.of(problem), effort).rows]

        chosen = parallel_map(search_region, regions(problem, tuning.MOST_ATOMS_AT_ONCE), "Searching")
        return Solution(np.sort(np.concatenate(chosen)))
    plan = plan_for(problem, effort)
    if problem.space.coarse(problem.kernel.length) is problem.space:
        # This table is exact, so every stage can use it.
        problem = replace(problem, space=plan.quickest(problem.space))
    found = anneal(problem, plan, effort)
    found = cover_outliers(problem, found, effort)
    return polish(problem, found, effort) if is_small(problem) and not effort.fast else found


def plan_for(problem: CoresetProblem, effort: Effort) -> Plan:
    n, rows = problem.n, len(problem.space)
    affordable = max(4 * n, int(tuning.CANDIDATE_WORK / (rows * problem.space.pair_cost())))
    chosen = tuning.FAST if effort.fast else tuning.SEARCH
    candidates = min(max(chosen.candidates, chosen.candidates_per_atom * n), affordable)
    # Symmetry halves the cost of taking every row.
    candidates = rows if rows <= 2 * candidates else candidates
    pool = max(tuning.LEAST_POOL, chosen.pool_per_atom * n)
    return Plan(candidates, pool, chosen.rounds, chosen.sweeps, chosen.heat)
