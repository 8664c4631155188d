from collections import Counter
from itertools import combinations

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

from kentropy import DPP

FEATURES = np.random.default_rng(0).normal(size=(6, 4))
POINTS = np.linspace(0, 1, 6)


def gram(features):
    return features @ features.T


def enumerate_subsets(features, k=None, keep=()):
    """Every subset's probability, from determinants in 120 digits."""
    with mpmath.workdps(120):
        weights = {}
        for size in range(min(features.shape) + 1) if k is None else [k]:
            for subset in combinations(range(len(features)), size):
                if set(keep) <= set(subset):
                    rows = mpmath.matrix(features[list(subset)].tolist()) if subset else None
                    weights[subset] = mpmath.det(rows * rows.T) if subset else mpmath.mpf(1)
        total = sum(weights.values())
        return {subset: float(weight / total) for subset, weight in weights.items()}


def inclusion(probabilities, count):
    return [sum(p for subset, p in probabilities.items() if item in subset) for item in range(count)]


@pytest.mark.parametrize(("k", "keep"), [(None, ()), (2, ()), (4, ()), (None, (1,)), (3, (4,))])
@pytest.mark.parametrize(
    "dpp", [DPP(gram(FEATURES)), DPP.from_features(FEATURES)], ids=["matrix", "features"]
)
def test_frequencies_match_enumeration(dpp, k, keep):
    expected = enumerate_subsets(FEATURES, k, keep)
    dpp, rng, draws = dpp.given(keep), np.random.default_rng(1), 3000
    counts = Counter(tuple(dpp.sample(k, rng)) for _ in range(draws))
    assert set(counts) <= set(expected)
    assert chisquare([counts[s] for s in expected], [draws * p for p in expected.values()]).pvalue > 1e-3
    assert np.exp([dpp.log_probability(s, k) for s in expected]) == pytest.approx(list(expected.values()))
    assert dpp.marginals(k) == pytest.approx(inclusion(expected, 6))


def test_samples_that_take_several_batches_have_the_right_marginals():
    dpp = DPP.from_features(np.random.default_rng(0).standard_t(3, size=(60, 40)))
    rng, draws = np.random.default_rng(0), 600
    counts = np.bincount(np.concatenate([dpp.sample(38, rng) for _ in range(draws)]))
    expected = dpp.marginals(38)
    assert np.abs((counts / draws - expected) / np.sqrt(expected * (1 - expected) / draws)).max() < 4


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(0, 10**6), st.integers(1, 7), st.sampled_from([0, 3, 20]), st.sampled_from([None, 1, 3]))
def test_marginals_with_any_spread_of_quality(seed, width, decades, k):
    rng = np.random.default_rng(seed)
    features, quality = rng.normal(size=(5, width)), 10 ** rng.uniform(-decades, decades, 5)
    k = k and min(k, width)
    scaled = features * quality[:, None]
    expected = inclusion(enumerate_subsets(scaled, k), 5)
    for dpp in (
        DPP(gram(scaled)),
        DPP(gram(features), quality=quality),
        DPP.from_features(features, quality=quality),
    ):
        assert dpp.rank == min(5, width)
        assert dpp.marginals(k) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("factor", [1e-100, 10.0, 1e100, 1e300])
def test_a_k_dpp_ignores_the_scale(factor):
    points = np.random.default_rng(0).normal(size=80)
    matrix = np.exp(-np.abs(points[:, None] - points))
    plain, scaled = DPP(matrix), DPP(factor * matrix)
    for seed in range(5):
        assert np.array_equal(plain.sample(30, seed), scaled.sample(30, seed))
    assert np.array_equal(plain.greedy(30), scaled.greedy(30))
    subset = plain.sample(30)
    assert scaled.log_probability(subset, 30) == pytest.approx(plain.log_probability(subset, 30))


