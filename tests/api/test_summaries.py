"""A default coreset is judged by its user's job: the averages that it gives."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from scipy.stats import gmean, ks_2samp
from sklearn.datasets import load_breast_cancer

import kentropy as ke
from kentropy.audit.summary_kernel import summary_coordinates, summary_distances
from kentropy.methods import METHODS
from kentropy.scoring.probes import Probes, distribution_gap

ROWS = 3000


def awkward():
    random = np.random.default_rng(7)
    normal = random.normal
    labels = np.eye(6)[random.choice(6, ROWS, p=[0.9, 0.06, 0.02, 0.01, 0.007, 0.003])]
    return {
        "heavy tails": normal(size=(ROWS, 5)) / np.sqrt(random.chisquare(2, (ROWS, 1)) / 2),
        "Cauchy": random.standard_cauchy((ROWS, 4)),
        "near-duplicates": normal(size=(ROWS, 6)) * np.where(random.random((ROWS, 1)) < 0.8, 1e-4, 1),
        "zero-inflated": np.exp(normal(size=(ROWS, 8)))
        * (random.random((ROWS, 8)) < np.geomspace(0.02, 0.5, 8)),
        "rare labels": np.c_[normal(size=(ROWS, 4)), labels],
        "overlapping classes": normal(size=(ROWS, 30)) * (1 + np.arange(ROWS) % 2)[:, None],
        "d = 100": normal(size=(ROWS, 100)),
        "one column": np.exp(normal(size=(ROWS, 1))),
    }


AWKWARD = awkward()


@pytest.mark.parametrize("name", AWKWARD)
def test_no_family_is_worse_than_a_random_sample(name):
    probes, found = Probes(AWKWARD[name], count=1024), ke.coreset(AWKWARD[name], 64)
    assert max(probes.errors(found.indices, found.weights, 64).values()) < 1
    assert found.divergence > 0


@pytest.mark.parametrize(("equal_weights", "bar"), [(False, 0.7), (True, 1)])
def test_a_real_table_keeps_its_spreads_and_beats_weighted_herding(equal_weights, bar):
    points = load_breast_cancer().data
    points = (points - points.mean(axis=0)) / points.std(axis=0)
    found = ke.coreset(points, 40, equal_weights=equal_weights)
    herded = METHODS["herding"](points, 40, kernel=ke.Laplace(4 * np.median(pdist(points))))
    ours, theirs = (list(Probes(points).errors(one.indices, one.weights).values()) for one in (found, herded))
    assert gmean(ours) < bar * gmean(theirs)
    assert np.median(np.sqrt(found.weights @ points[found.indices] ** 2)) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("dimensions", [30, 100])
@pytest.mark.parametrize("kernel", [None, "laplace"])
def test_two_classes_with_one_centre_each_keep_their_weight(dimensions, kernel):
    spread = np.arange(2000) % 2
    points = np.random.default_rng(0).normal(size=(2000, dimensions)) * (1 + spread)[:, None]
    found = ke.coreset(points, 100, kernel=kernel)
    assert found.weights @ spread[found.indices] == pytest.approx(0.5, abs=0.1) and found.divergence > 0


@pytest.mark.parametrize("purpose", ["summary", "prototypes"])
@pytest.mark.parametrize("quotas", ["proportional", "equal"])
def test_each_group_keeps_its_share_of_the_weight(purpose, quotas):
    random = np.random.default_rng(0)
    groups, masses = random.choice(3, 2000, p=[0.5, 0.4, 0.1]), random.random(2000)
    points = random.normal(size=(2000, 30)) * (1 + groups)[:, None]
    found = ke.coreset(
        points, 60, groups=groups, quotas=quotas, sample_weight=masses, purpose=purpose, keep=[5]
    )
    shares = np.bincount(groups[found.indices], found.weights)
    assert shares == pytest.approx(np.bincount(groups, masses) / masses.sum(), abs=1e-12)
    assert 5 in found.indices and not found.exhaustive and found.gap is None


@pytest.mark.parametrize("rows", [3000, 30_000])
def test_a_lone_far_row_that_carries_the_mean_is_picked(rows):
    points = np.r_[np.random.default_rng(0).normal(size=(rows, 3)), [[1e6, 0, 0]]]
    found = ke.coreset(points, 20)
    assert found.weights @ points[found.indices, 0] == pytest.approx(points[:, 0].mean(), rel=0.05)


def test_each_groups_rows_stand_for_that_group():
    random = np.random.default_rng(0)
    groups = np.arange(3000) % 2
    points = random.normal(size=(3000, 3)) + 0.5 * groups[:, None]
    found = ke.coreset(points, 60, groups=groups)
    for group in 0, 1:
        mean = np.average(points[found.indices], 0, found.weights * (groups[found.indices] == group))
        assert np.abs(mean - points[groups == group].mean(axis=0)).max() < 0.25 / np.sqrt(30)


def test_categories_and_incomplete_rows_keep_their_shares():
    random = np.random.default_rng(0)
    age = random.integers(18, 75, 5000)
    frame = pd.DataFrame(
        {
            "age": age,
            "income": np.where(
                (age > 60) & (random.random(5000) < 0.85), np.nan, random.lognormal(10, 0.5, 5000)
            ),
            "delay": np.where(random.random(5000) < 0.03, np.nan, random.exponential(size=5000)),
            "bonus": np.where(random.random(5000) < 0.9, np.nan, random.normal(size=5000)),
            "region": random.choice(list("abcde"), 5000, p=[0.5, 0.3, 0.12, 0.05, 0.03]),
        }
    )
    found = ke.coreset(frame, 100)
    kinds = pd.concat([frame.age > 60, frame.isna(), pd.get_dummies(frame.region)], axis=1).to_numpy(float)
    assert np.abs(found.weights @ kinds[found.indices] - kinds.mean(axis=0)).max() < 0.01
    picks = frame.iloc[found.indices]
    income = np.average(picks.income.fillna(0), weights=found.weights * picks.income.notna())
    assert income == pytest.approx(frame.income.mean(), rel=0.005)
    assert ke.divergence(frame, picks, kernel=found.kernel, y_weights=found.weights) == pytest.approx(
        found.divergence
    )


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 9999), st.integers(1, 700), st.integers(1, 5), st.sampled_from([1e-200, 1, 1e200]))
def test_the_distance_is_that_of_the_definition_in_any_unit(seed, rows, width, unit):
    random = np.random.default_rng(seed)
    points = np.round(random.standard_t(2, (rows, width)) * 10.0 ** random.integers(-1, 3, width))
    columns = random.integers(width, size=width).tolist() if seed % 2 else None
    ranked = summary_coordinates(points, columns)
    expected = np.exp(-summary_distances(ranked, ranked[:9]) / 3)
    np.testing.assert_allclose(ke.Summary(3, columns)(points * unit, points[:9] * unit), expected, rtol=1e-10)


def test_new_rows_are_ranked_among_the_data():
    random = np.random.default_rng(0)
    points, new = random.normal(size=(500, 3)), np.r_[random.normal(size=(5, 3)), [[1e300, 0, -1e300]]]
    kernel = ke.coreset(points, 10).kernel
    together = ke.typicality(new, points, kernel=kernel)
    assert together == pytest.approx(
        [ke.typicality([row], points, kernel=kernel)[0] for row in new], rel=1e-12
    )
    assert together[:5].min() > 0.7 and together[5] == 0
    with pytest.raises(ke.InputError, match="2 columns, but the kernel learnt from 3"):
        ke.entropy(points[:, :2], kernel=kernel)


def test_a_kernel_and_scale_are_used_as_given_and_others_get_the_purposes_scale():
    points = np.random.default_rng(0).normal(size=(300, 4))
    assert (
        repr(ke.coreset(points, 5, kernel=ke.Laplace(0.3), purpose="prototypes").kernel)
        == "Laplace(scale=0.3)"
    )
    assert ke.coreset(points, 5, kernel="laplace").kernel.scale == pytest.approx(8 * pdist(points).mean())
    assert ke.coreset(points, 5, purpose="prototypes").kernel.scale == pytest.approx(
        np.median(pdist(points)) / 64
    )
    with pytest.raises(ke.InputError, match="purpose must be summary or prototypes, not 'labels'"):
        ke.coreset(points, 5, purpose="labels")


def test_the_effective_count_is_at_the_comparison_scale():
    points = np.random.default_rng(0).normal(size=(300, 4))
    found = ke.coreset(points, 12)
    compared = ke.Selection.of(points, found.indices, found.weights)
    assert found.effective_count == pytest.approx(np.exp(compared.entropy))


def test_random_rows_have_an_error_of_one_and_are_worth_their_number():
    random = np.random.default_rng(0)
    points = random.normal(size=(4000, 40)) * 1e6 + 1e9
    probes, draws = Probes(points), [random.choice(4000, 1000, replace=False) for _ in range(30)]
    errors = [list(probes.errors(rows[:50], np.full(50, 0.02)).values()) for rows in draws]
    assert np.sqrt(np.mean(np.square(errors), axis=0)) == pytest.approx(1, abs=0.12)
    assert np.median([probes.worth(rows, np.full(1000, 1e-3)) for rows in draws]) == pytest.approx(
        1000, rel=0.12
    )
    assert probes.worth(np.arange(4000), probes.masses) == pytest.approx(4000)


@pytest.mark.parametrize("seed", range(5))
def test_a_columns_gap_is_the_kolmogorov_distance(seed):
    values, rows = np.random.default_rng(seed).poisson(1 + 20 * seed, 200), np.arange(9)
    gap = distribution_gap(values, np.full(200, 1 / 200), rows, np.full(9, 1 / 9))
    assert gap == pytest.approx(ks_2samp(values, values[rows]).statistic)
