"""Where D_K is negative and where it is not, and the weight problem's lack of convexity."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from kentropy.api.coreset import coreset
from kentropy.api.scores import cross_entropy, divergence, find_concavity_violation
from kentropy.datasets.generators import worked_example
from kentropy.kernels.base import Kernel
from kentropy.kernels.euclidean import Gaussian, Laplace
from kentropy.kernels.precomputed import Distances, Precomputed
from kentropy.kernels.pullback import Pullback
from kentropy.runtime.arrays import Floats
from kentropy.studies.references import Measurements


def measure() -> Measurements:
    for part in (_counterexamples, _line, _other_kernels, _sparse_cluster, _weight_problem):
        yield from part()


def star(dimension: int, arm: float = 1.0) -> Floats:
    """The origin, then ±arm along each axis."""
    return arm * np.vstack([np.zeros(dimension), np.eye(dimension), -np.eye(dimension)])


def _witnessed(objects: np.ndarray, kernel: Kernel) -> float:
    """D_K at the search's witness, scored afresh; 0 if there is none."""
    found = find_concavity_violation(objects, kernel=kernel)
    if found is None:
        return 0.0
    rows = objects[found.indices]
    return divergence(rows, rows, kernel=kernel, x_weights=found.p, y_weights=found.q)


def _counterexamples() -> Measurements:
    points, kernel = np.array([0, 1.75, 2.5]), Gaussian(np.sqrt(0.5))
    p, q = [0.99, 0.01, 0], [0.998, 0, 0.002]
    yield "three_points", divergence(points, points, kernel=kernel, x_weights=p, y_weights=q)
    yield "three_points_search", _witnessed(points, kernel)
    stars = {"gaussian_star": (star(10), Gaussian(1.0)), "laplace_star": (star(200, 3.0), Laplace(1.0))}
    for name, (rows, star_kernel) in stars.items():
        yield name, divergence(rows, rows[:1], kernel=star_kernel)
        yield f"{name}_search", _witnessed(rows, star_kernel)


def _line() -> Measurements:
    for rows in (worked_example(), np.random.default_rng(0).standard_t(3, 40)):
        for scale in (0.03, 0.3, 3.0, 30.0):
            yield "line_search", _witnessed(rows, Laplace(scale))
            yield "pullback_search", _witnessed(np.sinh(rows), Pullback(Laplace(scale), np.arcsinh))


def _other_kernels() -> Measurements:
    random = np.random.default_rng(0)
    vectors, bits = random.random((40, 3)) ** 4, random.random((100, 12)) < 0.4
    bits = bits[bits.any(axis=1)]
    kernels = {
        "cosine": Precomputed(1 - squareform(pdist(vectors, "cosine"))),
        "tanimoto": Precomputed(1 - squareform(pdist(bits, "jaccard"))),
        "l1_laplace": Distances(squareform(pdist(star(10), "cityblock")), 1.0),
    }
    for name, kernel in kernels.items():
        yield f"{name}_search", _witnessed(np.arange(len(kernel.matrix)), kernel)


def _sparse_cluster() -> Measurements:
    random = np.random.default_rng(0)
    tight, wide = random.normal(size=(3000, 100)) + 200 * np.eye(100)[0], random.normal(0, 3, (999, 100))
    rows = np.vstack([tight, wide, np.zeros(100)])
    atoms, weights = np.vstack([tight[:99], rows[-1]]), np.append(np.full(99, 0.75 / 99), 0.25)
    scales = {"median": np.median(pdist(rows[::4])) / 2, "spacing": np.median(pdist(wide)) / 2}
    for name, scale in scales.items():
        yield f"cluster_half_{name}", scale
        yield (
            f"cluster_divergence_at_{name}",
            divergence(rows, atoms, kernel=Laplace(scale), y_weights=weights),
        )
    yield "cluster_optimised_at_median", coreset(rows, 100, kernel=Laplace(scales["median"])).divergence
    yield "cluster_optimised_at_default", coreset(rows, 100).divergence


def _weight_problem() -> Measurements:
    points, ends = np.array([0.0, 4, 5]), np.array([[0.88, 0.1, 0.02], [0.8, 0.2, 0]])
    first, second, middle = (
        cross_entropy(points, points, kernel=Laplace(1.0), x_weights=[0.01, 0.01, 0.98], y_weights=weights)
        for weights in (*ends, ends.mean(axis=0))
    )
    yield from {"chord_first": first, "chord_second": second, "chord_middle": middle}.items()
    yield "above_chord", middle - (first + second) / 2


def stars() -> pd.DataFrame:
    """D_K from a star to its centre, with ℓ as a multiple of the distance between arms."""
    results = []
    for dimension in (10, 200):
        rows = star(dimension, np.sqrt(0.5))
        for family in (Gaussian, Laplace):
            for scale in 2 ** (np.arange(-12, 13) / 4):
                value = divergence(rows, rows[:1], kernel=family(scale))
                results.append((family.__name__.lower(), dimension, scale, int(scale > 1 / 3), value))
    return pd.DataFrame(
        results, columns=["kernel", "dimension", "relative_scale", "over_a_third", "divergence"]
    )
