"""Other libraries' coresets at their best settings. Those in `CORESETS` return a call to be timed."""

import math
from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np

from benchmarks.peers.scores import distances

Coreset = tuple[np.ndarray, np.ndarray]
Call = Callable[[], Coreset]

_PAM_THREADED_ROWS = 1000


def equal(rows: np.ndarray) -> Coreset:
    return np.asarray(rows, int), np.full(len(rows), 1 / len(rows))


def _with_cell_masses(points: np.ndarray, rows: np.ndarray) -> Coreset:
    from sklearn.metrics import pairwise_distances_argmin

    cells = pairwise_distances_argmin(points, points[rows])
    return np.asarray(rows, int), np.bincount(cells, minlength=len(rows)) / len(points)


def random_rows(points: np.ndarray, n: int, scale: float) -> Call:
    return lambda: equal(np.random.default_rng(0).choice(len(points), n, replace=False))


def _coreax(points: np.ndarray, scale: Any, select: Callable) -> Call:
    """Compiled ahead of time, so that JAX's compilation is not timed. `scale` may be a kernel."""
    import equinox
    from coreax import Data
    from coreax.kernels import ExponentialKernel
    from coreax.weights import MMDWeightsOptimiser

    kernel = ExponentialKernel(float(np.sqrt(scale / 2))) if np.isscalar(scale) else scale

    def solve(data: Data, kernel: Any) -> tuple:
        coreset = select(data, kernel)
        return coreset.unweighted_indices, MMDWeightsOptimiser(kernel).solve(data, coreset.points)

    data = Data(points)
    compiled = equinox.filter_jit(solve).lower(data, kernel).compile()

    def call() -> Coreset:
        rows, weights = compiled(data, kernel)
        weights = np.maximum(np.asarray(weights, float), 0)
        return np.asarray(rows, int).ravel(), weights / weights.sum()

    return call


def herding(points: np.ndarray, n: int, scale: Any) -> Call:
    from coreax.solvers import KernelHerding

    def select(data: object, kernel: object) -> object:
        solver = KernelHerding(n, kernel, block_size=1024)
        coreset, state = solver.reduce(data)
        for _ in range(3):
            coreset, state = solver.refine(coreset, state)
        return coreset

    return _coreax(points, scale, select)


def rp_cholesky(points: np.ndarray, n: int, scale: float) -> Call:
    import jax
    from coreax.solvers import RPCholesky

    return _coreax(
        points, scale, lambda data, kernel: RPCholesky(n, jax.random.key(0), kernel).reduce(data)[0]
    )


def compress_laplace(points: np.ndarray, n: int, scale: float) -> Call:
    from goodpoints import compress, kt

    def thin(part: np.ndarray, halvings: int, unique: bool) -> np.ndarray:
        gram = distances(part, part)
        gram *= -1 / scale
        np.exp(gram, out=gram)
        return kt.thin_K(gram, gram, halvings, seed=0, unique=unique)

    def call() -> Coreset:
        halve = compress.symmetrize(lambda part: thin(part, 1, True), seed=0)
        return equal(compress.compresspp(points, halve, lambda part: thin(part, 4, False), 4))

    return call


def compress_gaussian(points: np.ndarray, n: int, scale: float) -> Call:
    from goodpoints import compress

    return lambda: equal(compress.compresspp_kt(points, b"gaussian", np.array([2 * scale**2]), g=0, seed=0))


def medoids_of(matrix: np.ndarray, n: int) -> Coreset:
    """Its threads cost more than they save on a small matrix."""
    from kmedoids import fasterpam

    found = fasterpam(matrix, n, random_state=0, n_cpu=1 if len(matrix) < _PAM_THREADED_ROWS else -1)
    return found.medoids.astype(int), np.bincount(found.labels.astype(int), minlength=n) / len(matrix)


def faster_pam(points: np.ndarray, n: int, scale: float) -> Call | None:
    def call() -> Coreset:
        single = (points - points.mean(axis=0)).astype(np.float32)
        return medoids_of(distances(single, single), n)

    return call if len(points) <= 16384 else None


def k_means(points: np.ndarray, n: int, scale: float) -> Call:
    from sklearn.cluster import KMeans
    from sklearn.metrics import pairwise_distances_argmin

    def call() -> Coreset:
        centres = KMeans(n, random_state=0).fit(points).cluster_centers_
        return _with_cell_masses(points, pairwise_distances_argmin(centres, points))

    return call


def snapped_mixture(points: np.ndarray, n: int) -> Any:
    """No peer chooses rows by likelihood, so this is a mixture whose means are moved to rows."""
    from sklearn.mixture import GaussianMixture
    from sklearn.neighbors import KernelDensity

    mixture = GaussianMixture(n, covariance_type="spherical", random_state=0).fit(points)
    squares = distances(mixture.means_, points) ** 2
    width = np.sqrt(mixture.weights_ @ (mixture.covariances_ + squares.min(axis=1) / points.shape[1]))
    return KernelDensity(bandwidth=width).fit(points[squares.argmin(axis=1)], sample_weight=mixture.weights_)


def every_support(points: np.ndarray, n: int, scale: float) -> float:
    """With exact gradients, and a start at the masses of the atoms' cells."""
    from scipy.optimize import minimize
    from scipy.spatial.distance import cdist

    similarities = np.exp(-cdist(points, points) / scale)
    typical = similarities.mean(axis=1)

    def score(weights: np.ndarray, block: np.ndarray, support: list[int]) -> tuple[float, np.ndarray]:
        covered = block @ weights
        ratios = typical[support] / covered[support]
        gradient = (
            (weights * ratios / covered[support]) @ block[support]
            - ratios
            - (1 / covered) @ block / len(points)
        )
        return 1 - np.log(covered).mean() - weights @ ratios, gradient

    total = {"type": "eq", "fun": lambda weights: weights.sum() - 1, "jac": np.ones_like}
    best = math.inf
    for support in map(list, combinations(range(len(points)), n)):
        block = similarities[:, support]
        start = np.bincount(block.argmax(axis=1), minlength=n) / len(points)
        fit = minimize(
            score, start, (block, support), "SLSQP", True, bounds=[(0, 1)] * n, constraints=total, tol=1e-10
        )
        best = min(best, fit.fun)
    return best


COMPRESS = "goodpoints Compress++ (Laplace, g = 4)"
CORESETS = {
    "random": random_rows,
    "coreax herding": herding,
    "coreax RPCholesky": rp_cholesky,
    COMPRESS: compress_laplace,
    "goodpoints Compress++ (Gaussian, g = 0)": compress_gaussian,
    "kmedoids FasterPAM": faster_pam,
    "scikit-learn k-means": k_means,
}
