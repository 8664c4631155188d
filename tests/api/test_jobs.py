"""Assigning, unlike, shares, units and a least distance, against brute force on plain distance matrices."""

from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist, pdist, squareform
from scipy.stats import energy_distance

import kentropy as ke


def cloud(seed, rows=12, columns=2):
    return np.random.default_rng(seed).normal(size=(rows, columns))


def kinds():
    """Thirty objects of each kind, their kernel, and how to take some of them."""
    random, points = np.random.default_rng(0), cloud(0, 30, 4)
    texts = [" ".join(f"w{word}" for word in random.choice(25, 6)) for _ in range(30)]
    similar = np.exp(-cdist(points, points)) * (cdist(points, points) < 3)
    return {
        "laplace": (points, None),
        "gaussian": (points, ke.Gaussian()),
        "summary": (points, ke.Summary().learn(points)),
        "matern": (points, ke.Matern(nu=0.5)),
        "manhattan": (points, ke.Manhattan()),
        "cosine": (points, ke.Cosine()),
        "sparse": (csr_array(points), None),
        "tfidf": (np.array(texts, object), ke.Tfidf().learn(texts)),
        "tanimoto": (random.random((30, 64)) < 0.3, ke.Tanimoto()),
        "graphs": (np.fromiter((nx.gnm_random_graph(9, 8 + i // 2, i) for i in range(30)), object), None),
        "distances": (np.arange(30), ke.Distances(cdist(points, points))),
        "precomputed": (np.arange(30), ke.Precomputed(similar)),
        "function": (points[:, 0], ke.Custom(distance=lambda one, other: abs(one - other))),
    }


def distances_under(kernel, objects):
    with np.errstate(divide="ignore"):
        return (-kernel.power * np.log(kernel.with_scale(10.0)(objects))) ** (1 / kernel.power) * 10


def redundancy(K, rows):
    return np.log(K[np.ix_(rows, rows)].sum(axis=1)).mean()


def unit_distances(D, labels):
    members = np.eye(labels.max() + 1)[labels] / np.bincount(labels)
    means = members.T @ D @ members
    return means - (means.diagonal()[:, None] + means.diagonal()) / 2


@pytest.mark.parametrize("kind", kinds())
def test_every_job_takes_every_kernel_with_kept_rows_and_groups(kind):
    (X, kernel), groups = kinds()[kind], np.arange(30) // 15
    found = ke.diverse(X[:24], 4, kernel=kernel, unlike=X[18:], keep=[3], groups=groups[:24], quotas="equal")
    assert 3 in found.indices and np.bincount(groups[found.indices]).tolist() == [2, 2]
    assert found.indices.max() < 18

    D = distances_under(found.kernel, X)
    pick, distance = found.assign()
    np.testing.assert_allclose(distance, D[:24, found.indices].min(axis=1), atol=1e-6)
    np.testing.assert_allclose(distance, D[np.arange(24), pick], atol=1e-6)

    least = np.quantile(D[np.isfinite(D)], 0.3) * 1.001
    rows = ke.diverse(X, kernel=kernel, min_distance=least, keep=[20], groups=groups).indices
    near = (least > D) & (groups[:, None] == groups)
    assert 20 in rows and near[:, rows].any(axis=1).all() and near[np.ix_(rows, rows)].sum() == len(rows)

    units = np.arange(30) // 3
    for job in ke.diverse, ke.coreset:
        found = job(X, 4, kernel=kernel, units=units, keep=[4], groups=groups)
        assert 1 in found.labels and np.bincount(np.array(found.labels) // 5).tolist() == [2, 2]
        assert found.indices.tolist() == np.flatnonzero(np.isin(units, found.labels)).tolist()
    assert max(ke.diverse(X, 2, kernel=kernel, units=units, unlike=X[:1], keep=[29]).labels) == 9


@pytest.mark.parametrize("method", ["exact", "search"])
@pytest.mark.parametrize("seed", range(5))
def test_unlike_maximises_the_entropy_of_the_picks_and_the_others_together(seed, method):
    X, Y, quality = cloud(seed), cloud(seed + 10, 3), 0.2 * (seed % 2) * cloud(seed + 20)[:, 0]
    K = np.exp(-squareform(pdist(np.r_[X, Y])))
    best = min(
        combinations(range(12), 3),
        key=lambda rows: redundancy(K, [*rows, 12, 13, 14]) - quality[list(rows)].sum() / 6,
    )
    found = ke.diverse(X, 3, kernel=ke.Laplace(1.0), unlike=Y, quality=quality, method=method)
    assert tuple(found.indices) == best


def test_unlike_searches_many_rows_at_least_as_well_as_farthest_points():
    X, Y = cloud(0, 3000, 3), cloud(1, 500, 3) + np.array([1, 0, 0])
    rows, nearest = ke.diverse(X, 30, unlike=Y).indices, cdist(X, Y).min(axis=1)
    for _ in range(30):
        reach, nearest = nearest.max(), np.minimum(nearest, cdist(X, X[[nearest.argmax()]])[:, 0])
    assert min(pdist(X[rows]).min(), cdist(X[rows], Y).min()) > 0.97 * reach


def test_a_copy_of_what_is_owned_is_picked_only_for_want_of_others():
    X = np.arange(5.0)
    assert ke.diverse(X, 2, unlike=[0.0, 1.0], quality=[99, 99, 0, 0, 0]).indices.min() >= 2
    assert len(ke.diverse(X, 4, unlike=[0.0, 1.0]).indices) == 4
    assert ke.diverse(X, 2, unlike=[]).indices.tolist() == [0, 4]


def test_unlike_a_frame_is_in_the_units_of_the_data():
    X = pd.DataFrame({"a": [0.0, 100, 200, 300], "b": [0.0, 1, 2, 3.5]})
    assert ke.diverse(X, 1, unlike=X.iloc[:1] - 1).indices.tolist() == [3]
    assert ke.diverse(X, 1, unlike=(X.iloc[3:] + 1)[["b", "a"]]).indices.tolist() == [0]


@pytest.mark.parametrize("seed", range(4))
def test_a_least_distance_takes_rows_in_order_of_quality(seed):
    X, Y, quality = cloud(seed, 1500), cloud(9, 5), cloud(seed + 1, 1500)[:, 0] * (seed % 2)
    D, expected = cdist(X, X), []
    for row in sorted(range(1500), key=lambda row: -quality[row]):
        if (D[row, expected] >= 0.1).all() and cdist(X[[row]], Y).min() >= 0.1:
            expected.append(row)
    assert ke.diverse(X, min_distance=0.1, quality=quality, unlike=Y).indices.tolist() == sorted(expected)


def test_rows_exactly_the_least_distance_apart_both_stay():
    assert ke.diverse([0, 1, 2, 2, 3, 4], min_distance=2).indices.tolist() == [0, 2, 5]


@pytest.mark.parametrize("job", [ke.diverse, lambda X, n: ke.coreset(X, n, equal_weights=True)])
def test_a_share_and_its_rest_split_the_rows(job):
    X = cloud(0, 700).round(1)
    found = job(X, 0.8)
    assert len(found.indices) == 560 and sorted([*found.indices, *found.rest]) == list(range(700))
    assert (found.assign().pick[found.indices] == found.indices).all()
    assert len(job(X, 1e-9).indices) == 1


@pytest.mark.parametrize("seed", range(4))
def test_diverse_units_are_the_best_subset_by_half_the_energy_distance(seed):
    X, labels = cloud(seed, 40), np.r_[0:8, np.random.default_rng(seed).integers(8, size=32)]
    D = unit_distances(cdist(X, X), labels)
    best = min(combinations(range(8), 3), key=lambda units: redundancy(np.exp(-D / 0.3), list(units)))
    found = ke.diverse(X, 3, kernel=ke.Laplace(0.3), units=labels, method="exact")
    assert tuple(found.labels) == best and found.exhaustive
    pick, distance = found.assign()
    np.testing.assert_allclose(distance, D[labels][:, best].min(axis=1), atol=1e-12)
    np.testing.assert_allclose(distance, D[labels, labels[pick]], atol=1e-12)


def test_the_distance_between_units_agrees_with_scipy_and_large_units_are_sampled():
    x, y = cloud(0, 100)[:, 0], cloud(1, 5000)[:, 0] + 2
    for size, tolerance in (200, 1e-12), (5000, 0.1):
        found = ke.diverse(np.r_[x, y[:size]], 2, units=[0] * 100 + [1] * size)
        assert found.units.closest_pair == pytest.approx(energy_distance(x, y[:size]) ** 2 / 2, rel=tolerance)


@pytest.mark.parametrize("job", [ke.diverse, ke.coreset])
def test_units_of_one_row_change_nothing(job):
    X, kernel = cloud(3, 14), ke.Laplace(1.0)
    plain, single = job(X, 4, kernel=kernel), job(X, 4, kernel=kernel, units=list("abcdefghijklmn"))
    assert single.indices.tolist() == plain.indices.tolist()
    np.testing.assert_allclose(single.weights, plain.weights, atol=1e-7)


def test_a_unit_weighs_what_its_rows_do():
    X, units = [0, 1, 1, 0, 5, 7, 9], list("aabbccd")
    found = ke.coreset(X, 3, units=units, sample_weight=[1, 1, 2, 2, 1, 3, 0])
    assert found.labels == ["a", "c"]
    np.testing.assert_allclose(found.weights, [0.3, 0.3, 0.1, 0.3])
    assert ke.coreset(X, 0.75, units=units, equal_weights=True).weights.std() < 1e-15


def test_representative_days_match_means_and_duration_curves_far_better_than_random_days():
    random = np.random.default_rng(0)
    days = np.arange(120 * 12) // 12
    X = np.exp(0.5 * (random.normal(size=(120, 3))[days] + random.normal(size=(len(days), 3))))
    levels = np.linspace(0.02, 0.98, 49)

    def errors(rows, weights):
        curves = np.quantile(X[rows], levels, axis=0, weights=weights, method="inverted_cdf")
        return np.abs(weights @ X[rows] - X.mean(0)).mean(), np.abs(curves - np.quantile(X, levels, 0)).mean()

    found = ke.coreset(X, 8, units=days)
    chance = [errors(np.isin(days, random.choice(120, 8, False)), np.full(96, 1 / 96)) for _ in range(20)]
    assert (np.array(errors(found.indices, found.weights)) < np.median(chance, axis=0) * [0.2, 0.4]).all()


@pytest.mark.parametrize("n", [5, 20, 60])
@pytest.mark.parametrize("kind", ["texts", "embeddings", "fingerprints"])
def test_quality_takes_the_best_topics_and_no_near_copies(kind, n):
    random, topics = np.random.default_rng(0), np.arange(240) // 3
    if kind == "texts":
        X = [
            " ".join([*(f"t{topic}w{word}" for word in range(8)), f"end{row % 3}"])
            for row, topic in enumerate(topics)
        ]
    elif kind == "embeddings":
        X = random.normal(size=(80, 384))[topics] + 0.25 * random.normal(size=(240, 384))
    else:
        X = (random.random((80, 1024)) < 0.05)[topics] | (random.random((240, 1024)) < 0.003)
    kernel = {"texts": "tfidf", "embeddings": "cosine", "fingerprints": "tanimoto"}[kind]
    found = ke.diverse(X, n, kernel=kernel, quality=0.9 - 0.004 * topics - 0.001 * (np.arange(240) % 3))
    assert len(set(topics[found.indices])) == n and topics[found.indices].mean() < n / 2 + 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "either n"),
        ({"n": 2, "min_distance": 1}, "either n"),
        ({"n": 1.5}, "a share below 1"),
        ({"min_distance": float("nan")}, "positive, finite"),
        ({"min_distance": 1, "method": "exact"}, "needs no search"),
        ({"min_distance": 99, "unlike": [[0, 0]]}, "no row is left"),
        ({"n": 2, "unlike": [[0, 0, 0]]}, "unlike: X has 2 columns but Y has 3"),
        ({"n": 3, "units": list("aabb")}, "the 2 units"),
        ({"n": 1, "units": list("ab")}, "units must hold one label"),
        ({"n": 1, "units": [1, 1, np.nan, 2]}, r"units\[2\] is missing"),
        ({"n": 1, "units": pd.array([1, None, 2, 2])}, r"units\[1\] is missing"),
        ({"n": 1, "units": list("aabb"), "groups": list("xyyy")}, "'a' has rows in the groups 'x' and 'y'"),
    ],
)
def test_a_request_that_makes_no_sense_is_refused(arguments, message):
    with pytest.raises(ke.InputError, match=message):
        ke.diverse(cloud(0, 4), **arguments)


def test_a_few_picks_among_many_units_have_their_energy_distances():
    random = np.random.default_rng(0)
    labels = random.permutation(np.repeat(np.arange(1100), random.integers(1, 6, 1100)))
    points = random.normal(size=(len(labels), 3))
    picked = ke.diverse(points, 6, units=labels)
    blocks = [points[labels == label] for label in picked.labels]
    means = np.array([[cdist(one, other).mean() for other in blocks] for one in blocks])
    energies = means - (np.diag(means) + np.diag(means)[:, None]) / 2
    assert picked.units.closest_pair == pytest.approx(energies[np.triu_indices(6, 1)].min(), rel=1e-12)
