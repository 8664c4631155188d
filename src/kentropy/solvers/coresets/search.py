"""Coresets by greedy selection and swaps: the stages in order, and how much work each gets."""

from dataclasses import replace

import numpy as np

from kentropy.runtime.arrays import Indices
from kentropy.runtime.threads import parallel_map, serial_blas
from kentropy.scoring.distribution import Distribution
from kentropy.solvers.coresets.annealing import Plan, anneal
from kentropy.solvers.coresets.covering import breathe
from kentropy.solvers.coresets.polish import is_small, polish
from kentropy.solvers.coresets.regions import Region, regions
from kentropy.solvers.coresets.weights import MANY_ATOMS, fit_atoms
from kentropy.solvers.effort import Effort
from kentropy.solvers.problems import CoresetProblem, Solution

# A swap costs the square of the atoms, so larger coresets are chosen region by region.
_MOST_ATOMS_AT_ONCE = 512
# Nanoseconds of counted work for the typicality of the candidates.
_CANDIDATE_BUDGET = 2e10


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
    if problem.n > _MOST_ATOMS_AT_ONCE:

        def search_region(region: Region) -> Indices:
            return region.rows[_support(region.of(problem), effort).rows]

        chosen = parallel_map(search_region, regions(problem, _MOST_ATOMS_AT_ONCE), "Searching")
        return Solution(np.sort(np.concatenate(chosen)))
    plan = plan_for(problem, effort)
    if problem.space.coarse(problem.kernel.length) is problem.space:
        # This table is exact, so every stage can use it.
        problem = replace(problem, space=plan.quickest(problem.space))
    found = anneal(problem, plan, effort)
    found = breathe(problem, found, effort)
    return polish(problem, found, effort) if is_small(problem) and not effort.fast else found


def plan_for(problem: CoresetProblem, effort: Effort) -> Plan:
    n, rows = problem.n, len(problem.space)
    affordable = max(4 * n, int(_CANDIDATE_BUDGET / (rows * problem.space.pair_cost())))
    candidates = min(max(256, 16 * n) if effort.fast else max(2048, 32 * n), affordable)
    # Symmetry halves the cost of taking every row.
    candidates = rows if rows <= 2 * candidates else candidates
    if effort.fast:
        return Plan(candidates, max(256, 6 * n), rounds=2, sweeps=0, heat=0.0)
    return Plan(candidates, max(256, 8 * n), rounds=6, sweeps=6, heat=0.15)
