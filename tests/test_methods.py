import sys
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from kentropy import Distances, Gaussian, Laplace, Precomputed
from kentropy.baselines import herding
from kentropy.baselines.dpp import from_kernel as kernel_dpp
from kentropy.datasets.generators import mixture
from kentropy.methods import METHODS, get_method, method_hash
from kentropy.solvers import medoids

POINTS = mixture(np.random.default_rng(0), 60, 2)[0]
BASELINES = [name for name in METHODS if name not in ("diverse", "coreset")]
ON_DISTANCES = [name for name in BASELINES if not name.startswith("kde")]


@pytest.mark.parametrize("name", BASELINES)
@settings(derandomize=True, deadline=None, max_examples=12)
@given(
    st.lists(st.integers(0, 11), min_size=1, max_size=30), st.integers(1, 14), st.sampled_from([1e-4, 1, 1e9])
)
def test_distinct_rows_on_duplicated_data(name, picks, n, scale):
    points, n = POINTS[picks], min(n, len(picks))
    chosen, again = (METHODS[name](points, n, kernel=Gaussian(scale), seed=3) for _ in range(2))
    assert len(np.unique(points[chosen.indices], axis=0)) == min(n, len(set(picks)))
    assert len(set(chosen.indices)) == len(chosen.indices) <= n
    assert chosen.weights.min() >= 0 and chosen.weights.sum() == pytest.approx(1)
    assert np.array_equal(chosen.indices, again.indices) and np.array_equal(chosen.weights, again.weights)


@pytest.mark.parametrize("name", ON_DISTANCES)
def test_distances_alone_give_the_same_rows(name):
    from_points = METHODS[name](POINTS, 7, kernel=Laplace(2.0), seed=1)
    from_matrix = METHODS[name](np.arange(60), 7, kernel=Distances(cdist(POINTS, POINTS), 2.0), seed=1)
    assert np.array_equal(from_points.indices, from_matrix.indices)


