"""Bad input that NumPy would refuse in its own words is an InputError too."""

import numpy as np
import pytest

import kentropy as ke

POINTS, RAGGED = np.random.default_rng(0).normal(size=(200, 1)), [[1, 2], [3]]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ke.DPP(np.eye(3)).sample(seed=-1), "seed must be"),
        (lambda: ke.kde_coreset(POINTS, 2, bandwidth=1.0, seed=-1), "seed must be"),
        (lambda: ke.TypicalSet.fit(POINTS, seed="one"), "seed must be"),
        (lambda: ke.kde_coreset(POINTS, 2, bandwidth=RAGGED), "bandwidth must be"),
        (lambda: ke.TypicalSet.fit(RAGGED), "X must be"),
        (lambda: ke.diverse(POINTS, 3, keep=RAGGED), "rows of keep differ"),
        (lambda: ke.entropy(RAGGED, kernel=ke.Cosine(1.0)), "rows of X differ"),
        (lambda: ke.entropy(RAGGED, kernel=ke.Tanimoto()), "rows of X differ"),
        (lambda: ke.find_concavity_violation(POINTS, seed=-1), "seed must be"),
    ],
)
def test_it_names_the_argument(call, words):
    with pytest.raises(ke.InputError, match=words):
        call()
