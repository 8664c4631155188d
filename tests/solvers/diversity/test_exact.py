import decimal
from decimal import Decimal
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from small_problems import (
    SCALES,
    allowed_subsets,
    constraints,
    space_and_kernel,
    unconstrained,
    worked_example,
)

import kentropy as ke
from kentropy.solvers.diversity import exact
from kentropy.solvers.diversity.exact import prove
from kentropy.solvers.effort import read_effort
from kentropy.solvers.problems import DiversityProblem, Solution
from kentropy.solvers.proofs import allowance, driver

WIDE_RANGE = decimal.Context(prec=70, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)


def brute_force(problem):
    """For each allowed subset, exp(n times the objective) over that of the kept rows alone, less 1."""
    distances = problem.space.distances(problem.space)
    size, keep, power = len(distances), problem.keep.tolist(), problem.kernel.power
    K = [[Decimal(0)] * size for _ in range(size)]
    for i, j in combinations(range(size), 2):
        exponent = (Decimal(distances[i, j]) / Decimal(problem.kernel.length)) ** power / power
        K[i][j] = K[j][i] = (-exponent).exp()
    top = np.delete(problem.quality, keep).max()
    penalties = [(Decimal(top) - Decimal(quality)).exp() - 1 for quality in problem.quality]
    scores = {}
    for rows in allowed_subsets(problem):
        added, excess = [row for row in rows if row not in keep], Decimal(0)
        factors = [sum(K[i][j] for j in rows) for i in added] + [penalties[i] for i in added]
        factors += [
            sum((K[i][j] for j in added), Decimal(0)) / (1 + sum(K[i][j] for j in keep)) for i in keep
        ]
        for factor in factors:
            excess += factor + factor * excess
        scores[rows] = excess
    return scores


def plain_problem(X, n, kernel):
    return DiversityProblem(kernel.space(X), kernel, n, *unconstrained(len(X), n), np.zeros(len(X)))


def solve(problem, seed_rows=None, automatic=False, time_limit=None):
    seed = Solution(np.arange(problem.n) if seed_rows is None else np.asarray(seed_rows))
    return prove(problem, lambda: seed, automatic=automatic, effort=read_effort("exact", 0, time_limit))


def objective(problem, rows):
    chosen = problem.space.take(np.asarray(rows))
    K = np.exp(-problem.kernel.exponents(chosen.distances(chosen)))
    return np.mean(np.log(K.sum(axis=1)) - problem.quality[list(rows)])


def random_problem(seed, kind, smallest=3, largest=9):
    random = np.random.default_rng(seed)
    size = int(random.integers(smallest, largest + 1))
    n = int(random.integers(smallest - 2, size))
    scales = [1e-6, 1e-3, 0.1, 1.0, 1e6] if kind == "gaussian" else SCALES
    space, kernel = space_and_kernel(random, size, kind, scales)
    plain = kind == "line" or random.random() < 0.5
    keep, groups, quotas, rows = constraints(random, size, n, 1 if plain else int(random.integers(1, 4)))
    qualities = [np.zeros(size), random.normal(size=size), 0.1 * random.integers(2, size=size)]
    quality = qualities[0 if plain else random.integers(3)]
    return DiversityProblem(space, kernel, n, keep, groups, quotas, quality), rows


def check_against_brute_force(problem, seed_rows):
    solution = solve(problem, seed_rows)
    assert solution.exhaustive
    assert solution.gap == 0
    rows = tuple(solution.rows.tolist())
    if len(problem.keep) == problem.n:
        assert rows == tuple(problem.keep)
        return
    with decimal.localcontext(WIDE_RANGE):
        scores = brute_force(problem)
        best = min(scores.values())
        size = best if best < 1e-25 else (1 + best).ln()
        if not np.ptp(problem.quality) and problem.kernel.length >= 1e6:
            size = min(size, Decimal(problem.n * 100 / problem.kernel.length))
        # The method for the line measures ties against the kept rows' own score as well.
        slack = 10**4 if len(problem.keep) > 1 and problem.space.line() is not None else 1
        assert (scores[rows] - best) / (1 + best) <= Decimal("1.1e-10") * size * slack
        assert rows <= min(other for other in scores if (scores[other] - best) / (1 + best) <= size / 10**14)


@pytest.mark.parametrize("kind", ["line", "laplace", "gaussian", "matrix"])
def test_agrees_with_brute_force(kind):
    for seed in range(600):
        check_against_brute_force(*random_problem(seed, kind))


