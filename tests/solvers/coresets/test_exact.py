import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from small_problems import allowed_subsets, constraints, space_and_kernel, unconstrained, worked_example

import kentropy as ke
from kentropy.scoring.distribution import Distribution
from kentropy.solvers.coresets.dense import dense_problem, fit_support
from kentropy.solvers.coresets.exact import prove
from kentropy.solvers.coresets.exact_bounds import bounds_of, is_excluded
from kentropy.solvers.problems import CoresetProblem, Solution
from kentropy.solvers.proofs import driver
from kentropy.solvers.proofs.allowance import Allowance

KINDS = ["line", "laplace", "gaussian", "matrix"]


def random_problem(seed, kind, largest=8, **options):
    random = np.random.default_rng(seed)
    size = int(random.integers(3, largest + 1))
    n = int(random.integers(1, min(size, 5)))
    space, kernel = space_and_kernel(random, size, kind, **options)
    keep, groups, quotas, rows = constraints(random, size, n, int(random.integers(1, 3)))
    masses = random.choice([0, 0.01, 1, 5], size) if random.integers(2) else np.ones(size)
    masses[random.integers(size)] = 1
    return CoresetProblem(space, kernel, n, keep, groups, quotas, masses / masses.sum()), rows


def solve(problem, rows, time_limit=None):
    seed = Solution(rows, np.full(problem.n, 1 / problem.n))
    return prove(problem, lambda: seed, Allowance(False, time_limit))


def exponents_of(problem):
    return problem.kernel.exponents(problem.space.distances(problem.space))


def cross_entropy(problem, rows, weights):
    atoms = Distribution.on(problem.space.take(np.asarray(rows)), weights)
    return Distribution.on(problem.space, problem.masses).cross_entropy(atoms, problem.kernel)


def check_against_cold_fits(problem, seed_rows):
    """The same fitter with no bound, warm start or screening. `test_certificates` checks the fitter."""
    dense = dense_problem(exponents_of(problem), problem.masses)
    scores = {
        rows: fit_support(dense, np.array(rows), np.full(problem.n, 1 / problem.n), 1e-10)[0]
        for rows in allowed_subsets(problem)
    }
    solution, best = solve(problem, seed_rows), min(scores.values())
    rows = tuple(solution.rows.tolist())
    # A massless atom that no other reaches can gain as its weight shrinks, so that no KKT point exists.
    assert solution.exhaustive or not problem.masses.all()
    assert rows in scores
    assert solution.weights.min() >= 0
    assert solution.weights.sum() == pytest.approx(1)
    if best < np.inf:
        value = cross_entropy(problem, rows, solution.weights)
        assert value <= best + 1e-9 * abs(best) + 1e-15 * (not dense.offset)
        ties = [other for other in scores if scores[other] <= best + 1e-13 * abs(best)]
        assert rows <= min(ties) or value < best - 1e-10 * abs(best) or abs(best) < 1e-12 * (not dense.offset)
    return solution.exhaustive


@pytest.mark.parametrize("kind", KINDS)
def test_agrees_with_cold_fits(kind):
    assert sum(check_against_cold_fits(*random_problem(seed, kind)) for seed in range(400)) >= 390


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(1000, 2**32), st.sampled_from(KINDS))
def test_agrees_with_cold_fits_when_every_visit_is_cut_short(seed, kind):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(driver, "_SHORTEST_VISIT", 1.0)
        patch.setattr(driver, "_LONGEST_VISIT", 1.0)
        check_against_cold_fits(*random_problem(seed, kind, largest=9))


@pytest.mark.parametrize("seed", range(12))
def test_scipy_finds_nothing_better_on_any_support(seed):
    problem, rows = random_problem(seed, "laplace", largest=7, scales=[3.0, 10.0])
    K, p = np.exp(-exponents_of(problem)), problem.masses

    def score(weights, support):
        typical = K[:, support] @ weights
        return 1 - p @ np.log(typical) - weights @ ((K @ p)[support] / typical[support])

    on_simplex = {"bounds": [(0, 1)] * problem.n, "constraints": {"type": "eq", "fun": lambda w: w.sum() - 1}}
    start = np.full(problem.n, 1 / problem.n)
    best = min(
        minimize(score, start, (list(support),), "SLSQP", tol=1e-13, **on_simplex).fun
        for support in allowed_subsets(problem)
    )
    solution = solve(problem, rows)
    assert score(solution.weights, solution.rows) == pytest.approx(best, abs=1e-8)


