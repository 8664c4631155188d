"""Gives each group its own share of a coreset's weight, on rows that stand for that group."""

from collections.abc import Callable
from dataclasses import replace
from typing import Self

import numpy as np

from kentropy.kernels.base import Space
from kentropy.kernels.copies import first_equal_rows
from kentropy.runtime.arrays import Floats, Indices, tally
from kentropy.scoring.scales import sampled_distances
from kentropy.solvers.coresets import tuning
from kentropy.solvers.problems import CoresetProblem, Solution


class _Separated(Space):
    """Rows of different groups are `gap` farther apart."""

    def __init__(self, space: Space, groups: Indices, gap: float) -> None:
        self.space, self.groups, self.gap = space, groups, gap

    def __len__(self) -> int:
        return len(self.space)

    def take(self, rows: Indices | slice) -> Self:
        return type(self)(self.space.take(rows), self.groups[rows], self.gap)

    def distances(self, other: Self) -> Floats:
        block = self.space.distances(other.space)
        block += (self.groups[:, None] != other.groups) * block.dtype.type(self.gap)
        return block

    def first_copies(self) -> Indices:
        return first_equal_rows(np.column_stack([self.space.first_copies(), self.groups]))

    def coarse(self, length: float) -> Self:
        low = self.space.coarse(length)
        return self if low is self.space else type(self)(low, self.groups, self.gap)

    def pair_cost(self) -> float:
        return self.space.pair_cost() + 1.0


def solve_with_shares(problem: CoresetProblem, solve: Callable[[CoresetProblem], Solution]) -> Solution:
    """Setting the groups apart brings each close to its share, and a last scaling makes that exact.

    Nothing is proved about D_K, which would be lower with other shares. Groups without rows have none.
    """
    gap = tuning.GROUP_SEPARATION * float(np.mean(sampled_distances(problem.space)))
    found = solve(replace(problem, space=_Separated(problem.space, problem.groups, gap)))
    assert found.weights is not None
    groups, count = problem.groups[found.rows], len(problem.quotas)
    weights = np.where(tally(groups, found.weights, count)[groups] > 0, found.weights, 1.0)
    weights *= tally(problem.groups, problem.masses, count)[groups] / tally(groups, weights, count)[groups]
    return Solution(found.rows, weights)
