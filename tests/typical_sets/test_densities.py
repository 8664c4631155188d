import numpy as np
import pytest
from scipy import stats

from kentropy.typical_sets.coupling import Layers, find_gradients
from kentropy.typical_sets.fitting import _number_distinct, cross_fitted_log_densities, fit_density
from kentropy.typical_sets.flow import Flow


def banana(count, seed):
    first, noise = np.random.default_rng(seed).normal(size=(2, count))
    true_log_densities = stats.norm.logpdf(first) + stats.norm.logpdf(0.3 * noise, scale=0.3)
    return np.column_stack([first, first**2 + 0.3 * noise]), true_log_densities


@pytest.mark.parametrize("model", ["mixture", "flow"])
def test_a_density_integrates_to_one_and_nears_the_true_one(model):
    density = fit_density(banana(2000, 0)[0], model, 0)
    grid = np.mgrid[-6:6:0.05, -5:25:0.05].reshape(2, -1).T
    assert np.exp(density.score_samples(grid)).sum() * 0.05**2 == pytest.approx(1, abs=2e-3)
    rows, truth = banana(4000, 1)
    # The best single Gaussian is 1.57 nats short.
    assert 0 < np.mean(truth - density.score_samples(rows)) < 0.15


def test_the_flow_inverts_and_its_jacobian_is_exact():
    rows = np.hstack([banana(500, 0)[0], 100 * banana(500, 1)[0], banana(500, 2)[0][:, 1:]])
    flow = Flow.fit(rows, steps=100)
    assert flow.layers.outer.any(axis=(1, 2)).all()
    latent, log_jacobians = flow.forward(rows[:10])
    assert flow.inverse(latent) == pytest.approx(rows[:10], abs=1e-9)
    steps = 1e-6 * np.eye(5)
    for row, log_jacobian in zip(rows, log_jacobians, strict=False):
        jacobian = (flow.forward(row + steps)[0] - flow.forward(row - steps)[0]) / 2e-6
        assert np.linalg.slogdet(jacobian)[1] == pytest.approx(log_jacobian, abs=1e-5)


def test_gradients_match_finite_differences():
    random = np.random.default_rng(0)
    layers = Layers.identity(3, 2, 4, random)
    parameters = layers[1:]
    for parameter in parameters:
        parameter += 0.3 * random.normal(size=parameter.shape)
    rows = random.normal(size=(7, 3))

    def loss():
        latent, log_jacobians = layers.apply(rows)
        return (latent**2).sum() / 2 - log_jacobians.sum()

    gradients = layers.copy_as(float)
    find_gradients(rows.T.copy(), layers, layers.workspace(4, len(rows)), gradients)
    for parameter, gradient in zip(parameters, gradients[1:], strict=True):
        for place in np.ndindex(parameter.shape):
            before = loss()
            parameter[place] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(gradient[place], abs=1e-3)
            parameter[place] -= 1e-7


@pytest.mark.parametrize("model", ["mixture", "flow"])
@pytest.mark.parametrize("seed", range(3))
def test_a_gross_outlier_and_copies_hide_no_outlier(model, seed):
    random = np.random.default_rng(seed)
    rows = np.column_stack([random.normal(size=(300, 2)), random.integers(2, size=300), np.ones(300)])
    rows[0, :2], rows[1, 0], rows[2:8] = 1e12, 7, [0, -8, 1, 1]
    assert set(np.argsort(cross_fitted_log_densities(rows, model))[:8]) == set(range(8))


@pytest.mark.parametrize("model", ["mixture", "flow"])
@pytest.mark.parametrize("rows", [np.zeros((30, 2)), np.arange(30.0), np.eye(30, 80)])
def test_degenerate_data_has_a_finite_density(model, rows):
    assert np.isfinite(fit_density(rows.reshape(30, -1), model, 0).score_samples(rows)).all()


def test_a_large_table_is_scored_nearly_as_by_its_true_density():
    rows, truth = banana(25_000, 0)
    assert 0 < np.mean(truth - cross_fitted_log_densities(rows)) < 0.05


@pytest.mark.parametrize("digits", [0, 2, 12])
def test_distinct_rows_are_numbered_in_order_of_their_bytes(digits):
    rows = np.random.default_rng(digits).normal(size=(500, 3)).round(digits)
    order = sorted({row.tobytes() for row in rows})
    assert _number_distinct(rows).tolist() == [order.index(row.tobytes()) for row in rows]


def test_the_mixture_scores_a_row_whose_distance_overflows():
    density = fit_density(np.random.default_rng(0).normal(size=(300, 2)) / 1000, "mixture", 0)
    near, far, farthest = density.score_samples([[0, 0], [1e100, 0], [1e308, 0]])
    assert -np.inf < farthest < far < near
