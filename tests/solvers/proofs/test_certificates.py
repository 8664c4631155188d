"""What `exhaustive` and `gap` promise, on awkward inputs, against an oracle that shares no code."""

from itertools import combinations

import numpy as np
import pytest
from coreset_oracle import exact_cross_entropy, least_cross_entropy
from scipy.spatial.distance import cdist
from small_problems import points, similarity_matrix

import kentropy as ke
from kentropy.solvers.coresets import dense, exact_supports, weights

TALLY = np.repeat([1.0, 2, 3, 4, 500], [5000, 10, 500, 5000, 1])
INDEFINITE = np.array([[1, 0, 0.9, 0.7], [0, 1, 0.9, 0.9], [0.9, 0.9, 1, 0.9], [0.7, 0.9, 0.9, 1]])


def in_the_plane(values):
    """The same distances, but not for the solver of the line."""
    return np.column_stack([values, np.zeros(len(values))])


def awkward(random, kind):
    """The objects, their kernel and masses, and -log K."""
    size = int(random.integers(4, 7))
    masses = 10.0 ** (-random.choice([0, 3, 8, 14]) * random.random(size))
    if kind == "matrix":
        K = similarity_matrix(random, size).clip(min=1e-3)
        return np.arange(size), ke.Precomputed(K), masses, -np.log(K)
    if kind.endswith("tally"):
        values = np.append(np.arange(1.0, size), random.choice([30, 500, 1e6]))
        X = values[:, None] if kind == "tally" else in_the_plane(values)
        masses, scale = np.append(random.choice([1, 10, 500, 5000], size - 1), 1.0), random.uniform(0.3, 3)
    else:
        X, scale = points(random, size, 1 if kind == "line" else 2), random.choice([1e-6, 0.02, 0.3, 1, 30])
    return X, ke.Laplace(scale), masses, cdist(X, X) / scale


@pytest.mark.parametrize("kind", ["tally", "plane tally", "line", "plane", "matrix"])
@pytest.mark.parametrize("seed", range(12))
def test_no_oracle_or_search_beats_an_exhaustive_coreset(kind, seed):
    random = np.random.default_rng(seed)
    X, kernel, masses, exponents = awkward(random, kind)
    n = int(random.integers(1, min(len(X), 4) + 1))
    keep = random.choice(len(X), random.integers(n + 1) if seed % 3 == 0 else 0, replace=False)
    found, searched = (
        ke.coreset(X, n, kernel=kernel, method=method, keep=keep, sample_weight=masses)
        for method in ("exact", "search")
    )
    value = exact_cross_entropy(exponents, masses, found.indices, found.weights)
    best = least_cross_entropy(exponents, masses, n, keep=keep)
    assert found.exhaustive
    assert (found.gap is not None) == (kind in ("tally", "line") or n == 1)
    assert value <= best + (1e-9 * abs(best) if found.gap is None else found.gap) + 1e-15
    assert value <= searched.cross_entropy + 2e-10 * abs(value) + 1e-15


@pytest.mark.parametrize("X", [TALLY, in_the_plane(TALLY)], ids=["line", "plane"])
@pytest.mark.parametrize("method", ["auto", "exact"])
def test_a_light_far_value_keeps_its_weight(X, method):
    found = ke.coreset(X, 4, kernel=ke.Laplace(1.25), method=method)
    assert found.exhaustive
    assert TALLY[found.indices].tolist() == [1, 3, 4, 500]
    assert found.divergence == pytest.approx(1.77e-6, abs=5e-9)


@pytest.mark.parametrize("method", ["auto", "exact"])
def test_an_indefinite_kernel_does_no_worse_with_more_rows(method):
    found = [
        ke.coreset(
            np.arange(4), n, kernel=ke.Precomputed(INDEFINITE), method=method, sample_weight=[1, 20, 5, 3]
        )
        for n in (2, 3, 4)
    ]
    assert [one.divergence for one in found] == pytest.approx([-0.147] * 3, abs=5e-4)
    assert all(one.exhaustive and one.gap is None for one in found)


@pytest.mark.parametrize("seed", range(25))
def test_an_exhaustive_coreset_never_worsens_as_n_grows(seed):
    random = np.random.default_rng(seed)
    kernel, masses = ke.Precomputed(similarity_matrix(random, 6).clip(min=0.01)), random.random(6) ** 3
    scores = [
        ke.coreset(np.arange(6), n, kernel=kernel, sample_weight=masses).cross_entropy for n in range(1, 7)
    ]
    assert np.diff(scores).max() <= 1e-9


