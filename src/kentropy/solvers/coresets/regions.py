"""Cuts a coreset problem with many atoms into regions that can be searched apart."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kentropy.runtime.arrays import Floats, Indices, Mask, tally
from kentropy.runtime.threads import parallel_map, spans
from kentropy.solvers.problems import CoresetProblem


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


def regions(problem: CoresetProblem, most_atoms: int) -> list[Region]:
    """Halve the mass, again and again, until no region has more than `most_atoms` to choose."""
    pending, found = [Region(np.arange(len(problem.space)), problem.quotas)], []
    while pending:
        region = pending.pop()
        if region.quotas.sum() > most_atoms:
            side = _nearer_half(problem, region)
            due = _share_of_quotas(problem, region, side)
            pending += [Region(region.rows[side], due), Region(region.rows[~side], region.quotas - due)]
        elif region.quotas.any():
            found.append(region)
    return found


def _nearer_half(problem: CoresetProblem, region: Region) -> Mask:
    """The half of the mass that is nearer one of two far-apart rows than the other."""
    rows, least = region.rows, region.quotas.sum() // 2
    sample = problem.space.take(rows[:: max(1, len(rows) // 256)])
    ends = sample.take(sample.farthest_points(np.full(len(sample), np.inf), 3)[0][1:])

    def lean(span: slice) -> Floats:
        return np.subtract(*np.nan_to_num(ends.distances(problem.space.take(rows[span]))))

    order = np.argsort(np.concatenate(parallel_map(lean, spans(len(rows), 4096))), kind="stable")
    passed = np.cumsum(problem.masses[rows[order]])
    side = np.zeros(len(rows), bool)
    side[order[: np.clip(np.searchsorted(passed, passed[-1] / 2), least, len(rows) - least)]] = True
    return side


def _share_of_quotas(problem: CoresetProblem, region: Region, side: Mask) -> Indices:
    """Each group's quota on one side: in proportion to its mass there, within what both sides allow."""
    kept, masses, quotas = np.isin(region.rows, problem.keep), problem.masses[region.rows], region.quotas

    def by_group(amounts: Floats | Mask) -> Floats:
        return tally(problem.groups[region.rows], amounts, len(quotas))

    wanted = quotas * by_group(masses * side) / np.maximum(by_group(masses), 1e-300)
    least = np.maximum(by_group(kept & side), quotas - by_group(~side))
    most = np.minimum(by_group(side), quotas - by_group(kept & ~side))
    return np.rint(wanted).clip(least, most).astype(np.intp)
