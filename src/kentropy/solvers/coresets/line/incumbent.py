"""The best coreset known during a proof on the line, and how close a bound must come to it."""

from typing import NamedTuple

import numpy as np

from kentropy.kernels.euclidean import Laplace
from kentropy.runtime.arrays import Floats, Indices, tally
from kentropy.scoring.distribution import Distribution
from kentropy.solvers.coresets.line.chain import Chain
from kentropy.solvers.coresets.streaming import Objective
from kentropy.solvers.coresets.weights import minimise
from kentropy.solvers.problems import TIE_TOLERANCE, CoresetProblem, Solution
from kentropy.solvers.proofs.allowance import Allowance

# A proof ends when its gap is this share of D_K. Each further tenth costs about two short rounds.
RELATIVE_GAP = 1e-7
# What float64 may lose in a sum of links, as a share of C_K, and whatever C_K is.
_RELATIVE_ROUNDING, _ABSOLUTE_ROUNDING = 1e-13, 1e-15
# The counted work of a fit: to begin, and for each atom and row.
_FIT_WORK, _FIT_ENTRY_WORK = 5e5, 20.0


class Fitted(NamedTuple):
    """A support with its D_K. `prices` are the multipliers of w ≥ 0, for every point of the line."""

    divergence: float
    solution: Solution
    points: Indices
    prices: Floats


class Incumbent:
    """Fits each support that it is offered. Among ties, `leader` is the one whose rows come first."""

    def __init__(self, problem: CoresetProblem, chain: Chain, seed: Solution, allowance: Allowance) -> None:
        self._problem, self._chain, self._allowance = problem, chain, allowance
        # Fits see the very positions that the bounds do, whatever rounding the problem's distances have.
        line = chain.line
        self._kernel = Laplace(line.scale)
        self._space = self._kernel.space(line.positions[1:-1])
        self._data = Distribution.on(self._space, line.masses[1:-1])
        self._entropy = -float(np.sum(line.masses[1:-1] * line.log_typical[1:-1]))
        self._span = min(float(line.positions[-2] - line.positions[1]) / line.scale, 1.0)
        self._fits: dict[bytes, Fitted] = {}
        self.least = np.inf
        self.adopt(seed)

    def adopt(self, found: Solution) -> None:
        positions = self._problem.space.line()
        assert positions is not None
        points = np.searchsorted(self._chain.line.positions, positions[found.rows])
        points, places = np.unique(points, return_inverse=True)
        self.offer(points, None if found.weights is None else tally(places, found.weights, len(points)))

    def offer(self, points: Indices, start: Floats | None = None) -> Fitted:
        """A support that is known is fitted again only from a new `start`."""
        known = self._fits.get(points.tobytes())
        if known is not None and start is None:
            return known
        rows = self._chain.rows[points]
        objective = Objective(self._data, self._space.take(points - 1), self._kernel)
        point = minimise(objective, start)
        self._allowance.spent += _FIT_WORK + _FIT_ENTRY_WORK * len(rows) * len(self._chain.rows)
        prices = np.zeros(len(self._chain.rows))
        prices[points] = np.maximum(point.gradient - point.weights @ point.gradient, 0) * (point.weights == 0)
        divergence = point.value + objective.constant - self._entropy
        if known is not None and known.divergence <= divergence:
            return known
        fitted = Fitted(divergence, _solution_on(self._problem, rows, point.weights), points, prices)
        self._fits[points.tobytes()], self.least = fitted, min(self.least, divergence)
        return fitted

    @property
    def rounding(self) -> float:
        return _RELATIVE_ROUNDING * (self._entropy + abs(self.least)) + _ABSOLUTE_ROUNDING * self._span

    @property
    def tie(self) -> float:
        """A share of C_K, as for any kernel, but never so much that it would spoil the gap."""
        share = min(TIE_TOLERANCE * (self._entropy + self.least), RELATIVE_GAP * self.least)
        return max(share, self.rounding)

    @property
    def ceiling(self) -> float:
        """What costs more is neither better nor tied."""
        return self.least + self.tie + self.rounding

    def closes(self, bound: float) -> bool:
        return self.least - bound <= RELATIVE_GAP * self.least + 2 * self.rounding

    def leader(self) -> Fitted:
        tied = (fit for fit in self._fits.values() if fit.divergence <= self.least + self.tie)
        return min(tied, key=lambda fit: fit.solution.rows.tolist())


def _solution_on(problem: CoresetProblem, rows: Indices, weights: Floats) -> Solution:
    """Sorted, and with any kept row that shares its point with another, at no weight."""
    everything = np.union1d(rows, problem.keep)
    return Solution(
        everything, tally(np.searchsorted(everything, rows), weights / weights.sum(), len(everything))
    )
