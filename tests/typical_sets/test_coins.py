import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from kentropy.typical_sets.coins import Tosses


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.integers(1, 10),
    st.sampled_from([0.13, 0.5, 0.8]),
    st.sampled_from([0.03, 0.11, 0.47]),
    st.sampled_from([0.31, 0.9, 0.99]),
)
def test_agrees_with_a_list_of_every_sequence(n, bias, epsilon, mass):
    chances = np.prod(list(itertools.product([bias, 1 - bias], repeat=n)), axis=1)
    typical = np.abs(-np.log2(chances) / n - stats.entropy([bias, 1 - bias], base=2)) <= epsilon
    tosses = Tosses(n, bias)
    assert 2 ** tosses.log_typical_size(epsilon) == pytest.approx(typical.sum())
    assert tosses.masses[tosses.typical(epsilon)].sum() == pytest.approx(chances[typical].sum())
    smallest = 1 + np.sum(np.cumsum(np.sort(chances)[::-1]) < mass)
    assert 2 ** tosses.log_smallest_size(mass) == pytest.approx(smallest)


def test_long_sequences_do_not_overflow():
    tosses = Tosses(100_000, 0.8)
    assert tosses.masses == pytest.approx(stats.binom(100_000, 0.8).pmf(np.arange(100_001)), abs=1e-11)
    assert tosses.log_smallest_size(0.9) / tosses.n == pytest.approx(tosses.entropy, abs=0.005)
