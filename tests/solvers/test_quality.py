"""The searches at realistic sizes, against references that share no code with them.

Each bar is a little above the measured ratio, by about as much as rounding on another processor moves it.
"""

import numpy as np
import plain
import pytest
from scipy.optimize import nnls
from scipy.spatial.distance import cdist, pdist

import kentropy as ke


def refined_herding(K, n):
    """Herding, three passes of replacement, and the weights of least MMD."""
    means, rows = K.mean(axis=1), []
    for _ in range(4 * n):
        others = rows[-(n - 1) :]
        costs = K[others].sum(axis=0) - (len(others) + 1) * means
        costs[others] = np.inf
        rows = [*others, int(costs.argmin())]
    root = np.linalg.cholesky(K[np.ix_(rows, rows)] + 100)
    weights = nnls(root.T, np.linalg.solve(root, means[rows] + 100))[0]
    return rows, weights / weights.sum()


def swapped_to_a_standstill(K, rows):
    """Replace each row by the one least similar to the rest, until none moves."""
    rows, moved = list(rows), True
    while moved:
        moved = False
        for slot, old in enumerate(rows):
            crowding = K[rows[:slot] + rows[slot + 1 :]].sum(axis=0)
            if crowding.min() < crowding[old] * (1 - 1e-9):
                rows[slot], moved = int(crowding.argmin()), True
    return rows


@pytest.mark.parametrize(
    ("dimensions", "medians", "bars"),
    [(2, 0.5, (0.94, 0.99)), (10, 0.5, (0.955, 1.02)), (10, 8, (0.955, 1.02))],
)
def test_a_coreset_keeps_its_ratio_to_refined_herding(dimensions, medians, bars):
    points, p = plain.clusters(5, 2500, dimensions), np.full(2500, 1 / 2500)
    kernel = ke.Laplace(medians * np.median(pdist(points)))
    entropy = plain.entropy(points, p, kernel)
    rows, weights = refined_herding(plain.gram(points, points, kernel), 60)
    reference = plain.cross_entropy(points, p, points[rows], weights, kernel) - entropy
    for method, bar in zip(("search", "fast"), bars, strict=True):
        found = ke.coreset(points, 60, kernel=kernel, method=method)
        ratio = (
            plain.cross_entropy(points, p, points[found.indices], found.weights, kernel) - entropy
        ) / reference
        assert ratio < bar


@pytest.mark.parametrize(("dimensions", "bar"), [(2, 0.72), (10, 0.83), (50, 0.74)])
def test_a_diverse_set_beats_descent_from_farthest_points_by_its_usual_margin(dimensions, bar):
    points = plain.clusters(5, 2500, dimensions)
    found, distances, rows = ke.diverse(points, 60, method="search"), cdist(points, points), [0]
    while len(rows) < 60:
        rows.append(int(distances[rows].min(axis=0).argmax()))
    K = np.exp(-distances / found.kernel.scale)
    ours, reference = (
        np.log1p((K[np.ix_(each, each)] - np.eye(60)).sum(axis=1)).mean()
        for each in (found.indices, swapped_to_a_standstill(K, rows))
    )
    assert ours < bar * reference


def test_a_planted_optimum_is_approached_among_thousands_of_rows():
    """No 25 points of a square are farther apart than those of its grid."""
    grid = np.array([(x, y) for x in range(5) for y in range(5)], float)
    points = np.r_[np.random.default_rng(0).uniform(0, 4, (3000, 2)), grid]
    assert ke.diverse(points, 25).closest_pair > 0.85
