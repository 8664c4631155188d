"""Coresets on the line: the sum over links, the bounds built on it, and what users get."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from coreset_oracle import exact_cross_entropy, fitted, least_cross_entropy
from small_problems import points, unconstrained

import kentropy as ke
from kentropy.runtime.errors import InputError
from kentropy.solvers.coresets import solve
from kentropy.solvers.coresets.line import proof
from kentropy.solvers.coresets.line.chain import chain_of
from kentropy.solvers.coresets.line.incumbent import Incumbent
from kentropy.solvers.coresets.line.links import link_between
from kentropy.solvers.coresets.line.relaxation import relax
from kentropy.solvers.problems import CoresetProblem, Solution
from kentropy.solvers.proofs.allowance import Allowance


def problem_on(x, masses, n, scale):
    kernel = ke.Laplace(scale)
    return CoresetProblem(kernel.space(x), kernel, n, *unconstrained(len(x), n), masses / masses.sum())


def random_line(seed, size):
    random = np.random.default_rng(seed)
    x = np.sort(points(random, size, 1)[:, 0])
    return x, 10.0 ** (-random.choice([0, 2, 6]) * random.random(size)), random


def clusters(size, seed=0):
    random = np.random.default_rng(seed)
    return random.normal(size=size) * 0.6 + 3.0 * (random.random(size) < 0.3)


def link_costs(line, tail, head, a, b):
    """The formula of `links`, in plain NumPy, at arrays of levels."""
    cover = np.empty((3, len(line.masses)))
    link, step = link_between(line, tail, head, cover), b - a
    masses, _, logits = cover[:, : link.points]
    blends = np.logaddexp(0, logits + np.asarray(step)[..., None]) - np.logaddexp(0, logits)
    terms = (link.forward, step), (link.backward, -step), (link.tail, a), (link.head, b)
    convex = sum(np.exp(factor.log + x) - factor.value * (1 + x) for factor, x in terms)
    return link.base + link.drift * a + link.tilt * step - blends @ masses + convex


@pytest.mark.parametrize("scale", [1e-3, 0.1, 1.0, 30.0])
@pytest.mark.parametrize("seed", range(5))
def test_links_add_up_to_the_divergence(seed, scale):
    x, masses, random = random_line(seed, 12)
    line, exponents = chain_of(problem_on(x, masses, 4, scale)).line, np.abs(x[:, None] - x) / scale
    rows, weights = np.sort(random.choice(12, 4, replace=False)), random.dirichlet(np.ones(4))
    levels = np.log(np.exp(-exponents[np.ix_(rows, rows)]) @ weights) - line.log_typical[rows + 1]
    atoms = zip([0, *(rows + 1), 13], np.pad(levels, 1), strict=True)
    total = sum(link_costs(line, tail, head, a, b) for (tail, a), (head, b) in pairwise(atoms))
    entropy = exact_cross_entropy(exponents, masses, range(12), masses)
    assert total == pytest.approx(exact_cross_entropy(exponents, masses, rows, weights) - entropy, rel=1e-9)


@pytest.mark.parametrize("scale", [0.05, 0.3, 3.0])
@pytest.mark.parametrize("seed", range(4))
def test_a_links_bound_and_ranges_hold_at_every_level(seed, scale):
    x, masses, random = random_line(seed, 10)
    line = chain_of(problem_on(x.clip(max=x[-2] + 1), masses, 3, scale)).line
    tails, heads = np.array(list(combinations(range(1, 11), 2))).T.copy()
    relaxed = relax(line, tails, heads, np.full(len(tails), 0.01), 1e-6, Allowance(False, None))
    for tail, head, bound, steps, tail_levels, head_levels in zip(tails, heads, *relaxed, strict=True):
        length = (line.positions[head] - line.positions[tail]) / scale
        rise = line.log_typical[head] - line.log_typical[tail]
        a, step = random.normal(size=(2, 3000)) * 10.0 ** random.uniform(-2.5, 1, (2, 3000))
        step = step.clip(-length - rise, length - rise)
        costs = link_costs(line, tail, head, a, a + step)
        assert costs.min() >= bound - 1e-12
        for values, (low, high) in ((step, steps), (a, tail_levels), (a + step, head_levels)):
            assert ((low - 1e-12 <= values) & (values <= high + 1e-12))[costs <= bound + 0.01].all()


@pytest.mark.parametrize("scale", [1e-7, 0.03, 0.3, 2.0, 1e4])
@pytest.mark.parametrize("seed", range(4))
def test_the_bound_reaches_the_optimum_and_no_further_though_it_is_never_found(seed, scale, monkeypatch):
    """With the optimum in hand, a bound that is too high would go unnoticed."""
    x, masses, _ = random_line(seed, 7)
    problem, exponents = problem_on(x, masses, 3, scale), np.abs(x[:, None] - x) / scale
    entropy = exact_cross_entropy(exponents, masses, range(7), masses)
    optimum = least_cross_entropy(exponents, masses, 3) - entropy
    chain, allowance = chain_of(problem), Allowance(False, None)
    best = Incumbent(problem, chain, Solution(np.arange(3)), allowance)
    held, best.least = best.leader(), optimum * (1 + 1e-4)
    monkeypatch.setattr(best, "offer", lambda *_: held)
    monkeypatch.setattr(best, "leader", lambda: held)
    assert optimum * (1 - 1e-3) <= proof._bound(chain, best, allowance) <= optimum + best.rounding


@pytest.mark.parametrize(("size", "n"), [(200, 10), (500, 20)])
@pytest.mark.parametrize("share", [0.25, 1, 9])
def test_large_problems_are_proved_alike_from_either_end(size, n, share):
    x = clusters(size)
    kernel = ke.Laplace(share * x.std())
    found, mirrored = (ke.coreset(values, n, kernel=kernel, method="exact") for values in (x, -x))
    assert found.exhaustive and found.gap <= 1e-6 * found.divergence
    assert found.indices.tolist() == mirrored.indices.tolist()
    for method in ("search", "fast"):
        assert 1 - 2e-7 <= ke.coreset(x, n, kernel=kernel, method=method).divergence / found.divergence < 1.03


@pytest.mark.parametrize("share", [0.1, 1, 1e9])
def test_the_line_and_the_general_solver_agree(share):
    x, masses = clusters(26), np.random.default_rng(1).integers(1, 50, 26)
    options = {"kernel": ke.Laplace(share * x.std()), "method": "exact", "keep": [3], "sample_weight": masses}
    on_line, general = (ke.coreset(X, 5, **options) for X in (x, np.column_stack([x, 0 * x])))
    assert on_line.indices.tolist() == general.indices.tolist()
    assert on_line.weights == pytest.approx(general.weights, abs=1e-7)


def test_a_kept_row_that_wants_a_negative_weight_gets_none():
    x, masses = np.array([0.0, 0.4, 0.9, 1.3, 6.0, 5.0, 5.5]), np.array([1, 3, 3, 1, 0, 2, 2])
    found = ke.coreset(x, 3, kernel=ke.Laplace(0.5), method="exact", keep=[4, 6], sample_weight=masses)
    assert found.weights[found.indices == 4] == 0
    assert found.exhaustive and found.gap <= 1e-6 * found.divergence
    best = least_cross_entropy(np.abs(x[:, None] - x) / 0.5, masses, 3, keep=[4, 6])
    assert found.cross_entropy == pytest.approx(best, abs=1e-7)


def test_kept_copies_and_a_group_without_a_quota():
    x, groups = np.array([0.0, 0, 1, 2, 3.5, 4, 6, 7]), np.array([0, 0, 0, 1, 0, 1, 0, 0])
    found = ke.coreset(x, 4, kernel=ke.Laplace(1.0), keep=[0, 1], groups=groups, quotas={0: 4})
    exponents = np.abs(x[:, None] - x)
    best = min(fitted(exponents, np.full(8, 1 / 8), [0, *rows])[0] for rows in combinations([2, 4, 6, 7], 2))
    assert found.indices[:2].tolist() == [0, 1] and not groups[found.indices].any()
    assert found.gap < 1e-6
    assert found.cross_entropy == pytest.approx(best, abs=1e-9)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("scale", [0.01, 2.0])
def test_ties_go_to_the_first_rows(seed, scale):
    x = np.random.default_rng(seed).permutation(12).astype(float)
    on_line, general = (
        ke.coreset(X, 3 + seed % 3, kernel=ke.Laplace(scale), method="exact")
        for X in (x, np.column_stack([x, 0 * x]))
    )
    assert on_line.indices.tolist() == general.indices.tolist()


def test_a_pullback_is_proved_too():
    x = clusters(150)
    plain, pulled = (
        ke.coreset(x, 8, kernel=ke.Laplace(1.0)),
        ke.coreset(np.exp(x), 8, kernel=ke.Pullback(ke.Laplace(1.0), np.log)),
    )
    assert pulled.exhaustive and pulled.gap <= 1e-6 * pulled.divergence
    assert pulled.indices.tolist() == plain.indices.tolist()


@pytest.mark.parametrize("work", [1e6, 1e7, 3e7, 6e7])
def test_a_proof_that_is_cut_short_has_a_valid_gap(work, monkeypatch):
    x, kernel = clusters(300), ke.Laplace(0.4)
    best = ke.coreset(x, 10, kernel=kernel, method="exact")
    monkeypatch.setattr(proof, "_MOST_WORK", work)
    monkeypatch.setattr(solve, "_search", lambda *_: Solution(np.arange(10)))
    monkeypatch.setattr(solve, "path_rows", lambda *_: np.arange(10))
    stopped = ke.coreset(x, 10, kernel=kernel, method="exact")
    assert not stopped.exhaustive
    assert stopped.divergence - best.divergence <= stopped.gap <= stopped.divergence + 1e-9


def test_a_long_column_is_searched_and_its_proof_refused():
    x = np.random.default_rng(0).lognormal(0, 1.5, 50_000)
    kernel = ke.Laplace(8 * x.std())
    found, general = (ke.coreset(X, 30, kernel=kernel, keep=[7]) for X in (x, np.column_stack([x, 0 * x])))
    assert (found.exhaustive, found.gap) == (False, None)
    assert 7 in found.indices and len(found.indices) == 30
    assert found.divergence < general.divergence
    with pytest.raises(InputError, match="the limit is 5,000 rows"):
        ke.coreset(x, 30, kernel=kernel, method="exact")
