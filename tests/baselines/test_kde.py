from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize, minimize_scalar
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_normal, norm
from sklearn.neighbors import KernelDensity

from kentropy import kde_coreset
from kentropy.datasets.generators import mixture, worked_example

POINTS, HELD_OUT = np.split(mixture(np.random.default_rng(0), 2300, 2)[0], [300])


def brute_force(points, n, widths=None):
    """The best likelihood over supports, by a general optimiser from several bandwidths."""

    def loss(parameters, rows):
        width = np.exp(parameters[-1]) if widths is None else widths[rows]
        bumps = -0.5 * ((points[:, None] - points[rows]) / width) ** 2 - np.log(width * np.sqrt(2 * np.pi))
        return -np.logaddexp.reduce(bumps + np.log(softmax(parameters[:n]) + 1e-300), axis=1).mean()

    return max(
        -minimize(loss, [0.0] * n + [start], args=(list(rows),), method="L-BFGS-B").fun
        for rows in combinations(range(len(points)), n)
        for start in ([-2.0, 0.5] if widths is None else [0.0])
    )


def test_density_matches_scikit_learn():
    fit = kde_coreset(POINTS, 10, bandwidth="fit")
    peer = KernelDensity(bandwidth=fit.bandwidths[0]).fit(POINTS[fit.indices], sample_weight=fit.weights)
    assert fit.log_density(HELD_OUT) == pytest.approx(peer.score_samples(HELD_OUT))
    assert fit.log_likelihood == pytest.approx(peer.score_samples(POINTS).mean())


@pytest.mark.parametrize("options", [{"bandwidth": "fit", "min_bandwidth": 0.05}, {"bandwidth": "cv"}])
def test_per_atom_density_matches_scipy_far_into_the_tails(options):
    fit = kde_coreset(POINTS, 4, per_atom=True, **options)
    targets = np.vstack([POINTS, [[1e4, -1e4]]])
    bumps = [
        multivariate_normal(z, h**2).logpdf(targets) for z, h in zip(fit.atoms, fit.bandwidths, strict=True)
    ]
    expected = logsumexp(bumps, axis=0, b=fit.weights[:, None])
    assert fit.log_density(targets) == pytest.approx(expected)
    assert fit.log_likelihood == pytest.approx(expected[:-1].mean())
    assert fit.log_density(HELD_OUT).mean() > kde_coreset(POINTS, 4).log_density(HELD_OUT).mean()


@settings(derandomize=True, deadline=None, max_examples=8)
@given(st.integers(0, 10**6), st.integers(1, 3), st.sampled_from(["fit", "shared", "each"]))
def test_exact_matches_brute_force(seed, n, kind):
    rng = np.random.default_rng(seed)
    points = rng.standard_t(2, size=6)
    widths = {"fit": None, "shared": np.full(6, 0.4), "each": rng.uniform(0.1, 2, 6)}[kind]
    fit = kde_coreset(points, n, bandwidth="fit" if widths is None else widths, method="exact")
    best = brute_force(points, n, widths)
    assert fit.exhaustive and fit.gap < 1e-5
    assert fit.log_likelihood == pytest.approx(best, abs=1e-4)
    assert best <= fit.log_likelihood + fit.gap + 1e-12


@pytest.mark.parametrize("bandwidth", [0.01, 0.3, "fit"])
def test_search_comes_close_to_exact(bandwidth):
    exact, found = (
        kde_coreset(worked_example(), 4, bandwidth=bandwidth, method=m) for m in ("exact", "search")
    )
    assert not found.exhaustive
    assert found.log_likelihood == pytest.approx(exact.log_likelihood, rel=0.03)
    assert found.log_likelihood <= exact.log_likelihood + exact.gap + 1e-12


def test_cross_validation_with_every_row_kept_is_leave_one_out():
    points = np.random.default_rng(0).normal(size=25)

    def loss(width):
        return -np.log((norm.pdf(points[:, None], points, width) * (1 - np.eye(25))).sum(axis=1)).sum()

    expected = minimize_scalar(loss, bounds=(0.05, 3)).x
    assert kde_coreset(points, 25, folds=25).bandwidths == pytest.approx(expected, rel=5e-3)


def test_cross_validation_generalises_better_than_the_in_sample_fit():
    validated, fitted = (kde_coreset(POINTS[:80], 40, bandwidth=rule) for rule in ("cv", "fit"))
    assert fitted.log_likelihood > validated.log_likelihood
    assert fitted.log_density(HELD_OUT).mean() < validated.log_density(HELD_OUT).mean()


def test_copies_act_as_weights_and_units_do_not_matter():
    counts = np.arange(40) % 3 + 1
    weighted = kde_coreset(POINTS[:40], 5, sample_weight=counts)
    repeated = kde_coreset(1e-3 * np.repeat(POINTS[:40], counts, axis=0) + 5e4, 5)
    assert (repeated.atoms - 5e4) * 1e3 == pytest.approx(weighted.atoms, abs=1e-6)
    assert repeated.bandwidths * 1e3 == pytest.approx(weighted.bandwidths, rel=1e-3)


def test_a_large_input_is_searched_on_a_part_and_scored_on_the_whole():
    points = np.random.default_rng(0).normal(size=10_000) + 20 * (np.arange(10_000) % 4 == 0)
    fit = kde_coreset(points, 2, bandwidth="fit")
    assert sorted(fit.weights) == pytest.approx([0.25, 0.75])
    assert fit.bandwidths == pytest.approx(1, abs=0.03)
    assert fit.log_likelihood == pytest.approx(fit.log_density(points).mean())


@pytest.mark.parametrize(
    ("points", "n", "options", "message"),
    [
        ([0, 1, 1], 2, {"bandwidth": "fit"}, "all 2 distinct rows are kept"),
        ([0, 1, 2], 2, {"bandwidth": "fit", "per_atom": True}, "its own bandwidth"),
        ([0, 1e-200, 1], 2, {"bandwidth": "fit"}, "all 2 distinct rows are kept"),
        ([1, 1, 1], 1, {}, "2 distinct rows"),
        ([0, 1, 2], 2, {"bandwidth": -1}, "-1"),
        ([0, 1, 1e50], 2, {"bandwidth": 1e-140}, "between 1e-100 and"),
        ([0, 1, 2], 2, {"min_bandwidth": "a"}, "min_bandwidth"),
        ([0, 1, 2], 2, {"bandwidth": "scott"}, "scott"),
        ([0, 1, 2], 2, {"bandwidth": [1, 2]}, "3 rows"),
        ([0, np.nan], 1, {}, r"X\[1\] is nan"),
        (POINTS, 9, {"method": "exact"}, "too many supports"),
    ],
)
def test_refusals(points, n, options, message):
    with pytest.raises(ValueError, match=message):
        kde_coreset(points, n, **options)


def test_the_search_over_some_atoms_is_nearly_as_likely_as_that_over_all(monkeypatch):
    points = np.random.default_rng(0).standard_t(3, size=(2501, 4))
    brisk = kde_coreset(points, 40, bandwidth="fit")
    assert brisk.log_likelihood == pytest.approx(brisk.log_density(points).mean(), rel=1e-13)
    monkeypatch.setattr("kentropy.baselines.kde.search._FEW_PAIRS", 1 << 30)
    assert brisk.log_likelihood > kde_coreset(points, 40, bandwidth="fit").log_likelihood - 0.03
