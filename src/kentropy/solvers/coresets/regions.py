"""Cuts a coreset problem with many atoms into regions, which are solved apart and keep their own mass."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from kentropy.progress import show_progress, track
from kentropy.runtime.arrays import Floats, Indices, Mask, tally
from kentropy.runtime.threads import parallel_map, serial_blas, spans, thread_count
from kentropy.scoring.scales import median_distance
from kentropy.solvers.coresets import tuning
from kentropy.solvers.coresets.drawing import chances_of, drawn
from kentropy.solvers.effort import UNHURRIED, Effort
from kentropy.solvers.problems import CoresetProblem, Solution

Solver = Callable[[CoresetProblem, Effort], Solution]


class Region(NamedTuple):
    """Sorted rows of a problem, and how many of them each group is to choose."""

    rows: Indices
    quotas: Indices

    def of(self, problem: CoresetProblem) -> CoresetProblem:
        masses = problem.masses[self.rows] + 1e-300
        return replace(
            problem,
            space=problem.space.take(self.rows),
            n=int(self.quotas.sum()),
            keep=np.flatnonzero(np.isin(self.rows, problem.keep)),
            groups=problem.groups[self.rows],
            quotas=self.quotas,
            masses=masses / masses.sum(),
        )


def by_regions(
    problem: CoresetProblem, effort: Effort, solve: Solver, most_atoms: int, needs: Floats | None = None
) -> Solution:
    """Each region's rows and weights from `solve`. One that the time does not reach is drawn at random."""
    parts, begun, threads = regions(problem, most_atoms, needs, effort), count(), thread_count()
    # A few regions would leave threads idle, so those go in turn, each on all of them.
    at_once = threads if len(parts) >= 2 * threads or len(parts) == threads else 1

    def solve_region(region: Region) -> tuple[Indices, Floats]:
        turns_left, mass = -(-(len(parts) - next(begun)) // at_once), problem.masses[region.rows].sum()
        solver = drawn if effort.out_of_time() else solve
        with show_progress(False):
            found = solver(region.of(problem), effort.share(1 / turns_left))
        assert found.weights is not None
        advance(1)
        return region.rows[found.rows], found.weights * (mass / found.weights.sum())

    with track("Searching", len(parts)) as advance:
        solved = parallel_map(solve_region, parts) if at_once > 1 else [*map(solve_region, parts)]
    rows, weights = (np.concatenate(part) for part in zip(*solved, strict=True))
    order = np.argsort(rows)
    return Solution(rows[order], weights[order] / weights.sum())


@serial_blas(scipy=False)
def regions(
    problem: CoresetProblem, most_atoms: int, needs: Floats | None = None, effort: Effort = UNHURRIED
) -> list[Region]:
    """Cut in two, again and again, until none has more than `most_atoms` to choose, or the time is up.

    Atoms are shared out by the rows' `needs`, or else by their masses.
    """
    found = [Region(np.arange(len(problem.space)), problem.quotas)]
    chances = chances_of((problem.masses if needs is None else needs) + 1e-300, problem.n)

    def cut(region: Region) -> list[Region]:
        if region.quotas.sum() <= most_atoms:
            return [region]
        side = _one_side(problem, region, chances, most_atoms)
        due = _share_of_quotas(problem, region, chances, side)
        halves = Region(region.rows[side], due), Region(region.rows[~side], region.quotas - due)
        return [half for half in halves if half.quotas.any()]

    with effort.while_time_lasts():
        while any(region.quotas.sum() > most_atoms for region in found) and not effort.out_of_time():
            found = [half for region in found for half in cut(region)]
    return found


def _one_side(problem: CoresetProblem, region: Region, chances: Floats, most_atoms: int) -> Mask:
    """The rows at one end of the principal axis that are due half of the regions to come."""
    rows, atoms = region.rows, region.quotas.sum()
    pieces = -(-atoms // most_atoms)
    share = pieces // 2 / pieces
    order = np.argsort(_principal_coordinate(problem, rows, chances[rows]), kind="stable")
    passed, least = np.cumsum(chances[rows[order]]), max(1, int(atoms * share))
    side = np.zeros(len(rows), bool)
    side[order[: np.clip(np.searchsorted(passed, share * passed[-1]), least, len(rows) - least)]] = True
    return side


def _principal_coordinate(problem: CoresetProblem, rows: Indices, chances: Floats) -> Floats:
    """By kernel PCA on a few rows, which needs nothing of the objects but their distances."""
    passed, marks = np.cumsum(chances), (np.arange(tuning.CUT_LANDMARKS) + 0.5) / tuning.CUT_LANDMARKS
    landmarks = problem.space.take(rows[np.searchsorted(passed, marks * passed[-1])])
    kernel = problem.kernel.with_scale(tuning.CUT_SCALE * median_distance(landmarks))
    gram = kernel.block(landmarks, landmarks)
    axis = np.linalg.eigh(gram - gram.mean(axis=0) - gram.mean(axis=1)[:, None] + gram.mean())[1][:, -1]

    def project(span: slice) -> Floats:
        return problem.space.take(rows[span]).sums(landmarks, axis, kernel)

    return np.concatenate(parallel_map(project, spans(len(rows), 2048)))


def _share_of_quotas(problem: CoresetProblem, region: Region, chances: Floats, side: Mask) -> Indices:
    """Each group's quota on one side: in proportion to its chances there, within what both sides allow."""
    kept, chances, quotas = np.isin(region.rows, problem.keep), chances[region.rows], region.quotas
    groups = problem.groups[region.rows]

    def by_group(amounts: Floats | Mask) -> Floats:
        return tally(groups, amounts, len(quotas))

    wanted = quotas * by_group(chances * side) / np.maximum(by_group(chances), 1e-300)
    least = np.maximum(by_group(kept & side), quotas - by_group(~side))
    most = np.minimum(by_group(side), quotas - by_group(kept & ~side))
    # Rounding the running total keeps many groups of one row each from all going to the same side.
    return np.diff(np.rint(np.cumsum(wanted)), prepend=0).clip(least, most).astype(np.intp)
