"""Where D_K is negative and where it is not, and the weight problem's lack of convexity."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

from kentropy.api.coreset import coreset
from kentropy.api.scores import cross_entropy, divergence, find_concavity_violation
from kentropy.kernels.base import Kernel
from kentropy.kernels.euclidean import Gaussian, Laplace
from kentropy.kernels.precomputed import Precomputed
from kentropy.scoring.scales import comparison_scale
from kentropy.studies.references import inputs
from kentropy.studies.references.inputs import star
from kentropy.studies.witnesses import Measurement, Measurements, witness_of


def measure() -> Measurements:
    for part in (_counterexamples, _line, _other_kernels, _sparse_cluster, _weight_problem):
        yield from part()


def _searched(name: str, objects: np.ndarray, kernel: Kernel, **setting: Any) -> Measurement:
    """D_K at the search's witness, scored afresh; 0 if there is none."""
    found = find_concavity_violation(objects, kernel=kernel)
    if found is None:
        return f"{name}_search", 0.0, setting
    rows = objects[found.indices]
    value = divergence(rows, rows, kernel=kernel, x_weights=found.p, y_weights=found.q)
    return f"{name}_search", value, setting | {"rows": found.indices, "p": found.p, "q": found.q}


def _counterexamples() -> Measurements:
    points, kernel = inputs.THREE_POINTS, Gaussian(np.sqrt(0.5))
    p, q = [0.99, 0.01, 0], [0.998, 0, 0.002]
    yield "three_points", divergence(points, points, kernel=kernel, x_weights=p, y_weights=q)
    yield _searched("three_points", points, kernel)
    stars = {"gaussian_star": (star(10), Gaussian(1.0)), "laplace_star": (star(200, 3.0), Laplace(1.0))}
    for name, (rows, star_kernel) in stars.items():
        yield name, divergence(rows, rows[:1], kernel=star_kernel)
        yield _searched(name, rows, star_kernel)


def _line() -> Measurements:
    for name, rows in inputs.lines().items():
        # On u = eˣ, the Laplace kernel is (the lesser u / the greater)^(1/ℓ).
        image = np.exp(rows)
        ratios = np.minimum.outer(image, image) / np.maximum.outer(image, image)
        for scale in inputs.LINE_SCALES:
            yield _searched("line", rows, Laplace(scale), input=name, scale=scale)
            pullback = Precomputed(ratios ** (1 / scale))
            yield _searched("pullback", np.arange(len(rows)), pullback, input=name, scale=scale)


def _other_kernels() -> Measurements:
    for name, similarities in inputs.other_similarities().items():
        yield _searched(name, np.arange(len(similarities)), Precomputed(similarities))


def _sparse_cluster() -> Measurements:
    rows, wide = inputs.sparse_cluster()
    atoms, weights = rows[[*range(99), -1]], np.append(np.full(99, 0.75 / 99), 0.25)
    yield "cluster_comparison_scale", comparison_scale(Laplace().space(rows))
    scales = {"median": np.median(pdist(rows[::4])) / 2, "spacing": np.median(pdist(wide)) / 2}
    for name, scale in scales.items():
        kernel = Laplace(scale)
        yield f"cluster_half_{name}", scale
        yield f"cluster_divergence_at_{name}", divergence(rows, atoms, kernel=kernel, y_weights=weights)
        found = coreset(rows, 100, kernel=kernel)
        yield f"cluster_optimised_at_{name}", found.divergence, witness_of(found)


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
