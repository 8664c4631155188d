import numpy as np
import plain
import pytest
from scipy.spatial.distance import cdist, pdist

import kentropy as ke
from kentropy.scoring import estimates
from kentropy.scoring.coverage import coverage_radius
from kentropy.scoring.distribution import Distribution


def test_the_estimate_is_within_its_standard_error_despite_an_outlier():
    x, kernel = plain.clusters(0, 6000, 3), ke.Laplace(3)
    x[17] = 1e4
    p, q = Distribution.on(kernel.space(x)), Distribution.on(kernel.space(x[100:140]))
    value, error = estimates.divergence(p, q, kernel)
    assert abs(value - ke.divergence(x, x[100:140], kernel=kernel)) < 4 * error < 0.1 * value


@pytest.mark.parametrize("atoms", [40, 1500])
@pytest.mark.parametrize("summary", [True, False])
def test_standard_errors_are_the_size_of_the_errors_on_heavy_tails(atoms, summary):
    random, misses = np.random.default_rng(0), []
    for _ in range(16):
        x, masses, weights = random.standard_t(2, (3000, 3)), random.random(3000), random.random(atoms)
        kernel = ke.Summary().learn(x) if summary else ke.Laplace(1.0)
        rows, chosen = kernel.spaces(x, x[:atoms])
        exact = ke.divergence(x, x[:atoms], kernel=kernel, x_weights=masses, y_weights=weights)
        p, q = Distribution.on(rows, masses), Distribution.on(chosen, weights)
        value, error = estimates.divergence(p, q, kernel)
        assert error < exact / 4
        misses.append((value - exact) / error)
    assert abs(np.mean(misses)) < 1 and 0.5 < np.std(misses) < 1.7


@pytest.mark.parametrize("atoms", [10, 1100])
def test_one_row_that_is_unrelated_to_every_atom_makes_the_estimate_infinite(atoms):
    similarity = np.exp(-cdist(*[np.random.default_rng(0).normal(size=(1200, 2))] * 2))
    similarity[-1, :-1] = similarity[:-1, -1] = 0
    kernel = ke.Precomputed(similarity).with_scale(1.0)
    p, q = (Distribution.on(space) for space in kernel.spaces(np.arange(1200), np.arange(atoms)))
    assert estimates.divergence(p, q, kernel) == (np.inf, 0)


@pytest.mark.parametrize("scale", [1e-3, 1.0])
def test_the_redundancys_error_allows_for_a_rare_pair_of_twins(scale):
    x = np.indices((50, 50)).reshape(2, -1).T / 20.0
    for twin in range(1, 6):
        rows = np.vstack([x, x[twin]])
        similarity = np.exp(-cdist(rows, rows) / scale)
        np.fill_diagonal(similarity, 0)
        (value, error), closest = estimates.crowding(ke.Laplace().space(rows), ke.Laplace(scale))
        assert abs(value - np.log1p(similarity.sum(axis=1)).mean()) < 4 * error < 0.05
        assert closest in (0, pytest.approx(pdist(x).min()))


@pytest.mark.parametrize("atoms", [1, 128, 129, 900, 2000])
def test_the_coverage_radius_is_exact(atoms):
    for seed in range(4):
        x = np.random.default_rng(seed).random((2000, 2 + seed))
        radius = coverage_radius(*ke.Laplace().spaces(x, x[:atoms]))
        assert radius == pytest.approx(cdist(x, x[:atoms]).min(axis=1).max(), rel=1e-12)
