"""Coresets by greedy selection and swaps: the stages in order, and how much work each gets."""

from dataclasses import replace

import numpy as np

from kentropy.arrays import Indices, Mask
from kentropy.coresets.annealing import Plan, anneal
from kentropy.coresets.breathing import breathe
from kentropy.coresets.polish import is_small, polish
from kentropy.coresets.weights import fit_atoms
from kentropy.problems import CoresetProblem, Solution
from kentropy.requests import Effort
from kentropy.scores import Distribution
from kentropy.threads import parallel_map, serial_blas

# A swap costs the square of the atoms, so larger coresets are chosen region by region.
_MOST_ATOMS_AT_ONCE = 512
# Nanoseconds of counted work for the typicality of the candidates.
_CANDIDATE_BUDGET = 2e10


@serial_blas()
def search(problem: CoresetProblem, effort: Effort) -> Solution:
    """Rows with weights that satisfy the KKT conditions."""
    regions = _regions(problem, np.arange(len(problem.space)))
    if len(regions) == 1:
        found = _support(problem, effort)
    else:
        parts = parallel_map(lambda region: region[1][_support(region[0], effort).rows], regions, "Searching")
        found = Solution(np.sort(np.concatenate(parts)))
    data = Distribution.on(problem.space, problem.masses)
    return Solution(
        found.rows, fit_atoms(data, problem.space.take(found.rows), problem.kernel, found.weights).weights
    )


def _support(problem: CoresetProblem, effort: Effort) -> Solution:
    if problem.n == len(problem.keep):
        return Solution(problem.keep)
    found = anneal(problem, _plan(problem, effort), effort)
    found = breathe(problem, found, effort)
    return polish(problem, found, effort) if is_small(problem) and not effort.fast else found


def _plan(problem: CoresetProblem, effort: Effort) -> Plan:
    n, rows = problem.n, len(problem.space)
    affordable = max(4 * n, int(_CANDIDATE_BUDGET / (rows * problem.space.pair_cost())))
    if effort.fast:
        return Plan(min(max(256, 16 * n), affordable), max(256, 6 * n), rounds=2, sweeps=0, heat=0.0)
    candidates = min(max(2048, 32 * n), affordable)
    # Symmetry halves the cost of taking every row.
    candidates = rows if rows <= 2 * candidates else candidates
    return Plan(candidates, max(256, 8 * n), rounds=6, sweeps=6, heat=0.15)


def _regions(problem: CoresetProblem, rows: Indices) -> list[tuple[CoresetProblem, Indices]]:
    """Independent problems with their rows, by halving the mass along the line between two far rows."""
    if problem.n <= _MOST_ATOMS_AT_ONCE:
        return [(problem, rows)]
    space = problem.space
    ends = space.take(space.farthest_points(np.full(len(space), np.inf), 3)[0][1:])
    reach = np.concatenate([space.take(span).distances(ends) for span in space.row_spans(64)])
    order = np.argsort(np.subtract(*np.nan_to_num(reach).T), kind="stable")
    middle = np.searchsorted(np.cumsum(problem.masses[order]), 0.5)
    first = np.zeros(len(space), bool)
    first[order[: np.clip(middle, problem.n // 2, len(space) - problem.n // 2)]] = True
    quotas = _share_of_quotas(problem, first)
    halves = (first, quotas), (~first, problem.quotas - quotas)
    return [
        region
        for side, due in halves
        if due.any()
        for region in _regions(_part(problem, side, due), rows[side])
    ]


def _share_of_quotas(problem: CoresetProblem, side: Mask) -> Indices:
    """Each group's quota on one side: in proportion to its mass there, within what both sides allow."""
    kept = np.isin(np.arange(len(side)), problem.keep)

    def by_group(values: np.ndarray) -> np.ndarray:
        return np.bincount(problem.groups, values, len(problem.quotas))

    wanted = problem.quotas * by_group(problem.masses * side) / np.maximum(by_group(problem.masses), 1e-300)
    least = np.maximum(by_group(kept & side), problem.quotas - by_group(~side))
    most = np.minimum(by_group(side), problem.quotas - by_group(kept & ~side))
    return np.rint(wanted).clip(least, most).astype(np.intp)


def _part(problem: CoresetProblem, side: Mask, quotas: Indices) -> CoresetProblem:
    rows = np.flatnonzero(side)
    masses = problem.masses[rows] + 1e-300
    return replace(
        problem,
        space=problem.space.take(rows),
        n=int(quotas.sum()),
        keep=np.flatnonzero(np.isin(rows, problem.keep)),
        groups=problem.groups[rows],
        quotas=quotas,
        masses=masses / masses.sum(),
    )
