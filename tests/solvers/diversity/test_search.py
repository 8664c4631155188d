import numpy as np
import plain
import pytest
from scipy.spatial.distance import cdist, pdist

import kentropy as ke
from kentropy.kernels.base import Space

RANDOM = np.random.default_rng(0)
DIRECTIONS = RANDOM.normal(size=(1500, 384))
INPUTS = {
    "plane": plain.clusters(0, 3000, 2),
    "ten dimensions": plain.clusters(0, 3000, 10),
    "heavy tails": RANDOM.standard_t(2, (3000, 4)),
    "unit vectors": DIRECTIONS / np.linalg.norm(DIRECTIONS, axis=1, keepdims=True),
    "far from the origin": 5e4 + 1e-3 * RANDOM.random((3000, 2)) + 1e3 * (np.arange(3000) == 5)[:, None],
}


def farthest_points(points, n, start=0):
    rows, nearest = [start], np.inf
    while len(rows) < n:
        nearest = np.minimum(nearest, cdist(points[rows[-1:]], points)[0])
        rows.append(nearest.argmax())
    return rows


@pytest.mark.parametrize("name", INPUTS)
def test_lazy_farthest_points_are_the_plain_ones(name):
    space = ke.Laplace().space(INPUTS[name])
    for pick in type(space).farthest_points, Space.farthest_points:
        assert pick(space, np.full(len(space), np.inf), 40)[0].tolist() == farthest_points(INPUTS[name], 40)


@pytest.mark.parametrize("name", INPUTS)
def test_default_search_is_less_redundant_and_no_closer_than_farthest_points(name):
    points = INPUTS[name]
    found = ke.diverse(points, 40)
    assert found.closest_pair == pytest.approx(pdist(points[found.indices]).min())
    for start in 0, 1, 2:
        peer = ke.Selection.of(points, farthest_points(points, 40, start), kernel=found.kernel)
        assert 0 < found.redundancy < 0.75 * peer.redundancy
        assert found.closest_pair >= peer.closest_pair


@pytest.mark.parametrize("name", INPUTS)
def test_fast_never_narrows_the_closest_pair_of_its_start(name):
    points = INPUTS[name]
    start = pdist(points[farthest_points(points, 40)]).min()
    assert all(
        ke.diverse(points, 40, method="fast", seed=seed).closest_pair >= start * (1 - 1e-12)
        for seed in range(5)
    )


@pytest.mark.parametrize("method", ["search", "fast"])
@pytest.mark.parametrize("scale", [1e-9, 0.05, 1, 30, 1e12])
def test_any_scale_is_no_worse_than_farthest_points(scale, method):
    points, kernel = INPUTS["plane"], ke.Laplace(scale)
    found = ke.diverse(points, 30, kernel=kernel, method=method)
    assert found.entropy >= ke.entropy(points[farthest_points(points, 30)], kernel=kernel)
    assert scale > 1 or found.closest_pair > 0.5 * pdist(points[farthest_points(points, 30)]).min()


def test_search_finds_the_optimum_of_most_small_problems():
    random, found = np.random.default_rng(0), []
    for seed in range(60):
        points, n = (
            plain.clusters(seed, random.integers(10, 50), random.choice([1, 2, 10])),
            random.integers(2, 7),
        )
        kernel = ke.Laplace(10 ** random.uniform(-0.5, 1.5))
        search, exact = (
            ke.diverse(points, n, kernel=kernel, method=method) for method in ("search", "exact")
        )
        assert search.redundancy >= exact.redundancy * (1 - 1e-9)
        found.append(search.redundancy <= exact.redundancy * (1 + 1e-9))
    assert np.mean(found) >= 0.95


def test_the_default_scale_follows_n_and_not_the_seed_or_method():
    points = INPUTS["plane"]
    scales = {
        ke.diverse(points, 50, seed=seed, method=method).kernel.scale
        for seed in (0, 1)
        for method in ("search", "fast")
    }
    assert list(scales) == [pytest.approx(pdist(points[farthest_points(points, 50)]).min() / 16)]


def test_redundancy_keeps_its_digits_and_the_effective_count_stays_informative():
    assert ke.diverse([0, 100], 2, kernel=ke.Laplace(1)).redundancy == pytest.approx(
        np.exp(-100), rel=1e-12, abs=0
    )
    found = ke.diverse(INPUTS["plane"], 40)
    at_comparison_scale = ke.Selection.of(INPUTS["plane"], found.indices)
    assert found.effective_count == pytest.approx(np.exp(at_comparison_scale.entropy))
    assert found.effective_count < 20


def test_many_places_and_kept_rows_take_turns():
    points = INPUTS["plane"]
    first = ke.diverse(points, 100, method="fast")
    found = ke.diverse(points, 700, keep=first.indices, method="fast")
    assert len(np.union1d(found.indices, first.indices)) == 700
    assert (
        found.redundancy
        < ke.Selection.of(points, farthest_points(points, 700), kernel=found.kernel).redundancy
    )


def test_quality_is_traded_against_diversity():
    points = INPUTS["plane"]
    quality = points[:, 0] / points[:, 0].std()
    found = [ke.diverse(points, 20, quality=strength * quality) for strength in (0, 0.3, 1e4)]
    assert np.all(np.diff([quality[each.indices].mean() for each in found]) > 0)
    assert np.all(np.diff([each.closest_pair for each in found]) < 0)
    assert set(found[-1].indices) == set(np.argsort(-quality)[:20])
