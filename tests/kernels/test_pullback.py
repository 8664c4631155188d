import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.special import expit, logit

import kentropy as ke

MAPS = [(lambda x: 3 * x + 7, lambda y: (y - 7) / 3), (np.exp, np.log), (expit, logit), (np.sinh, np.arcsinh)]
ROWS = np.random.default_rng(0).normal(size=(30, 2))


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.sampled_from(MAPS), st.integers(0, 99), st.sampled_from([None, 0.2, 3.0]))
def test_selections_and_scores_survive_a_map(change, seed, scale):
    rows, (forward, inverse) = np.random.default_rng(seed).normal(size=(12, 2)), change
    for select in (ke.diverse, ke.coreset):
        before = select(rows, 3, kernel=ke.Laplace(scale))
        after = select(forward(rows), 3, kernel=ke.Pullback(ke.Laplace(scale), inverse))
        assert list(after.indices) == list(before.indices)
        assert after.kernel.scale == pytest.approx(before.kernel.scale, rel=1e-10)
        assert after.divergence == pytest.approx(before.divergence, abs=1e-10)


def test_a_nested_gaussian_pullback_can_be_rescaled_and_stored():
    kernel = ke.Pullback(ke.Pullback(ke.Gaussian(1.0), np.tanh), np.abs)
    wider, mapped = pickle.loads(pickle.dumps(kernel.with_scale(2.0))), np.tanh(np.abs(ROWS))
    assert wider(ROWS, ROWS[:4]) == pytest.approx(np.exp(-cdist(mapped, mapped[:4], "sqeuclidean") / 8))
    assert kernel.scale == 1.0


def test_objects_mapped_to_a_line_get_its_exact_method():
    words = ["a" * length for length in np.random.default_rng(0).permutation(2000)[:120]]
    kernel = ke.Pullback(ke.Laplace(150.0), lambda texts: [len(text) for text in texts])
    assert list(kernel.space(words).line()) == [len(word) for word in words]
    assert ke.diverse(words, 8, kernel=kernel, method="exact").exhaustive


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ke.Pullback(np.log, ke.Laplace()), "first argument must be a kernel"),
        (lambda: ke.Pullback(ke.Laplace(), 2), "second argument must be a function"),
        (lambda: ke.Pullback(ke.Laplace(1), np.sum)(ROWS), "each of the 30 in X, but returned 1"),
        (lambda: ke.Pullback(ke.Laplace(1), lambda rows: rows * np.nan)(ROWS), r"function\(X\)"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