def test_an_ill_conditioned_kernel():
    features = np.vander(POINTS / 30, 6)
    assert np.linalg.cond(features) > 1e10
    expected = enumerate_subsets(features, 5)
    assert DPP.from_features(features).marginals(5) == pytest.approx(inclusion(expected, 6), abs=1e-5)
    points = np.linspace(0, 1, 300)
    dpp = DPP(np.exp(-((points[:, None] - points) ** 2)))
    assert 7 <= dpp.rank <= 12
    assert len(set(dpp.sample(dpp.rank))) == len(set(dpp.greedy(dpp.rank))) == dpp.rank


def test_copies_never_appear_together():
    dpp = DPP(gram(np.repeat(FEATURES[:4], 3, axis=0)))
    assert all(list(dpp.sample(4, seed) // 3) == [0, 1, 2, 3] for seed in range(50))
    assert dpp.log_probability([0, 1]) == -np.inf
    assert dpp.given([0]).marginals()[:3] == pytest.approx([1, 0, 0], abs=1e-12)
    with pytest.raises(ValueError, match="probability 0"):
        dpp.given([0, 1])


def test_marginal_kernel_and_sizes():
    matrix = gram(FEATURES)
    dpp, expected = DPP(matrix), matrix @ np.linalg.inv(np.eye(6) + matrix)
    assert dpp.marginal_kernel() == pytest.approx(expected)
    assert dpp.expected_size == pytest.approx(np.trace(expected))
    subsets = enumerate_subsets(FEATURES, keep=[2])
    sizes = np.bincount([len(s) for s in subsets], list(subsets.values()))
    assert dpp.given([2]).size_probabilities() == pytest.approx(sizes)
    assert dpp.given([2]).marginal_kernel().diagonal() == pytest.approx(inclusion(subsets, 6))


@pytest.mark.parametrize("keep", [[], [7]])
def test_greedy_matches_determinants(keep):
    features = np.random.default_rng(3).normal(size=(25, 9)) * 0.45
    matrix, chosen = gram(features), list(keep)

    def volume(items):
        return np.linalg.det(matrix[np.ix_(items, items)])

    while len(chosen) < 9:
        chosen.append(max(set(range(25)) - set(chosen), key=lambda item: volume([*chosen, item])))
    dpp = DPP(matrix).given(keep)
    assert dpp.greedy(9).tolist() == chosen
    peak = max(range(len(keep), 10), key=lambda size: volume(chosen[:size]))
    assert dpp.greedy().tolist() == chosen[:peak]


def test_edge_sizes():
    assert DPP(np.zeros((3, 3))).sample().size == DPP(np.eye(3)).sample(0).size == 0
    assert DPP([[2.0]]).sample(1).tolist() == [0]
    assert DPP(np.eye(3)).given([0, 1, 2]).sample().tolist() == [0, 1, 2]
    assert DPP(np.eye(3), quality=[1, 0, 1]).sample(2).tolist() == [0, 2]
    assert DPP(gram(np.random.default_rng(0).normal(size=(200, 5)).astype(np.float32))).rank == 5


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: DPP(gram(FEATURES)).sample(5), "k = 5 .* rank of L, 4"),
        (lambda: DPP.from_features(FEATURES).greedy(5), "k = 5 .* rank of L, 4"),
        (lambda: DPP([[1, 2], [2, 1]]), "not positive semidefinite.* -1 .* 3"),
        (lambda: DPP([[1e30, 0, 0], [0, 1, 2], [0, 2, 1]]), "not positive semidefinite"),
        (lambda: DPP([[1, 0.5], [0.1, 1]]), r"L\[0, 1\] is 0.5"),
        (lambda: DPP([[1, np.nan], [0, 1]]), r"L\[0, 1\] is nan"),
        (lambda: DPP(FEATURES), "from_features"),
        (lambda: DPP(np.eye(2), quality=[1, -1]), r"quality\[1\] is -1"),
        (lambda: DPP(np.eye(2)).sample(1.5), "whole number"),
        (lambda: DPP(np.eye(2)).given([2]), r"keep\[0\] is 2"),
        (lambda: DPP(np.eye(2)).given([0, 1]).sample(1), "2 kept"),
    ],
)
def test_errors_give_the_numbers(call, message):
    with pytest.raises(ValueError, match=message):
        call()
