from itertools import combinations

import numpy as np
import plain
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kentropy as ke


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 9999), st.sampled_from([1, 2, 7, 40, 700]), st.sampled_from(["summary", "prototypes"]))
def test_exactly_n_rows_with_the_kept_ones_and_each_quota(seed, rows, purpose):
    random = np.random.default_rng(seed)
    points, groups = (
        np.round(random.normal(size=(rows, random.integers(1, 4)))),
        random.integers(3, size=rows),
    )
    model = random.permutation(rows)[: random.integers(1, rows + 1)]
    keep, quotas = model[: random.integers(len(model) + 1) * (seed % 2)], np.bincount(groups[model])
    found = ke.coreset(
        points,
        len(model),
        equal_weights=True,
        purpose=purpose,
        keep=keep,
        groups=groups,
        quotas={group: int(count) for group, count in enumerate(quotas) if count},
    )
    assert len(set(found.indices)) == len(model) and set(keep) <= set(found.indices)
    assert np.bincount(groups[found.indices]).tolist() == quotas.tolist()
    assert (found.weights == 1 / len(model)).all()


def test_copies_are_picked_in_proportion():
    values = np.repeat([0.0, 1.0, 5.0], [700, 200, 100])
    picked = values[ke.coreset(values, 20, equal_weights=True).indices]
    assert np.unique(picked, return_counts=True)[1].tolist() == [14, 4, 2]


@pytest.mark.parametrize("scale", [0.05, 2, 30])
def test_the_search_comes_close_to_the_best_subset(scale):
    ratios = []
    for seed in range(8):
        points, kernel, p = plain.clusters(seed, 16, 2), ke.Laplace(scale), np.full(16, 1 / 16)
        best = min(
            plain.cross_entropy(points, p, points[list(rows)], np.full(3, 1 / 3), kernel)
            for rows in combinations(range(16), 3)
        )
        found = ke.coreset(points, 3, kernel=kernel, equal_weights=True)
        ratios.append(found.divergence / (best - plain.entropy(points, p, kernel)))
    assert min(ratios) > 1 - 1e-9 and np.mean(ratios) < 1.03


def test_a_large_split_matches_the_means_far_better_than_chance():
    points = plain.clusters(0, 6000, 5)
    picked = points[ke.coreset(points, 4800, equal_weights=True, method="fast").indices]
    chance = points.std(axis=0) * np.sqrt(1 / 4800 - 1 / 6000)
    assert (np.abs(picked.mean(axis=0) - points.mean(axis=0)) < 0.1 * chance).all()


def test_what_cannot_be_done_is_refused():
    with pytest.raises(ke.InputError, match="no exact method"):
        ke.coreset(range(9), 3, equal_weights=True, method="exact")
    with pytest.raises(ke.InputError, match="need 3 rows, but only 2 have a sample weight"):
        ke.coreset(range(4), 3, equal_weights=True, sample_weight=[1, 0, 0, 1])
