import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kentropy as ke


def tangent_gap(matrix, p, q):
    """H_K's tangent at q less H_K at p, from the entropy alone, in 60 digits."""
    with mpmath.workdps(60):
        matrix = mpmath.matrix(matrix)
        p, q = (mpmath.matrix(weights) / mpmath.fsum(weights) for weights in (p, q))

        def entropy(weights):
            return -mpmath.fdot(weights, (matrix * weights).apply(mpmath.log))

        step = mpmath.mpf(10) ** -30
        return float(entropy(q) + (entropy(q + step * (p - q)) - entropy(q)) / step - entropy(p))


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.integers(0, 999), st.integers(1, 3))
def test_a_gaussian_witness_is_real(seed, dimension):
    rows = np.random.default_rng(seed).normal(size=(15, dimension))
    rows = np.vstack([rows[:3], rows])
    found = ke.find_concavity_violation(rows, kernel=ke.Gaussian(1.0))
    assert min(found.p.min(), found.q.min()) >= 0
    assert [found.p.sum(), found.q.sum()] == pytest.approx([1, 1])
    gap = tangent_gap(found.kernel(rows[found.indices]), found.p, found.q)
    assert gap < 0
    assert found.divergence == pytest.approx(gap, abs=1e-13)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.floats(-1e3, 1e3), min_size=1, max_size=25), st.integers(-8, 12))
def test_laplace_on_a_line_has_no_witness(points, power):
    assert ke.find_concavity_violation(points, kernel=ke.Laplace(10.0**power)) is None


def test_the_identity_has_no_witness():
    assert ke.find_concavity_violation(np.arange(5), kernel=ke.Precomputed(np.eye(5))) is None


def test_finds_one_central_row_among_thousands():
    random = np.random.default_rng(0)
    rows = np.vstack([random.normal(20, 1, (3000, 100)), random.normal(0, 3, (1000, 100))])
    rows[3456] = 0
    found = ke.find_concavity_violation(rows, kernel=ke.Laplace(7.7))
    assert found.indices[found.q.argmax()] == 3456
    witness = rows[found.indices]
    scored = ke.divergence(witness, witness, kernel=found.kernel, x_weights=found.p, y_weights=found.q)
    assert scored == pytest.approx(found.divergence)
    assert scored < -0.01


def test_needs_a_start():
    with pytest.raises(ValueError, match="starts must be"):
        ke.find_concavity_violation([0, 1], starts=0)
