import mpmath
import numpy as np
import plain
import pytest
import scipy.stats
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import kentropy as ke
from kentropy import measures

SUPPORT, WEIGHTS = np.array([-1.2, -0.6, 0.65, 1.65]), [0.325, 0.325, 0.25, 0.1]
KERNELS = st.sampled_from([ke.Laplace, ke.Gaussian])
quick = settings(max_examples=40, deadline=None, derandomize=True)


def close(value, rel=1e-9):
    return pytest.approx(value, rel=rel, abs=0)


@pytest.mark.parametrize("extra_columns", [0, 1, 70])
@pytest.mark.parametrize(
    ("scale", "divergence", "entropy"),
    [
        (1e-5, 13999.07699703, 2.995732273554),
        (0.3, 0.26509081048132, 1.6182844746846),
        (1e12, 2.8250000000025e-14, 1.0867499999997e-12),
    ],
)
def test_reference_values_from_underflow_to_cancellation(scale, divergence, entropy, extra_columns):
    x, y = (np.c_[points, np.full((len(points), extra_columns), 5e4)] for points in (plain.ESSAY, SUPPORT))
    assert ke.divergence(x, y, kernel=ke.Laplace(scale), y_weights=WEIGHTS) == close(divergence)
    assert ke.entropy(x, kernel=ke.Laplace(scale)) == close(entropy)


@quick
@given(st.integers(0, 999), KERNELS, st.integers(1, 3), st.floats(-5, 12), st.sampled_from([0, 5e4]))
def test_scores_match_sixty_digit_arithmetic(seed, kind, dimensions, log_scale, shift):
    random = np.random.default_rng(seed)
    x, y = (shift + random.normal(size=(rows, dimensions)) for rows in (7, 3))
    x[0] += 1e4 * (seed % 3 == 0)
    p, q, kernel = random.random(7), random.random(3), kind(10**log_scale)

    def typical(at, points, weights):
        distances = [mpmath.norm(mpmath.matrix(at.tolist()) - mpmath.matrix(row.tolist())) for row in points]
        terms = [mpmath.exp(-((d / kernel.scale) ** kernel.power) / kernel.power) for d in distances]
        return mpmath.fdot(terms, weights.tolist()) / mpmath.fsum(weights.tolist())

    def mean(values, weights):
        return mpmath.fdot(values, weights.tolist()) / mpmath.fsum(weights.tolist())

    with mpmath.workdps(60):
        entropy = -mean([mpmath.log(typical(row, x, p)) for row in x], p)
        cross = 1 - mean([mpmath.log(typical(row, y, q)) for row in x], p)
        cross -= mean([typical(row, x, p) / typical(row, y, q) for row in y], q)
        divergence = cross - entropy
    assert ke.entropy(x, kernel=kernel, weights=p) == close(float(entropy))
    assert ke.cross_entropy(x, y, kernel=kernel, x_weights=p, y_weights=q) == close(float(cross))
    assert ke.divergence(x, y, kernel=kernel, x_weights=p, y_weights=q) == close(float(divergence))


@pytest.mark.parametrize("kind", [ke.Laplace, ke.Gaussian])
@pytest.mark.parametrize(("rows", "dimensions"), [(1, 1), (37, 2), (2051, 1), (2051, 3), (300, 131)])
def test_tiles_and_their_ragged_edges_match_the_dense_formula(kind, rows, dimensions):
    x, y = plain.clusters(0, rows, dimensions).round(1), plain.clusters(1, 19, dimensions).round(1)
    p, kernel = np.random.default_rng(0).dirichlet(np.ones(rows)), kind(2.0 * dimensions)
    np.testing.assert_allclose(kernel(x, y), plain.gram(x, y, kernel), rtol=1e-12)
    np.testing.assert_allclose(
        ke.typicality(y, x, kernel=kernel, y_weights=p), plain.gram(y, x, kernel) @ p, rtol=1e-12
    )
    assert ke.entropy(x, kernel=kernel, weights=p) == pytest.approx(plain.entropy(x, p, kernel), abs=1e-13)


