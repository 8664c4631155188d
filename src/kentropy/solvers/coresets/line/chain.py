"""A coreset problem on the line, as sorted points between two ends. A support is a path from end to end."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kentropy.runtime.arrays import Floats, Indices, Mask
from kentropy.scoring.line import log_typicality_on_line
from kentropy.scoring.typicality import line_positions
from kentropy.solvers.problems import CoresetProblem

# Distances between points, in units of ℓ, must lie within this factor of 1, so that no product overflows.
_RANGE = 1e100


class Line(NamedTuple):
    """Distinct points in order. The first and last are the ends: infinitely far, with no mass."""

    positions: Floats
    masses: Floats
    log_typical: Floats  # log τ_p
    scale: float


def line_through(positions: Floats, masses: Floats, scale: float) -> Line:
    logs = log_typicality_on_line(positions, positions[masses > 0], masses[masses > 0], scale)
    ends = np.concatenate([[-np.inf], positions, [np.inf]])
    return Line(ends, np.pad(masses, 1), np.pad(logs, 1, constant_values=-np.inf), scale)


@dataclass(frozen=True)
class Chain:
    """Choose `n` of the points that are `allowed`, among them all that are `kept`.

    The arrays follow the points of `line`. `rows` is the row of the problem that stands for each.
    """

    line: Line
    n: int
    rows: Indices
    allowed: Mask
    kept: Mask

    @property
    def end(self) -> int:
        return len(self.rows) - 1

    @cached_property
    def sites(self) -> Indices:
        """The allowed points, between the two ends."""
        return np.concatenate([[0], np.flatnonzero(self.allowed), [self.end]])

    def skips_kept(self, tails: Indices, heads: Indices) -> Mask:
        """Whether a kept point lies strictly between each tail and its head."""
        passed = np.cumsum(self.kept)
        return np.asarray((passed - self.kept)[heads] > passed[tails])


def chain_of(problem: CoresetProblem) -> Chain | None:
    """None unless the kernel is Laplace on a line and all the free rows come from one group."""
    needs = problem.open_quotas()
    if np.count_nonzero(needs) > 1 or (positions := line_positions(problem.space, problem.kernel)) is None:
        return None
    kept = np.zeros(len(positions), bool)
    kept[problem.keep] = True
    allowed = kept | (needs > 0)[problem.groups]
    order = np.argsort(positions)
    with np.errstate(over="ignore", invalid="ignore"):
        steps = np.diff(positions[order]) / problem.kernel.length
    fresh = np.append(True, positions[order[1:]] != positions[order[:-1]])
    if not (fresh[1:].any() and steps[fresh[1:]].min() > 1 / _RANGE and steps.max() < _RANGE):
        return None
    if not fresh.all():
        # Of the rows at one point, a kept one stands for the rest, else the first that is allowed.
        order = np.lexsort((~allowed, ~kept, positions))
    rows, masses = order[fresh], np.add.reduceat(problem.masses[order], np.flatnonzero(fresh))
    n = int(kept[rows].sum() + needs.sum())
    if n > allowed[rows].sum():
        return None
    line = line_through(positions[rows], masses, problem.kernel.length)
    return Chain(line, n, np.pad(rows, 1), np.pad(allowed[rows], 1), np.pad(kept[rows], 1))
