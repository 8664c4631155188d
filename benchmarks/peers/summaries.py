"""Peers for a summary, at their usual settings and with the summary kernel. Each returns a call."""

from collections.abc import Callable
from typing import Any

import numpy as np

import kentropy as ke
from benchmarks.inputs import half_median
from benchmarks.peers.coresets import Call, Coreset, equal, herding, k_means


def _halvings(points: np.ndarray, n: int) -> int:
    return round(np.log2(len(points) / n))


def kernel_thinning(points: np.ndarray, n: int, seed: int = 0) -> Call:
    """Gaussian, at twice the total variance. Compress++ gives √M rows, and plain thinning any M / 2^k."""
    from goodpoints import compress, kt
    from sklearn.metrics.pairwise import rbf_kernel

    width = 2 * points.var(axis=0).sum()

    def thin() -> Coreset:
        gram = rbf_kernel(points, gamma=1 / width)
        return equal(kt.thin_K(gram, gram, _halvings(points, n), seed=seed, unique=True))

    if n * n != len(points):
        return thin
    return lambda: equal(compress.compresspp_kt(points, b"gaussian", np.array([width]), g=4, seed=seed))


def thinning_with_our_kernel(points: np.ndarray, n: int) -> Call:
    from goodpoints import kt

    def thin() -> Coreset:
        gram = ke.Summary()(points)
        return equal(kt.thin_K(gram, gram, _halvings(points, n), seed=0, unique=True))

    return thin


def herding_with_our_kernel(points: np.ndarray, n: int) -> Call:
    """coreax's objects are row numbers here, and its kernel looks them up in ours."""
    import jax.numpy as jnp
    from coreax.kernels import ScalarValuedKernel

    class Table(ScalarValuedKernel):
        gram: Any

        def compute_elementwise(self, x: Any, y: Any) -> Any:
            return self.gram[jnp.squeeze(x).astype(int), jnp.squeeze(y).astype(int)]

    # Centred, since JAX's single precision would lose the small differences from 1.
    gram = ke.Summary()(points)
    gram = 1 + 10 * (gram - gram.mean(axis=0) - gram.mean(axis=1)[:, None] + gram.mean())
    return herding(np.arange(len(points), dtype=float)[:, None], n, Table(jnp.asarray(gram)))


def twinning(points: np.ndarray, n: int) -> Call:
    from twinning import twin

    return lambda: equal(twin(points, round(len(points) / n), u1=0))


KERNEL_THINNING, TWINNING = "goodpoints kernel thinning", "twinning"
USUAL: dict[str, Callable[[np.ndarray, int], Call]] = {
    KERNEL_THINNING: kernel_thinning,
    TWINNING: twinning,
    "coreax herding, half the median": lambda points, n: herding(points, n, half_median(points)),
    "scikit-learn k-means": lambda points, n: k_means(points, n, 0),
}
RETUNED: dict[str, Callable[[np.ndarray, int], Call]] = {
    "coreax herding, 4 medians": lambda points, n: herding(points, n, 8 * half_median(points)),
    "coreax herding, our kernel": herding_with_our_kernel,
    "goodpoints kernel thinning, our kernel": thinning_with_our_kernel,
}