def test_taking_every_row_is_proved_best_only_on_the_line():
    X = np.random.default_rng(0).normal(size=(60, 2))
    on_line, off_line = (
        ke.coreset(rows, 60, kernel=ke.Laplace(1.0), method="exact") for rows in (X[:, 0], X)
    )
    assert (on_line.exhaustive, on_line.gap, on_line.divergence) == (True, 0, 0)
    assert (off_line.exhaustive, off_line.gap, off_line.divergence) == (False, None, 0)


@pytest.mark.parametrize("seed", range(40))
def test_fits_meet_the_kkt_conditions_across_many_orders_of_mass(seed):
    random = np.random.default_rng(seed)
    X, masses = points(random, 9, 2), 10.0 ** (-12 * random.random(9))
    rows, K = np.sort(random.choice(9, 5, replace=False)), np.exp(-cdist(X, X) / 0.3)
    masses /= masses.sum()
    small = np.full(5, 0.2)
    assert dense.fit_support(dense.dense_problem(-np.log(K), masses), rows, small, 1e-10)[1]
    for w in (small, ke.fit_weights(X, rows, kernel=ke.Laplace(0.3), sample_weight=masses).weights):
        typical = K[:, rows] @ w
        ratios = K[rows] @ masses / typical[rows]
        gradient = (
            1 - K[rows] @ (masses / typical) - ratios + K[np.ix_(rows, rows)] @ (w * ratios / typical[rows])
        )
        assert gradient.min() > -1e-7
        assert gradient[w > 1e-30].max() < 1e-7


def test_a_fit_that_falls_short_is_reported_and_proves_nothing(monkeypatch):
    X, kernel = np.random.default_rng(0).normal(size=(8, 2)), ke.Laplace(1.0)
    scan = exact_supports._scan
    monkeypatch.setattr(exact_supports, "_scan", lambda *arguments: (*scan(*arguments)[:3], False))
    assert not ke.coreset(X, 3, kernel=kernel, method="exact").exhaustive
    monkeypatch.setattr(weights, "MOST_STEPS", 0)
    with pytest.warns(RuntimeWarning, match="KKT"):
        assert not ke.coreset(X, 3, kernel=kernel, method="search", keep=[0, 1, 2]).exhaustive


def redundancy(X, rows, scale):
    return np.log(np.exp(-cdist(X[list(rows)], X[list(rows)]) / scale).sum(axis=1)).mean()


@pytest.mark.parametrize("order", [1, -1])
def test_the_best_copy_makes_up_the_number(order):
    found = ke.diverse([0, 0, 0.1, 0.1, 10, 10][::order], 4, kernel=ke.Laplace(1), method="exact")
    assert found.entropy == pytest.approx(0.717, abs=5e-4)


@pytest.mark.parametrize("seed", range(30))
def test_copies_are_chosen_as_brute_force_chooses_them(seed):
    random = np.random.default_rng(seed)
    labels = random.permutation(np.append(np.arange(4), random.integers(4, size=7)))
    X, n = random.normal(size=(4, 1 + seed % 2))[labels], int(random.integers(5, 11))
    quality = random.choice([0, 0.3, 1], 11) * (seed % 3 == 0)
    found = ke.diverse(X, n, kernel=ke.Laplace(1.0), method="exact", quality=quality)
    allowed = [rows for rows in combinations(range(11), n) if len(set(labels[list(rows)])) == 4]
    scores = [redundancy(X, rows, 1.0) - quality[list(rows)].mean() for rows in allowed]
    assert found.exhaustive
    assert found.redundancy - quality[found.indices].mean() == pytest.approx(min(scores), abs=1e-10)


def test_many_copies_are_one_choice():
    X = np.repeat([0.0, 0.1, 10.0], 100)
    found = ke.diverse(X, 40, kernel=ke.Laplace(1.0), method="exact")
    counts = [(a, b, 40 - a - b) for a in range(1, 39) for b in range(1, 40 - a)]
    assert found.exhaustive
    assert found.redundancy == pytest.approx(
        min(redundancy(X[:, None], np.repeat([0, 100, 200], one), 1) for one in counts)
    )


@pytest.mark.parametrize("huge", [1e6, 1e12, 1e18, 1e308])
@pytest.mark.parametrize("method", ["auto", "exact"])
def test_a_huge_quality_does_not_hide_the_rest_of_the_choice(huge, method):
    random = np.random.default_rng(0)
    X, small = random.normal(size=(14, 2)), 0.1 * random.random(14)
    quality = np.concatenate([[huge, -huge], small[2:]])
    found = ke.diverse(X, 5, kernel=ke.Laplace(1.0), method=method, quality=quality)
    best = min(
        combinations(range(2, 14), 4),
        key=lambda rows: redundancy(X, [0, *rows], 1) - small[list(rows)].sum() / 5,
    )
    assert found.exhaustive
    assert found.indices.tolist() == [0, *best]
