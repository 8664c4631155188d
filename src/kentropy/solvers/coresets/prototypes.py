"""The search for prototypes, at whose narrow scale D_K is close to the k-medoids cost.

A pass tries only the rows that are central in their cell, and a few that are far from every medoid.
"""

import numpy as np

from kentropy.runtime.arrays import Indices, tally
from kentropy.runtime.threads import serial_blas
from kentropy.solvers.coresets import tuning
from kentropy.solvers.coresets.annealing import sample_rows
from kentropy.solvers.coresets.drawing import drawn, needs_of
from kentropy.solvers.coresets.regions import by_regions
from kentropy.solvers.coresets.search import fitted
from kentropy.solvers.effort import Effort
from kentropy.solvers.medoids import Swaps, rows_seen
from kentropy.solvers.pools import lowest_in_cells
from kentropy.solvers.problems import CoresetProblem, Solution


def suits(problem: CoresetProblem) -> bool:
    """On fewer rows the general solvers are quick and may find a proof."""
    return len(problem.space) > 500


def search_prototypes(problem: CoresetProblem, effort: Effort) -> Solution:
    """Rows with weights that satisfy the KKT conditions, within regions if they are many."""
    if problem.n > tuning.MOST_FITTED_AT_ONCE:
        return by_regions(
            problem, effort, search_prototypes, tuning.MOST_MEDOIDS_AT_ONCE, needs_of(problem, effort)
        )
    return fitted(problem, find_medoids(problem, effort.share(tuning.SEARCH_TIME_SHARE)), effort, warm=False)


@serial_blas(scipy=False)
def find_medoids(problem: CoresetProblem, effort: Effort) -> Solution:
    """The kept rows and each group's quota, with the masses of their cells."""
    if problem.n > tuning.MOST_MEDOIDS_AT_ONCE:
        return by_regions(
            problem, effort, find_medoids, tuning.MOST_MEDOIDS_AT_ONCE, needs_of(problem, effort)
        )
    if len(problem.keep) < problem.n < len(problem.space):
        with effort.while_time_lasts():
            return _swapped(problem, effort)
    return drawn(problem, effort)


def _swapped(problem: CoresetProblem, effort: Effort) -> Solution:
    random, count = np.random.default_rng(effort.seed), rows_seen(len(problem.space), problem.n)
    seen = random.permutation(
        sample_rows(problem, np.arange(len(problem.space)), problem.masses, count, random)
    )
    masses, groups, length = problem.masses[seen], problem.groups[seen], problem.kernel.length
    if len(seen) < len(problem.space):
        masses /= -np.expm1(-count * masses) + 1e-300  # Each row's chance of being seen.
    swaps = Swaps(problem.space.take(seen).coarse(length), masses, length, groups)
    is_kept = np.isin(seen, problem.keep)
    with np.errstate(divide="ignore"):
        waits = np.where(is_kept, np.inf, random.exponential(size=len(seen)) / masses)
    free = lowest_in_cells(waits, groups, problem.open_quotas())
    swaps.start(np.concatenate([np.flatnonzero(is_kept), free]), len(problem.keep))
    with effort.while_time_lasts():
        for _ in range(tuning.PROTOTYPE_FAST_PASSES if effort.fast else tuning.PROTOTYPE_PASSES):
            if swaps.sweep(_shortlist(swaps, random)) < tuning.PROTOTYPE_LEAST_SAVING or effort.out_of_time():
                break
    order = np.argsort(seen[swaps.rows])
    cells = tally(swaps.cover.owners, masses, problem.n + 1)[:-1] + 1e-300
    return Solution(seen[swaps.rows[order]], cells[order] / cells.sum())


def _shortlist(swaps: Swaps, random: np.random.Generator) -> Indices:
    cover, n = swaps.cover, len(swaps.rows)
    order = np.argsort(cover.owners, kind="stable")
    remoteness = np.full(len(order), np.inf)
    for cell in np.split(order, np.searchsorted(cover.owners[order], np.arange(1, n))):
        if len(cell):
            members = swaps.space.take(cell)
            remoteness[cell] = cover.masses[cell[: tuning.PROTOTYPE_WITNESSES]] @ members.take(
                slice(tuning.PROTOTYPE_WITNESSES)
            ).distances(members)
    remoteness[swaps.rows] = np.inf
    central = lowest_in_cells(remoteness, cover.owners, np.full(n + 1, tuning.PROTOTYPE_CENTRAL_ROWS))
    waits = random.exponential(size=len(order)) / (cover.masses * cover.first + 1e-300)
    return random.permutation(np.union1d(central, np.argsort(waits)[: tuning.PROTOTYPE_FAR_ROWS * n]))
