import numpy as np
import plain
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits

import kentropy as ke
from kentropy.methods import METHODS


def test_prototypes_train_a_classifier_as_well_as_k_means_rows():
    (points, labels), accuracies = load_digits(return_X_y=True), []
    for seed in range(6):
        pool, test = np.split(np.random.default_rng(seed).permutation(len(points)), [1200])
        centres = KMeans(40, random_state=seed).fit(points[pool]).cluster_centers_
        ours = ke.coreset(points[pool], 40, purpose="prototypes").indices
        for rows in pool[ours], pool[cdist(centres, points[pool]).argmin(axis=1)]:
            accuracies.append(
                np.mean(labels[rows[cdist(points[test], points[rows]).argmin(axis=1)]] == labels[test])
            )
    assert np.mean(accuracies[::2]) >= np.mean(accuracies[1::2])


@pytest.mark.parametrize(
    "points",
    [
        plain.clusters(0, 3000, 2),
        plain.clusters(1, 3000, 20),
        np.r_[plain.clusters(2, 20_000, 3), np.full((8, 3), 3000.0) + np.arange(8)[:, None]],
    ],
)
def test_the_mean_distance_is_close_to_that_of_full_k_medoids(points):
    ours, full = ke.coreset(points, 30, purpose="prototypes"), METHODS["k_medoids"](points, 30)
    costs = [cdist(points, points[found.indices]).min(axis=1).mean() for found in (ours, full)]
    assert costs[0] < 1.02 * costs[1]


def test_kept_prototypes_are_extended_into_what_they_leave_uncovered():
    clusters = np.arange(1200) % 6
    points = 50 * np.eye(6)[clusters] + np.random.default_rng(0).normal(size=(1200, 6))
    found = ke.coreset(points, 7, purpose="prototypes", keep=[0, 6, 1])
    assert {0, 1, 6} <= set(found.indices) and set(clusters[found.indices]) == set(range(6))
