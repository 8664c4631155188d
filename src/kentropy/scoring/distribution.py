"""A distribution on the rows of a space, and its scores in nats."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from kentropy.kernels.base import Kernel, Space
from kentropy.runtime.arrays import Floats
from kentropy.runtime.validation import check_weights
from kentropy.scoring.typicality import line_positions, log_typicality, mutual_log_typicality

# Nanoseconds of one core that an estimate may spend, as counted by Space.pair_cost.
_AFFORDABLE_WORK = 1e10
_ESTIMATE_ROWS = 2000


@dataclass(frozen=True)
class Distribution:
    """Positive weights, with sum 1, on the rows of a space."""

    space: Space
    weights: Floats

    @classmethod
    def on(cls, space: Space, weights: Any = None, name: str = "weights") -> Self:
        """Validate the weights, and leave out the rows that have none."""
        checked = check_weights(weights, len(space), name)
        if checked.all():
            return cls(space, checked)
        return cls(space.take(np.flatnonzero(checked)), checked[checked > 0])

    def log_typicality(self, targets: Space, kernel: Kernel) -> Floats:
        return log_typicality(targets, self.space, self.weights, kernel)

    def mean(self, values: Floats) -> float:
        # Pairwise summation, which unlike BLAS does not change with the thread count.
        return float(np.sum(self.weights * values))

    def entropy(self, kernel: Kernel) -> float:
        return 0.0 - self.mean(self.log_typicality(self.space, kernel))

    def cross_entropy(self, other: Self, kernel: Kernel) -> float:
        """C_K(self, other), with the leading 1 folded into the last term so that nothing cancels."""
        log_q, log_p = mutual_log_typicality(self.space, self.weights, other.space, other.weights, kernel)
        log_ratio = log_p - other.log_typicality(other.space, kernel)
        return 0.0 - self.mean(log_q) - other.mean(np.expm1(log_ratio))

    def entropy_is_affordable(self, kernel: Kernel) -> bool:
        rows = len(self.space)
        cheap = rows <= 4 * _ESTIMATE_ROWS or rows**2 / 2 * self.space.pair_cost() <= _AFFORDABLE_WORK
        return cheap or line_positions(self.space, kernel) is not None

    def estimate_divergence(self, other: Self, kernel: Kernel) -> tuple[float, float]:
        """An unbiased estimate of D_K(self, other), and its standard error, in time linear in the rows.

        Only E_p log(τ_p / τ_q) is sampled. Rows that q covers badly have the large terms, so they are
        drawn more often and weighted down.
        """
        log_q = other.log_typicality(self.space, kernel)
        if np.isinf(log_q).any():
            return np.inf, 0.0
        surprise = self.weights * (log_q.max() - log_q + 1e-300)
        chances = (self.weights + surprise / surprise.sum()) / 2
        rows = np.random.default_rng(0).choice(len(chances), _ESTIMATE_ROWS, p=chances)
        log_ratio = self.log_typicality(self.space.take(rows), kernel) - log_q[rows]
        terms = log_ratio * self.weights[rows] / chances[rows]
        exact_part = self.cross_entropy(other, kernel) + self.mean(log_q)
        return exact_part + float(terms.mean()), float(terms.std(ddof=1) / np.sqrt(len(terms)))
