import numpy as np
import plain
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster.vq import kmeans2
from scipy.spatial.distance import cdist, pdist

import kentropy as ke


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.sampled_from([ke.Laplace, ke.Gaussian]), st.floats(-0.3, 2), st.booleans())
def test_weights_satisfy_the_kkt_conditions(seed, kind, log_scale, given_rows):
    random = np.random.default_rng(seed)
    points, n = plain.clusters(seed, random.choice([25, 1200]), random.integers(1, 5)), random.integers(1, 16)
    p, kernel = random.dirichlet(np.ones(len(points))), kind(10**log_scale * kind.power**2)
    if given_rows:
        found = ke.fit_weights(points, range(n), kernel=kernel, sample_weight=p)
    else:
        found = ke.coreset(points, n, kernel=kernel, sample_weight=p, method="fast")
    assert plain.kkt_residual(points, p, points[found.indices], found.weights, kernel) < 1e-8


def test_weights_at_the_extreme_scales():
    rows = [3, 9, 15, 18]
    narrow = ke.fit_weights(plain.ESSAY, [2, 9, 15, 18], kernel=ke.Laplace(1e-5))
    assert narrow.weights == pytest.approx([0.3, 0.35, 0.25, 0.1])
    # The energy distance is quadratic in the weights, so its minimum solves a linear system.
    distances = np.abs(plain.ESSAY[rows, None] - plain.ESSAY)
    system = np.block([[distances[:, rows], np.ones((4, 1))], [np.ones(4), 0]])
    expected = np.linalg.solve(system, np.r_[distances.mean(axis=1), 1])[:4]
    assert ke.fit_weights(plain.ESSAY, rows, kernel=ke.Laplace(1e12)).weights == pytest.approx(
        expected, abs=1e-8
    )


def test_search_finds_the_optimum_of_most_small_problems():
    random, found = np.random.default_rng(0), []
    for seed in range(60):
        points, n = (
            plain.clusters(seed, random.integers(10, 30), random.choice([1, 2, 10])),
            random.integers(2, 6),
        )
        kernel = ke.Laplace(10 ** random.uniform(-1, 1.5))
        search, exact = (
            ke.coreset(points, n, kernel=kernel, method=method) for method in ("search", "exact")
        )
        assert search.cross_entropy >= exact.cross_entropy - 1e-9
        found.append(search.cross_entropy <= exact.cross_entropy + 1e-9)
    assert np.mean(found) >= 0.95


@pytest.mark.parametrize("scale", [0.01, 0.5, 3, 100])
@pytest.mark.parametrize(
    "points", [plain.clusters(1, 2000, 6), np.random.default_rng(1).standard_t(2, (5000, 3))]
)
def test_search_beats_k_means_with_refitted_weights(points, scale):
    rows = cdist(kmeans2(points, 30, minit="++", rng=0)[0], points).argmin(axis=1)
    kernel = ke.Laplace(scale)
    assert (
        ke.coreset(points, 30, kernel=kernel).cross_entropy
        < ke.fit_weights(points, rows, kernel=kernel).cross_entropy
    )


@pytest.mark.parametrize("dimensions", [16, 100])
def test_search_beats_the_most_central_rows_of_a_gaussian(dimensions):
    points = np.random.default_rng(0).normal(size=(1500, dimensions))
    kernel = ke.Laplace(np.median(pdist(points)) / 2)
    central = ke.fit_weights(points, np.argsort(np.linalg.norm(points, axis=1))[:30], kernel=kernel)
    assert 0 < ke.coreset(points, 30, kernel=kernel).divergence < central.divergence


def test_sample_weights_act_as_copies():
    points, counts = plain.clusters(0, 15, 2), np.random.default_rng(0).integers(0, 4, 15)
    weighted, repeated = (
        ke.coreset(points, 4, sample_weight=counts),
        ke.coreset(np.repeat(points, counts, axis=0), 4),
    )
    assert weighted.kernel.scale == repeated.kernel.scale
    assert weighted.weights == pytest.approx(repeated.weights)
    assert weighted.divergence == pytest.approx(repeated.divergence)
    assert counts[weighted.indices].all()


def test_a_large_coreset_is_chosen_by_region_and_keeps_its_promises():
    points, groups = plain.clusters(0, 2400, 3), np.arange(2400) % 3
    found = ke.coreset(points, 600, method="fast", keep=range(30), groups=groups)
    assert np.bincount(groups[np.unique(found.indices)]).tolist() == [200] * 3
    assert found.indices[:30].tolist() == list(range(30))
    assert found.divergence < 0.7 * ke.fit_weights(points, range(600)).divergence


def test_unrelated_blocks_each_get_an_atom():
    kernel = ke.Precomputed(np.kron(np.eye(12), 0.5 + 0.5 * np.eye(100)))
    assert sorted(ke.coreset(range(1200), 12, kernel=kernel).indices // 100) == list(range(12))


def test_too_many_given_rows_are_refused():
    with pytest.raises(ValueError, match="at most 10,000 rows, not 10,001"):
        ke.fit_weights(np.arange(20_000), range(10_001))


@pytest.mark.parametrize(
    "points", [plain.clusters(0, 700, 2), np.random.default_rng(0).standard_cauchy((700, 3))]
)
def test_the_comparison_scale_is_half_the_median_distance_between_distinct_rows(points):
    padded = np.r_[points, np.repeat(points[:1], 2000, axis=0)]
    assert ke.Selection.of(padded, [0]).kernel.scale == pytest.approx(np.median(pdist(points)) / 2)


@pytest.mark.parametrize(
    ("dimensions", "dense", "sparse", "spread", "centres"),
    [(100, 3000, 999, 3, 1), (200, 5000, 400, 2.2, 1), (64, 3000, 900, 3.5, 4)],
)
def test_no_cluster_is_handed_to_its_centre(dimensions, dense, sparse, spread, centres):
    random = np.random.default_rng(0)
    points = np.r_[
        random.normal(size=(dense, dimensions)) + 200 * np.eye(dimensions)[0],
        spread * random.normal(size=(sparse, dimensions)),
        0.05 * random.normal(size=(centres, dimensions)),
    ]
    for n in 2, 10, 100:
        found = ke.coreset(points, n, method="fast")
        assert found.divergence > 0
    assert found.weights[found.indices >= dense + sparse].sum() < 0.6 * sparse / len(points)
    wide = points[dense:]
    for kernel in found.kernel, ke.Selection.of(points, [0]).kernel:
        assert ke.divergence(wide, points[-1:], kernel=kernel) > 0
    assert ke.divergence(wide, points[-1:], kernel=ke.Laplace(np.median(pdist(points[::5])) / 2)) < 0
