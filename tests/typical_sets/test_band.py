import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.mixture import GaussianMixture

import kentropy as ke


def test_a_gaussians_band_is_the_chi_squared_interval_and_excludes_the_mode():
    density = stats.multivariate_normal(np.zeros(50), 9.0)
    typical = ke.TypicalSet.from_density(density, density.rvs(20_000, random_state=0))
    expected = (stats.chi2(50).ppf([0.05, 0.95]) / 50 + np.log(2 * np.pi * 9)) / 2
    assert [typical.lower, typical.upper] == pytest.approx(expected, abs=0.005)
    assert typical.entropy_rate == pytest.approx(density.entropy() / 50, abs=0.003)
    assert typical.spread == pytest.approx(1, abs=0.03)
    assert typical.concentrated
    rows = np.outer([0, 3, 6], np.ones(50))
    assert list(typical.verdicts(rows)) == ["too likely", "typical", "too unlikely"]
    assert list(typical.contains(rows[:1])) == [False]


def test_dependent_coordinates_give_a_broad_band():
    density = stats.multivariate_t(np.zeros(50), df=2)
    typical = ke.TypicalSet.from_density(density, density.rvs(2000, random_state=0))
    assert typical.spread > 3
    assert not typical.concentrated


@pytest.mark.parametrize(("count", "coverage"), [(19, 0.9), (38, 0.9), (39, 0.9), (250, 0.99), (7, 0.5)])
def test_the_false_alarm_rate_is_exactly_bounded(count, coverage):
    values = np.arange(count + 1.0)
    outside = [
        not ke.TypicalSet(np.delete(values, row), coverage=coverage).contains(values[row])[0]
        for row in range(count + 1)
    ]
    assert 1 - coverage - 2 / (count + 1) < np.mean(outside) <= 1 - coverage + 1e-12


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(-20, 20), min_size=19, max_size=80), st.lists(st.integers(-25, 25), min_size=1))
def test_verdict_score_and_p_value_agree_even_with_ties(held_out, new):
    typical = ke.TypicalSet(held_out, dimension=4)
    inside = typical.contains(new)
    assert np.array_equal(inside, typical.atypicality(new) <= 1)
    assert np.array_equal(inside, typical.p_values(new) > 0.1 + 1e-12)


def test_takes_models_functions_frames_and_ragged_objects():
    rows = np.random.default_rng(0).normal(size=(200, 3))
    model = GaussianMixture(random_state=0).fit(rows[:100])
    expected = ke.TypicalSet(model.score_samples(rows[100:]), dimension=3).upper
    assert ke.TypicalSet.from_density(model, rows[100:]).upper == expected
    assert ke.TypicalSet.from_density(model.score_samples, rows[100:].tolist()).upper == expected
    assert ke.TypicalSet.from_density(model, pd.DataFrame(rows[100:])).upper == expected
    ragged = [[0] * length for length in range(1, 20)]
    assert ke.TypicalSet.from_density(lambda items: [-len(item) for item in items], ragged).upper == 19


def test_an_impossible_row_is_atypical():
    assert ke.TypicalSet(np.arange(19.0)).verdicts([-np.inf])[0] == "too unlikely"


@pytest.mark.parametrize("model", ["mixture", "flow"])
def test_a_fitted_set_covers_new_rows_and_can_be_stored(model):
    rows = np.random.default_rng(1).normal(size=(3000, 30)) * np.geomspace(1e-3, 1e3, 30)
    typical = pickle.loads(pickle.dumps(ke.TypicalSet.fit(rows[:1500], model=model)))
    assert typical.contains(rows[1500:]).mean() == pytest.approx(0.9, abs=0.04)
    assert list(typical.verdicts([0 * rows[0], 3 * rows[0]])) == ["too likely", "too unlikely"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ke.TypicalSet(np.arange(18.0)), "needs 19 held-out rows, not 18"),
        (lambda: ke.TypicalSet([0.0] * 30 + [np.nan]), "row 30 is nan"),
        (lambda: ke.TypicalSet([-np.inf] * 30), "zero at 30 of 30"),
        (lambda: ke.TypicalSet(np.zeros((30, 2))), r"shape \(30, 2\)"),
        (lambda: ke.TypicalSet(np.zeros(30), coverage=90), "not 90"),
        (lambda: ke.TypicalSet(np.zeros(30), dimension=0), "dimension"),
        (lambda: ke.TypicalSet.from_density("gaussian", np.zeros(30)), "a str is neither"),
        (lambda: ke.TypicalSet.from_density(lambda rows: rows[:5], np.zeros(30)), "5 log-densities for 30"),
        (lambda: ke.TypicalSet.fit(np.zeros(20)), "needs 29 rows, not 20"),
        (lambda: ke.TypicalSet.fit(np.zeros(50), model="kde"), "'kde'"),
        (lambda: ke.TypicalSet.fit(np.zeros((30, 3000))), "at most 2048 columns"),
        (lambda: ke.TypicalSet.fit([[0, 1]] * 40 + [[0, np.inf]]), r"X\[40, 1\] is inf"),
        (lambda: ke.TypicalSet.fit(np.eye(40, 2) + 1j), "complex"),
        (lambda: ke.TypicalSet.fit(np.ma.masked_equal(np.eye(40, 2), 1)), "masked"),
        (lambda: ke.TypicalSet.fit(np.eye(40, 2)).contains(np.eye(3)), "3 columns.*fitted on 2"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
