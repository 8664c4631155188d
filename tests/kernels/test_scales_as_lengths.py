"""Kernels whose scale is a length of their own: Matérn's, Mahalanobis's and a user's."""

from decimal import Decimal, localcontext
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.gaussian_process.kernels import Matern

import kentropy as ke
from kentropy.audit.kernels import data_under
from kentropy.kernels.custom import scale_meaning

ROWS = np.random.default_rng(3).normal(size=(14, 3))


def matern(x, y, scale):
    z = 3**0.5 * np.linalg.norm(x - y) / scale
    return (1 + z) * np.exp(-z)


@pytest.mark.parametrize("nu", [0.5, 1.5, 2.5])
@pytest.mark.parametrize("scale", [0.1, 1, 30])
def test_matern_is_scikit_learns(nu, scale):
    np.testing.assert_allclose(ke.Matern(scale, nu)(ROWS), Matern(scale, nu=nu)(ROWS), rtol=1e-13)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.floats(-12, 4), st.sampled_from(["0.5", "1.5", "2.5"]))
def test_matern_keeps_its_digits_near_and_far(decades, nu):
    distance, kernel = np.array([10.0**decades]), ke.Matern(1.0, float(nu))
    with localcontext(prec=80):
        z = (2 * Decimal(nu)).sqrt() * Decimal(distance[0])
        K = {"0.5": 1, "1.5": 1 + z, "2.5": 1 + z + z * z / 3}[nu] * (-z).exp()
        exponent, complement = (pytest.approx(float(value), rel=1e-12, abs=0) for value in (-K.ln(), 1 - K))
    assert kernel.exponents(distance)[0] == exponent
    assert data_under(f"matern:{nu}", ROWS).exponents(distance, 1.0)[0] == exponent
    assert kernel.similarities(distance, complement=True)[0] == complement


def test_matern_on_a_line_takes_no_shortcut_of_the_laplace_kernel():
    line = ROWS[:, :1]
    K = Matern(0.7)(line)
    best = max(-np.log(K[np.ix_(rows, rows)].mean(axis=1)).mean() for rows in combinations(range(14), 4))
    assert ke.diverse(line, 4, kernel=ke.Matern(0.7), method="exact").entropy == pytest.approx(best)
    assert ke.entropy(line, kernel=ke.Matern(0.7)) == pytest.approx(-np.log(K.mean(axis=1)).mean())


@pytest.mark.parametrize("scale", [0.3, 4.0])
def test_a_function_that_takes_a_scale_is_given_it(scale):
    for kernel in ke.Custom(matern, scale=scale), ke.Custom.of(matern, ROWS).with_scale(scale):
        np.testing.assert_allclose(kernel(ROWS), Matern(scale)(ROWS), rtol=1e-12)
        own, ours = (ke.coreset(ROWS, 3, kernel=each) for each in (kernel, ke.Matern(scale)))
        assert own.divergence == pytest.approx(ours.divergence, rel=1e-6)
        assert scale_meaning(kernel) == "length"


def test_a_function_keeps_its_own_default_scale():
    kernel = ke.Custom(lambda x, y, scale=2.0: matern(x, y, scale))
    assert kernel.scale == 2
    np.testing.assert_allclose(kernel(ROWS), Matern(2.0)(ROWS), rtol=1e-12)


def test_a_fixed_similarity_is_known_for_a_power():
    kernel = ke.Custom(lambda x, y: matern(x, y, 1), scale=2)
    np.testing.assert_allclose(kernel(ROWS), Matern(1.0)(ROWS) ** 0.5, rtol=1e-12)
    assert scale_meaning(kernel) == scale_meaning(ke.Precomputed(np.eye(2))) == "power"


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.integers(0, 999))
def test_mahalanobis_sees_through_affine_maps_and_redundant_columns(seed):
    random = np.random.default_rng(seed)
    mixed = np.column_stack([ROWS @ random.normal(size=(3, 5)) + 7, np.full(14, 0.1)])
    mixed *= 10.0 ** random.integers(-9, 9, 6)
    np.testing.assert_allclose(ke.Mahalanobis(1.0)(mixed), ke.Mahalanobis(1.0)(ROWS), rtol=1e-8)


def test_a_given_covariance_is_used():
    kernel = ke.Mahalanobis(1.0, covariance=np.diag([1, 4, 9]))
    np.testing.assert_allclose(kernel(ROWS), ke.Laplace(1.0)(ROWS / [1, 2, 3]))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: ke.Matern(nu=2), "0.5, 1.5 or 2.5"),
        (lambda: ke.Mahalanobis(covariance=[[1, 2], [2, 1]]), "semi-definite"),
        (lambda: ke.Mahalanobis(covariance=[[1, 2, 3]]), "symmetric"),
        (lambda: ke.Mahalanobis(1.0, np.eye(2))(ROWS), "3 columns, but the covariance has 2"),
        (lambda: ke.Manhattan(1.0)(ROWS, ROWS[:, :2]), "Y has 2"),
        (lambda: ke.diverse(ROWS, 2, kernel=lambda x, y, scale: abs(x - y).sum()), "must give 1"),
    ],
)
def test_mistakes_are_named(make, cause):
    with pytest.raises(ke.InputError, match=cause):
        make()