@pytest.mark.parametrize("kind", ["line", "laplace", "gaussian", "matrix"])
def test_agrees_with_brute_force_when_many_rows_are_chosen(kind):
    for seed in range(25):
        check_against_brute_force(*random_problem(seed, kind, smallest=11, largest=13))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(1000, 2**32), st.sampled_from(["line", "laplace", "gaussian", "matrix"]))
def test_agrees_with_brute_force_when_every_visit_is_cut_short(seed, kind):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(driver, "_SHORTEST_VISIT", 1.0)
        patch.setattr(driver, "_LONGEST_VISIT", 1.0)
        check_against_brute_force(*random_problem(seed, kind, largest=12))


@pytest.mark.parametrize("scale", [1e-4, 0.02, 0.25, 1.0, 20.0, 1e12])
def test_the_two_methods_agree_beyond_brute_force(scale, monkeypatch):
    problems = [
        plain_problem(np.random.default_rng(n).normal(size=45), n, ke.Laplace(scale)) for n in (5, 8, 11)
    ]
    on_the_line = [solve(problem) for problem in problems]
    monkeypatch.setattr(exact, "_line_positions", lambda *_: None)
    for problem, expected in zip(problems, on_the_line, strict=True):
        assert solve(problem).rows.tolist() == expected.rows.tolist()


@pytest.mark.parametrize(
    ("scale", "expected", "entropy"),
    [
        (0.15, [-1.5, -0.4, 0.65, 1.75], 1.385185151),
        (0.30, [-1.5, -0.4, 0.65, 1.75], 1.345793055),
        (1.50, [-1.5, -0.6, 0.85, 1.75], 0.692849142),
    ],
)
def test_worked_example(scale, expected, entropy):
    X = worked_example()
    problem = plain_problem(X, 4, ke.Laplace(scale))
    rows = solve(problem).rows
    assert X[rows].tolist() == expected
    assert np.log(4) - objective(problem, rows) == pytest.approx(entropy, abs=1e-9)


@pytest.mark.parametrize("similarity", [0.0, 0.5])
def test_when_every_subset_ties_the_first_rows_win(similarity):
    kernel = ke.Precomputed(np.where(np.eye(120), 1.0, similarity))
    solution = solve(plain_problem(np.arange(120), 12, kernel), np.arange(100, 112))
    assert solution.exhaustive
    assert solution.rows.tolist() == list(range(12))


@pytest.mark.parametrize("kernel", [ke.Laplace(1e-7), ke.Laplace(1e-300), ke.Gaussian(1e-300)])
@pytest.mark.parametrize("dimension", [1, 2])
def test_underflow_leaves_the_widest_closest_pair(kernel, dimension):
    X = np.random.default_rng(3).normal(size=(14, dimension))
    distances = np.linalg.norm(X[:, None] - X, axis=2)

    def closest(rows):
        return min(distances[pair] for pair in combinations(rows, 2))

    assert closest(solve(plain_problem(X, 4, kernel)).rows) == max(map(closest, combinations(range(14), 4)))


@pytest.mark.parametrize("dimension", [1, 3])
@pytest.mark.parametrize("scale", [0.01, 1.0, 1e9])
def test_the_gap_is_valid_wherever_a_proof_stops(dimension, scale, monkeypatch):
    problem = plain_problem(np.random.default_rng(1).normal(size=(60, dimension)), 7, ke.Laplace(scale))
    best = objective(problem, solve(problem).rows)
    gaps = []
    for work in (0, 1e5, 3e5, 1e6, 3e6):
        monkeypatch.setattr(allowance.Allowance, "used_up", lambda self, work=work: self.spent > work)
        solution = solve(problem, time_limit=100)
        assert objective(problem, solution.rows) - solution.gap <= best + 1e-14
        assert solution.exhaustive or solution.gap > 0
        gaps.append(solution.gap)
    assert gaps[-1] < gaps[0] or gaps[0] == 0


def test_a_time_limit_gives_a_gap_at_any_size():
    X = np.random.default_rng(0).normal(size=(20_000, 2))
    problem = plain_problem(X, 10, ke.Laplace(1.0))
    solution = solve(problem, time_limit=0.01)
    assert not solution.exhaustive
    assert solution.gap == pytest.approx(objective(problem, solution.rows))


@pytest.mark.parametrize(("size", "n"), [(400, 40), (20_000, 10)])
def test_a_hopeless_proof_is_refused_or_passed_over(size, n):
    problem = plain_problem(np.random.default_rng(0).normal(size=(size, 5)), n, ke.Laplace(1.0))
    with pytest.raises(ValueError, match=r"out of reach.*'search'.*time limit"):
        solve(problem)
    assert not solve(problem, automatic=True).exhaustive
