"""Ways to compare a subset Y with data X that are not the objective of any solver here."""

from typing import Any

import numpy as np

from kentropy.api.scores import distributions
from kentropy.kernels.base import KernelLike
from kentropy.runtime.threads import parallel_map
from kentropy.scoring.distribution import Distribution


def mmd(X: Any, Y: Any, *, kernel: KernelLike = None, x_weights: Any = None, y_weights: Any = None) -> float:
    """The maximum mean discrepancy √(E K(X, X′) - 2 E K(X, Y) + E K(Y, Y′)), or 0 if that is not real."""
    p, q, kernel = distributions(X, Y, kernel, x_weights, y_weights)
    within_p, between, within_q = (
        a.mean(np.expm1(b.log_typicality(a.space, kernel))) for a, b in ((p, p), (q, p), (q, q))
    )
    return float(np.sqrt(max(within_p - 2 * between + within_q, 0.0)))


def energy_distance(
    X: Any, Y: Any, *, kernel: KernelLike = None, x_weights: Any = None, y_weights: Any = None
) -> float:
    """2 E d(X, Y) - E d(X, X′) - E d(Y, Y′) in the kernel's distance: the square of SciPy's on the line."""
    p, q, _ = distributions(X, Y, kernel, x_weights, y_weights)
    return 2 * _mean_distance(p, q) - _mean_distance(p, p) - _mean_distance(q, q)


def quantisation_error(
    X: Any, Y: Any, *, kernel: KernelLike = None, x_weights: Any = None, y_weights: Any = None
) -> float:
    """The mean distance from a row of X to the nearest row of Y that has weight: the k-medoids cost."""
    p, q, _ = distributions(X, Y, kernel, x_weights, y_weights)
    return p.mean(p.space.nearest(q.space)[1])


def _mean_distance(p: Distribution, q: Distribution) -> float:
    def add_rows(span: slice) -> Any:
        return np.einsum("ij,j->i", p.space.take(span).distances(q.space), q.weights)

    return p.mean(np.concatenate(parallel_map(add_rows, p.space.row_spans(len(q.space)))))
