"""Typicality, entropy, cross-entropy and divergence, in nats."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from kentropy.arrays import Floats
from kentropy.inputs import resolve
from kentropy.kernels.base import Kernel, KernelLike, Space
from kentropy.kernels.typical import line_positions, log_typicality, mutual_log_typicality
from kentropy.scales import with_comparison_scale
from kentropy.validation import check_weights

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


def distributions(
    first: Any, second: Any, kernel: KernelLike, x_weights: Any, y_weights: Any
) -> tuple[Distribution, Distribution, Kernel]:
    """p on X, q on Y, and the kernel, with the comparison scale of X if it had none."""
    first, kernel = resolve(first, kernel, x_weights)
    x, y = kernel.spaces(first, second)
    p, q = Distribution.on(x, x_weights, "x_weights"), Distribution.on(y, y_weights, "y_weights")
    return p, q, with_comparison_scale(kernel, p.space)


def typicality(X: Any, Y: Any, *, kernel: KernelLike = None, y_weights: Any = None) -> Floats:
    """τ_q(x) = Σ_j q_j K(x, y_j) for each x in X. A kernel without a scale takes that of Y."""
    Y, kernel = resolve(Y, kernel, y_weights)
    x, y = kernel.spaces(X, Y)
    q = Distribution.on(y, y_weights, "y_weights")
    return np.exp(q.log_typicality(x, with_comparison_scale(kernel, q.space)))


def entropy(X: Any, *, kernel: KernelLike = None, weights: Any = None) -> float:
    """H_K(p) = -Σ_i p_i log τ_p(x_i)."""
    X, kernel = resolve(X, kernel, weights)
    p = Distribution.on(kernel.space(X), weights)
    return p.entropy(with_comparison_scale(kernel, p.space))


def cross_entropy(
    X: Any, Y: Any, *, kernel: KernelLike = None, x_weights: Any = None, y_weights: Any = None
) -> float:
    """C_K(p, q) = 1 - E_p log τ_q - E_q[τ_p / τ_q], for p on X and q on Y."""
    p, q, kernel = distributions(X, Y, kernel, x_weights, y_weights)
    return p.cross_entropy(q, kernel)


def divergence(
    X: Any, Y: Any, *, kernel: KernelLike = None, x_weights: Any = None, y_weights: Any = None
) -> float:
    """D_K(p, q) = C_K(p, q) - H_K(p). It can be negative where H_K is not concave, and is never clipped."""
    p, q, kernel = distributions(X, Y, kernel, x_weights, y_weights)
    return p.cross_entropy(q, kernel) - p.entropy(kernel)