def test_a_long_regular_line_gathers_no_rounding_error():
    rows, ratio = 1_000_000, np.exp(-1e-5)
    reach = np.arange(1, rows + 1)
    typical = ((1 - ratio**reach) + (ratio - ratio ** reach[::-1])) / -np.expm1(-1e-5) / rows
    assert ke.entropy(np.arange(rows), kernel=ke.Laplace(1e5)) == close(-np.log(typical).mean(), 1e-10)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_units_do_not_matter(unit):
    x = plain.clusters(0, 30, 2)
    expected = ke.divergence(x, x[:4], kernel=ke.Laplace(2))
    assert ke.divergence(x * unit, x[:4] * unit, kernel=ke.Laplace(2 * unit)) == close(expected)


def test_published_effective_counts_and_the_identity():
    for similarity, count in (0.0, 1.842022775), (0.2, 1.550224808):
        kernel = ke.Precomputed([[1, similarity], [similarity, 1]])
        assert np.exp(ke.entropy([0, 1], kernel=kernel, weights=[0.7, 0.3])) == close(count)
    p, q, rows, identity = [0.5, 0.3, 0.2], [0.1, 0.6, 0.3], range(3), ke.Precomputed(np.eye(3))
    assert ke.divergence(rows, rows, kernel=identity, x_weights=p, y_weights=q) == close(
        scipy.stats.entropy(p, q)
    )
    assert ke.divergence(rows, [0, 1], kernel=identity) == np.inf


def test_a_negative_divergence_is_reported_as_it_is():
    x, kernel = [0, 1.75, 2.5], ke.Gaussian(0.5**0.5)
    value = ke.divergence(x, x, kernel=kernel, x_weights=[0.99, 0.01, 0], y_weights=[0.998, 0, 0.002])
    assert value == close(-0.000209846548700692)


def test_other_measures_match_scipy():
    x, kernel = plain.ESSAY, ke.Laplace(0.3)
    energy = scipy.stats.energy_distance(x, SUPPORT, v_weights=WEIGHTS) ** 2
    assert measures.energy_distance(x, SUPPORT, y_weights=WEIGHTS) == close(energy)
    assert measures.quantisation_error(x, SUPPORT) == close(
        cdist(x[:, None], SUPPORT[:, None]).min(axis=1).mean()
    )
    both, signed = np.r_[x, SUPPORT], np.r_[np.full(20, -0.05), WEIGHTS]
    square = signed @ plain.gram(both, both, kernel) @ signed
    assert measures.mmd(x, SUPPORT, kernel=kernel, y_weights=WEIGHTS) == close(square**0.5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ke.entropy([[0, 1], [2, np.nan]]), r"X\[1, 1\] is nan"),
        (lambda: ke.divergence([0, 1], [0, -np.inf]), r"Y\[1\] is -inf"),
        (lambda: ke.divergence(np.eye(2), np.eye(3)), "X has 2 columns but Y has 3"),
        (lambda: ke.entropy([]), "empty"),
        (lambda: ke.entropy(np.ones((2, 2, 2))), r"\(2, 2, 2\)"),
        (lambda: ke.entropy([1j, 2]), "complex"),
        (lambda: ke.entropy(np.ma.array([1, 2], mask=[0, 1])), r"X\[1\].*masked"),
        (lambda: ke.entropy([0, 1], weights=[1, -2]), r"weights\[1\] is -2"),
        (lambda: ke.entropy([0, 1], weights=[0, 0]), "all zero"),
        (lambda: ke.entropy([0, 1], weights=[1]), "each of the 2 rows"),
        (lambda: ke.Laplace(0), "positive.*not 0"),
        (lambda: ke.Gaussian(np.nan), "not nan"),
        (lambda: ke.Precomputed(np.ones((2, 3))), "square"),
        (lambda: ke.Precomputed([[1, 0.2], [0.3, 1]]), r"K\[0, 1\] is 0.2 but K\[1, 0\] is 0.3"),
        (lambda: ke.Precomputed([[1, 0], [0, 0.9]]), r"K\[1, 1\] is 0.9"),
        (lambda: ke.Precomputed([[1, -0.5], [-0.5, 1]]), r"K\[0, 1\] is -0.5"),
        (lambda: ke.entropy([0, 2], kernel=ke.Precomputed(np.eye(2))), r"X\[1\] is 2"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
