"""Typicality, entropy, cross-entropy and divergence, in nats; and the search for a negative divergence."""

from typing import Any

import numpy as np

from kentropy.api.inputs import resolve
from kentropy.kernels.base import Kernel, KernelLike
from kentropy.runtime.arrays import Floats
from kentropy.runtime.errors import InputError
from kentropy.scoring.distribution import Distribution
from kentropy.scoring.properness import ConcavityViolation, search_space
from kentropy.scoring.scales import with_comparison_scale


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


def find_concavity_violation(
    X: Any, *, kernel: Kernel | None = None, starts: int = 24, seed: int = 0
) -> ConcavityViolation | None:
    """A witness that D_K is not a proper score on the rows of X, or None if `starts` searches found none.

    A witness is a proof; None is not. A kernel without a scale gets the one at which scores are compared.
    """
    if not (isinstance(starts, int | np.integer) and starts >= 1):
        raise InputError(f"starts must be a positive whole number, not {starts!r}")
    objects, kernel = resolve(X, kernel)
    space = kernel.space(objects)
    return search_space(space, with_comparison_scale(kernel, space), starts, seed)