@pytest.mark.parametrize("kind", KINDS)
def test_no_bound_exceeds_the_score_of_any_weights(kind):
    random, exclusions = np.random.default_rng(0), 0
    for seed in range(100):
        problem, rows = random_problem(seed, kind, largest=40)
        n, exponents = problem.n, exponents_of(problem)
        bounds = bounds_of(exponents, problem.masses)
        cover = np.empty(len(bounds.masses), np.float32)
        scratch = np.full(n, 1 / n), np.empty((n + 1, n)), cover, cover.view(np.int32)
        fitted = fit_support(dense_problem(exponents, problem.masses), rows, np.full(n, 1 / n), 1e-10)[0]
        least = min(fitted, *(cross_entropy(problem, rows, w) for w in random.dirichlet(np.full(n, 0.3), 3)))
        assert not is_excluded(bounds, rows, least, *scratch)[0]
        exclusions += is_excluded(bounds, rows, 0.8 * least - 0.1, *scratch)[0]
    assert exclusions > 30


def test_a_support_with_two_local_minima_gets_the_lower():
    K = np.array([[1, 0, 0.9, 0.5], [0, 1, 0.5, 0.5], [0.9, 0.5, 1, 0.5], [0.5, 0.5, 0.5, 1]])
    p, kernel = np.array([1, 5, 5, 0]) / 11, ke.Precomputed(K)
    problem = CoresetProblem(
        kernel.space(np.arange(4)), kernel, 3, np.array([0, 2]), *unconstrained(4, 3)[1:], p
    )
    grid = np.array([(i, j, 100 - i - j) for i in range(101) for j in range(101 - i)]) / 100 + 1e-12
    typical = grid @ K[:3, :3]
    least = (1 - np.log(typical) @ p[:3] - (grid / typical) @ (K @ p)[:3]).min()
    solution = solve(problem, np.arange(3))
    assert cross_entropy(problem, solution.rows, solution.weights) <= least


@pytest.mark.parametrize(
    ("scale", "weights", "divergence"),
    [
        (0.15, [0.325036, 0.324596, 0.249971, 0.100397], 0.5814536383),
        (0.30, [0.324205, 0.325021, 0.248110, 0.102663], 0.2650507646),
        (1.50, [0.319120, 0.324350, 0.246914, 0.109615], 0.0296504933),
    ],
)
def test_worked_example(scale, weights, divergence):
    X = worked_example()
    selection = ke.coreset(X, 4, kernel=ke.Laplace(scale))
    assert selection.exhaustive
    assert X[selection.indices].tolist() == [-1.2, -0.6, 0.65, 1.65]
    assert selection.weights == pytest.approx(weights, abs=1e-6)
    assert selection.divergence == pytest.approx(divergence, abs=1e-10)
    assert 0 < selection.gap < 1e-6 * divergence


def test_copies_count_as_one_heavy_row():
    random = np.random.default_rng(0)
    X, copies = random.normal(size=(12, 2)), random.integers(1, 400, 12)
    repeated = ke.coreset(np.repeat(X, copies, axis=0), 4, kernel=ke.Laplace(1.0), method="exact")
    weighted = ke.coreset(X, 4, kernel=ke.Laplace(1.0), method="exact", sample_weight=copies)
    assert repeated.indices.tolist() == (np.cumsum(copies) - copies)[weighted.indices].tolist()
    assert repeated.weights == pytest.approx(weighted.weights)


def test_a_stopped_proof_off_the_line_claims_nothing():
    X, kernel = np.random.default_rng(0).normal(size=(24, 2)), ke.Laplace(1.0)
    problem = CoresetProblem(kernel.space(X), kernel, 4, *unconstrained(24, 4), np.full(24, 1 / 24))
    stopped = solve(problem, np.arange(4), time_limit=1e-9)
    assert (stopped.exhaustive, stopped.gap) == (False, None)