@pytest.mark.parametrize("name", [name for name in ON_DISTANCES if name not in ("random", "dpp")])
def test_unrelated_groups_each_get_a_row(name):
    similarities = np.kron(np.eye(3), 0.9 + 0.1 * np.eye(4))
    assert list(METHODS[name](np.arange(12), 3, kernel=Precomputed(similarities)).indices // 4) == [0, 1, 2]


def test_kde_needs_coordinates():
    with pytest.raises(ValueError, match="coordinates"):
        METHODS["kde"](np.arange(3), 2, kernel=Precomputed(np.eye(3)))


@pytest.mark.parametrize("n", [1, 2, 9])
def test_no_swap_improves_the_medoids(n):
    points = np.vstack([POINTS, POINTS[:10]])
    chosen, distances = METHODS["k_medoids"](points, n), cdist(points, points)
    loss = distances[chosen.indices].min(axis=0).mean()
    for place, row in product(range(n), range(60)):
        assert distances[[*np.delete(chosen.indices, place), row]].min(axis=0).mean() > loss * (1 - 1e-6)
    assert chosen.weights == pytest.approx(np.bincount(distances[chosen.indices].argmin(axis=0)) / 70)


def test_herding_weights_minimise_the_mmd():
    similarities = np.exp(-cdist(POINTS, POINTS, "sqeuclidean") / 50)
    chosen = METHODS["herding"](POINTS, 12, kernel=Gaussian(5.0))

    def squared_mmd(weights, rows=chosen.indices):
        difference = np.bincount(rows, weights, 60) - 1 / 60
        return 1e4 * difference @ similarities @ difference

    equal, total = np.full(12, 1 / 12), {"type": "eq", "fun": lambda weights: weights.sum() - 1}
    best = minimize(squared_mmd, equal, bounds=[(0, 1)] * 12, constraints=total, tol=1e-12)
    assert squared_mmd(chosen.weights) <= best.fun + 1e-8
    others = [squared_mmd(equal, METHODS["random"](POINTS, 12, seed=seed).indices) for seed in range(30)]
    assert squared_mmd(equal) < min(others)


def test_greedy_dpp_matches_determinants():
    similarities, chosen = np.exp(-cdist(POINTS, POINTS) / 3), [0]
    for _ in range(7):
        chosen.append(
            np.argmax([np.linalg.det(similarities[np.ix_(*[[*chosen, r]] * 2)]) for r in range(60)])
        )
    assert METHODS["dpp_greedy"](POINTS, 8, kernel=Laplace(3.0)).indices.tolist() == sorted(chosen)


def test_farthest_points_are_a_net():
    chosen = METHODS["farthest_point"](POINTS, 9, seed=2)
    assert chosen.closest_pair >= chosen.coverage_radius


def test_nystrom_sampling_at_full_rank_has_the_exact_marginals(monkeypatch):
    monkeypatch.setattr(kernel_dpp, "EXACT_ROWS", 1)
    similarities = np.exp(-cdist(POINTS[:8], POINTS[:8]) / 4)
    expected = (1 - similarities**2).sum(axis=1)
    draws = [METHODS["dpp"](POINTS[:8], 2, kernel=Laplace(4.0), seed=seed).indices for seed in range(400)]
    assert np.bincount(np.ravel(draws)) / 400 == pytest.approx(2 * expected / expected.sum(), abs=0.07)


@pytest.mark.parametrize("name", ["k_medoids", "herding"])
def test_the_sampled_paths_for_large_inputs_stay_close(name, monkeypatch):
    points = mixture(np.random.default_rng(1), 1500, 2)[0]
    whole = METHODS[name](points, 8).divergence
    monkeypatch.setattr(medoids, "_SEARCH_ROWS", 700)
    monkeypatch.setattr(herding, "_MEAN_PAIRS", 1)
    monkeypatch.setattr(herding, "_MEAN_ROWS", 700)
    assert METHODS[name](points, 8).divergence < 1.25 * whole


def write_method(folder, body):
    path = folder / "my_method.py"
    path.write_text(f"def pick(X, n, *, kernel, seed):\n    {body}\n")
    return f"{path}:pick"


def test_a_users_function_from_a_file_or_a_module(tmp_path, monkeypatch):
    name = write_method(tmp_path, "X[:] = kernel.length; return range(n)")
    points, before = POINTS.copy(), method_hash(name)
    assert get_method(name)(points, 3).indices.tolist() == [0, 1, 2]
    assert np.array_equal(points, POINTS)
    write_method(tmp_path, "return [5, 2], [3, 1]")
    assert method_hash(name) != before
    monkeypatch.syspath_prepend(tmp_path)
    for spelling in name, "my_method:pick":
        assert get_method(spelling)(POINTS, 2).weights.tolist() == [0.75, 0.25]


def test_a_module_in_the_working_folder_may_import_its_neighbour(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    (tmp_path / "method_neighbour.py").write_text("ROWS = [4]")
    (tmp_path / "local_method.py").write_text(
        "from method_neighbour import ROWS\npick = lambda *_, **__: ROWS"
    )
    assert get_method("local_method:pick")(POINTS, 1).indices.tolist() == [4]


@pytest.mark.parametrize(
    "body", ["return [0, 0]", "return [0, 60]", "return [0, 1, 2]", "pass", "return [1], [-1]"]
)
def test_a_users_bad_selection_is_refused(tmp_path, body):
    with pytest.raises(ValueError, match="pick' returned a bad selection"):
        get_method(write_method(tmp_path, body))(POINTS, 2)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("kmedoids", "choose from .*k_medoids"),
        ("absent.py:pick", "does not exist"),
        ("absent.module:pick", "not installed"),
        ("json:pick", "no function"),
        ("shlex:quote", "must take"),
    ],
)
def test_unknown_methods(name, message):
    with pytest.raises(ValueError, match=message):
        get_method(name)
