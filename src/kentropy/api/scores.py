"""Typicality, entropy, cross-entropy and divergence, in nats; and the search for a negative divergence."""

from typing import Any

import numpy as np

from kentropy.api.inputs import resolve
from kentropy.api.selection import Selection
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
    """How similar each x in X is to Y on average: τ_q(x) = Σ_j q_j K(x, y_j).

    q is `y_weights` scaled to sum to 1, or else equal. A kernel without a scale gets Y's comparison scale.
    """
    Y, kernel = resolve(Y, kernel, y_weights)
    x, y = kernel.spaces(X, Y)
    q = Distribution.on(y, y_weights, "y_weights")
    return np.exp(q.log_typicality(x, with_comparison_scale(kernel, q.space)))


def entropy(X: Any, *, kernel: KernelLike = None, weights: Any = None) -> float:
    """How diverse X is, in nats: H_K(p) = -Σ_i p_i log τ_p(x_i). Its exponential is the effective count.

    p is `weights` scaled to sum to 1, or else equal. A kernel without a scale gets X's comparison scale.
    """
    X, kernel = resolve(X, kernel, weights)
    p = Distribution.on(kernel.space(X), weights)
    return p.entropy(with_comparison_scale(kernel, p.space))


def entropy_estimate(X: Any, *, kernel: KernelLike = None, weights: Any = None) -> tuple[float, float]:
    """`entropy` and its standard error, in time linear in the size of X, which may be larger than memory.

    The error is 0 where the exact value takes no more than seconds.
    """
    return Selection.of(X, [0], kernel=kernel, sample_weight=weights).data_entropy_estimate()


def cross_entropy(
    X: Any, Y: Any, *, kernel: KernelLike = None, x_weights: Any = None, y_weights: Any = None
) -> float:
    """C_K(p, q) = 1 - E_p log τ_q - E_q[τ_p / τ_q], with the arguments of `divergence`.

    It ranks sets Y as D_K does, and takes time only linear in the size of X.
    """
    p, q, kernel = distributions(X, Y, kernel, x_weights, y_weights)
    return p.cross_entropy(q, kernel)


def divergence(
    X: Any, Y: Any, *, kernel: KernelLike = None, x_weights: Any = None, y_weights: Any = None
) -> float:
    """How badly Y stands for X, in nats: D_K(p, q) = C_K(p, q) - H_K(p).

    It can be negative where H_K is not concave, and is never clipped.

    Args:
        X: the data, as an array, a frame, or whatever the kernel compares.
        Y: objects of the same kind, which need not be rows of X.
        kernel: Laplace at the comparison scale of X by default. Two values can be compared only under one
            kernel and scale, so pass `selection.kernel` to compare with `selection.divergence`.
        x_weights: p, which is scaled to sum to 1. Equal by default.
        y_weights: q, likewise.
    """
    p, q, kernel = distributions(X, Y, kernel, x_weights, y_weights)
    return p.cross_entropy(q, kernel) - p.entropy(kernel)


def find_concavity_violation(
    X: Any, *, kernel: Kernel | None = None, starts: int = 24, seed: int = 0
) -> ConcavityViolation | None:
    """Search the rows of X for two distributions whose D_K is negative. Returns None if it finds none.

    A result is a proof, and has the rows' `indices`, their weights `p` and `q`, and the `kernel`. None is no
    proof: the search is local, and ignores divergences above -1e-11. From each of `starts` rows, it finds the
    direction in which H_K curves up most among at most 512 other rows, steps along it and descends. Its time
    is linear in M. A kernel without a scale gets the comparison scale.
    """
    if not (isinstance(starts, int | np.integer) and starts >= 1):
        raise InputError(f"starts must be a positive whole number, not {starts!r}")
    objects, kernel = resolve(X, kernel)
    space = kernel.space(objects)
    return search_space(space, with_comparison_scale(kernel, space), starts, seed)
