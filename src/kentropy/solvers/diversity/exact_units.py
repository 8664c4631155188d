"""Rewrites the diversity objective so that float64 tells good subsets apart at any scale.

Every form is n times the objective, less a constant, and perhaps magnified. See docs/proofs.md.
"""

import math
import sys
from dataclasses import dataclass
from typing import Self

import numpy as np

from kentropy.runtime.arrays import Floats, Indices
from kentropy.solvers.problems import DiversityProblem

# Faint terms are magnified until the largest is exp(-MARGIN), where log1p is still linear.
MARGIN = 100.0
_WIDE_ENTROPY = 0.1


@dataclass(frozen=True)
class Units:
    """If `wide`, terms are log(d_i / n), made from 1 - K. Otherwise log d_i, magnified if `shift`."""

    problem: DiversityProblem
    wide: bool = False
    shift: float = 0.0

    @classmethod
    def around(cls, problem: DiversityProblem, rows: Indices) -> Self:
        """The units that suit subsets about as good as `rows`."""
        exponents = _exponents(problem, rows)
        redundancy = np.log(np.exp(-exponents).sum(axis=1)).mean()
        if math.log(problem.n) - redundancy + np.ptp(problem.quality) < min(redundancy, _WIDE_ENTROPY):
            return cls(problem, wide=True)
        kept = np.isin(rows, problem.keep)
        np.fill_diagonal(exponents, np.inf)
        with np.errstate(divide="ignore"):
            cheapest = -np.log(cls(problem).costs()[rows].max())
        strongest = float(min(exponents[~kept].min(initial=np.inf), cheapest))
        return cls(problem, shift=min(strongest, sys.float_info.max) if strongest > 2 * MARGIN else 0.0)

    def costs(self) -> Floats:
        """What each row's quality adds. It has the sign of the other terms, so that nothing cancels."""
        quality = self.problem.quality
        free = np.delete(quality, self.problem.keep)
        costs = (free.min() if self.wide else free.max()) - quality
        costs[self.problem.keep] = 0.0
        if not self.shift:
            return costs
        with np.errstate(divide="ignore"):
            return self._magnified(-np.log(costs))

    def pairs(self, rows: Indices) -> Floats:
        """What row j adds under row i's log1p, leaving out what the kept rows score by themselves."""
        exponents, kept = _exponents(self.problem, rows), np.flatnonzero(np.isin(rows, self.problem.keep))
        np.fill_diagonal(exponents, 0.0 if self.wide else np.inf)
        among_kept = np.ix_(kept, kept)
        pairs: Floats
        if self.wide:
            pairs = np.expm1(-exponents) / self.problem.n
            present = pairs[among_kept].sum(axis=1)
        else:
            pairs = self._magnified(exponents)
            present = np.exp(-exponents[among_kept]).sum(axis=1)
        pairs[kept] /= 1 + present[:, None]
        pairs[among_kept] = 0.0
        return pairs

    def least_value(self) -> float:
        """No subset scores lower: the best qualities, with no similarity at all to any added row."""
        n, picks = self.problem.n, self.problem.n - len(self.problem.keep)
        costs = np.delete(self.costs(), self.problem.keep)
        return float(np.partition(costs, picks - 1)[:picks].sum() - (n * math.log(n) if self.wide else 0.0))

    def in_nats(self, difference: float) -> float:
        """A difference of values as one of mean objectives, which underflow does not round to 0."""
        nats = difference * math.exp(min(MARGIN - self.shift, 0.0)) / self.problem.n
        return max(nats, sys.float_info.min) if difference > 0 else 0.0

    def _magnified(self, exponents: Floats) -> Floats:
        """A term that this caps at 1 loses to the seed either way."""
        return np.exp(np.minimum((self.shift - exponents) - MARGIN, 0.0) if self.shift else -exponents)


def _exponents(problem: DiversityProblem, rows: Indices) -> Floats:
    space = problem.space.take(rows)
    return problem.kernel.exponents(space.distances(space))
