"""Other libraries' coresets at their best settings. Each returns a call that gives rows and weights."""

from collections.abc import Callable

import numpy as np
from sklearn.metrics import euclidean_distances, pairwise_distances_argmin

Coreset = tuple[np.ndarray, np.ndarray]
Call = Callable[[], Coreset]


def _equal(rows: np.ndarray) -> Coreset:
    return np.asarray(rows, int), np.full(len(rows), 1 / len(rows))


def _with_cell_masses(points: np.ndarray, rows: np.ndarray) -> Coreset:
    cells = pairwise_distances_argmin(points, points[rows])
    return np.asarray(rows, int), np.bincount(cells, minlength=len(rows)) / len(points)


def random_rows(points: np.ndarray, n: int, scale: float) -> Call:
    return lambda: _equal(np.random.default_rng(0).choice(len(points), n, replace=False))


def _coreax(points: np.ndarray, scale: float, select: Callable) -> Call:
    """Compiled ahead of time, so that JAX's compilation is not timed."""
    import equinox
    from coreax import Data
    from coreax.kernels import ExponentialKernel
    from coreax.weights import MMDWeightsOptimiser

    kernel = ExponentialKernel(float(np.sqrt(scale / 2)))

    def solve(data: Data) -> tuple:
        coreset = select(data, kernel)
        return coreset.unweighted_indices, MMDWeightsOptimiser(kernel).solve(data, coreset.points)

    data = Data(points)
    compiled = equinox.filter_jit(solve).lower(data).compile()

    def call() -> Coreset:
        rows, weights = compiled(data)
        weights = np.maximum(np.asarray(weights, float), 0)
        return np.asarray(rows, int).ravel(), weights / weights.sum()

    return call


def herding(points: np.ndarray, n: int, scale: float) -> Call:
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
        gram = euclidean_distances(part)
        gram *= -1 / scale
        np.exp(gram, out=gram)
        return kt.thin_K(gram, gram, halvings, seed=0, unique=unique)

    def call() -> Coreset:
        halve = compress.symmetrize(lambda part: thin(part, 1, True), seed=0)
        return _equal(compress.compresspp(points, halve, lambda part: thin(part, 4, False), 4))

    return call


def compress_gaussian(points: np.ndarray, n: int, scale: float) -> Call:
    from goodpoints import compress

    return lambda: _equal(compress.compresspp_kt(points, b"gaussian", np.array([2 * scale**2]), g=0, seed=0))


def faster_pam(points: np.ndarray, n: int, scale: float) -> Call | None:
    import kmedoids

    def call() -> Coreset:
        distances = euclidean_distances(points.astype(np.float32))
        return _with_cell_masses(points, kmedoids.fasterpam(distances, n, random_state=0).medoids)

    return call if len(points) <= 16384 else None


def k_means(points: np.ndarray, n: int, scale: float) -> Call:
    from sklearn.cluster import KMeans

    def call() -> Coreset:
        centres = KMeans(n, random_state=0).fit(points).cluster_centers_
        return _with_cell_masses(points, pairwise_distances_argmin(centres, points))

    return call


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
