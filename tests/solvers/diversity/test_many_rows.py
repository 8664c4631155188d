"""Thousands of picks: the lazy start, the search on a graph, and the time limit."""

import time
from functools import partial

import numpy as np
import plain
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist, squareform
from scipy.special import logsumexp

import kentropy as ke
from kentropy.kernels import panels
from kentropy.solvers.diversity import tuning
from kentropy.solvers.diversity.farthest import farthest_sample
from kentropy.solvers.diversity.graph import near_pairs
from kentropy.solvers.diversity.ratings import rate

RANDOM = np.random.default_rng(0)
INPUTS = {
    "plane": plain.clusters(0, 6000, 2),
    "many dimensions": plain.clusters(0, 6000, 32),
    "heavy tails": RANDOM.standard_t(2, (6000, 4)),
    "lattice": RANDOM.permutation(np.indices((75, 80)).reshape(2, -1).T).astype(float),
    "near-copies": RANDOM.normal(size=(1500, 8))[np.arange(6000) % 1500]
    + 1e-3 * RANDOM.normal(size=(6000, 8)),
}
GROUPS = RANDOM.choice(3, 6000, p=[0.7, 0.2, 0.1])
NO_ROWS, ONE_GROUP = np.empty(0, np.intp), np.zeros(6000, np.intp)


@pytest.fixture
def nothing_is_brief(monkeypatch):
    monkeypatch.setattr(tuning, "BRIEF_WORK", 0.0)


def redundancy(points, scale):
    return np.log1p(squareform(np.exp(-pdist(points) / scale)).sum(axis=1)).mean()


@pytest.mark.parametrize("constrained", [False, True])
@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
@pytest.mark.parametrize("name", INPUTS)
def test_each_lazy_pick_is_the_farthest_row_that_may_be_picked(nothing_is_brief, name, metric, constrained):
    points, kernel = INPUTS[name], ke.Laplace() if metric == "euclidean" else ke.Manhattan()
    keep, groups, quotas = (
        (np.arange(5, 600), GROUPS, [500, 600, 100]) if constrained else (NO_ROWS, ONE_GROUP, [700])
    )
    rows = farthest_sample(kernel.space(points), keep, groups, np.array(quotas)).rows
    assert np.bincount(groups[np.unique(rows)]).tolist() == quotas and rows[0] == 5 * constrained
    nearest, needed = np.full(len(points), np.inf), np.array(quotas)
    for place, (row, distances) in enumerate(zip(rows, cdist(points[rows], points, metric), strict=True)):
        assert place < len(keep) or nearest[row] >= nearest[needed[groups] > 0].max() * (1 - 1e-4)
        nearest = np.minimum(nearest, distances)
        needed[groups[row]] -= 1


@pytest.mark.parametrize("power", [1, 2])
def test_ratings_against_many_rows_are_the_plain_sums(power):
    points, rows, chosen = INPUTS["heavy tails"], np.arange(1, 6000, 13), np.arange(0, 6000, 4)
    ratings = rate(ke.Laplace().space(points), rows, chosen, 0.1, power)
    logs = -((cdist(points[rows], points[chosen]) / 0.1) ** power) / power
    assert ratings.cells.tolist() == logs.argmax(axis=1).tolist()
    np.testing.assert_allclose(ratings.elsewhere, logsumexp(logs, axis=1), atol=1e-8)
    np.testing.assert_allclose(ratings.instead, logsumexp(np.sort(logs)[:, :-1], axis=1), atol=1e-8)


def test_the_graph_holds_every_near_pair_both_ways():
    points = INPUTS["heavy tails"][:1300]
    graph, expected = near_pairs(ke.Laplace().space(points), 1.0, np.square), cdist(points, points)
    found = np.zeros_like(expected)
    np.add.at(found, (np.repeat(np.arange(1300), np.diff(graph.starts)), graph.others), graph.weights)
    np.testing.assert_allclose(found, np.where(expected < 1, expected**2, 0), rtol=1e-6)


@pytest.mark.parametrize("name", INPUTS)
def test_the_graph_does_as_well_as_pools_and_keeps_the_closest_pair_of_its_start(monkeypatch, name):
    points = INPUTS[name]
    start = farthest_sample(ke.Laplace().space(points), NO_ROWS, ONE_GROUP, np.array([1100])).rows
    found, fast = (ke.diverse(points, 1100, method=method) for method in ("search", "fast"))
    monkeypatch.setattr(tuning, "MANY_ROWS", 10**9)
    monkeypatch.setattr(tuning, "ANNEALING_ROUNDS", 2)
    pooled = ke.diverse(points, 1100)
    ours, quick, theirs, first = (
        redundancy(points[rows], found.kernel.scale)
        for rows in (found.indices, fast.indices, pooled.indices, start)
    )
    assert ours < theirs and ours < quick < first
    assert (
        min(pdist(points[each.indices]).min() for each in (found, fast)) > 0.9999 * pdist(points[start]).min()
    )


@pytest.mark.parametrize("method", ["search", "fast"])
@pytest.mark.parametrize("kernel", [ke.Laplace(), ke.Gaussian(), ke.Matern(), ke.Manhattan()], ids=repr)
def test_the_graph_honours_kept_rows_groups_and_unlike(kernel, method):
    points, others, keep = INPUTS["plane"], INPUTS["plane"][:400] + 0.01, np.arange(3000, 3050)
    quotas = {0: 500, 1: 200, 2: 100}
    found = ke.diverse(
        points, 800, kernel=kernel, method=method, keep=keep, groups=GROUPS, quotas=quotas, unlike=others
    )
    assert np.bincount(GROUPS[np.unique(found.indices)]).tolist() == [500, 200, 100]
    both, fixed = np.r_[points, others], np.r_[keep, 6000:6400]
    start = farthest_sample(
        kernel.space(both), fixed, np.r_[GROUPS, [3] * 400], np.array([500, 200, 100, 400])
    )

    def similarities(picks):
        block = found.kernel(both[picks], both[np.r_[picks, fixed]])
        np.fill_diagonal(block, 0.0)
        return block

    ours, theirs = similarities(np.setdiff1d(found.indices, keep)), similarities(start.rows[450:])
    assert len(ours) == 750 and ours.sum() < {"search": 0.8, "fast": 1}[method] * theirs.sum()
    assert method == "search" or ours.max() < 1.01 * theirs.max()


@pytest.mark.parametrize("kind", ["sparse", "fingerprints", "unrelated", "copies"])
def test_many_picks_of_other_objects_are_no_worse_than_their_start(nothing_is_brief, kind):
    random, points = np.random.default_rng(2), INPUTS["plane"][:2400]
    objects, kernel = {
        "sparse": lambda: (sparse.csr_array(INPUTS["heavy tails"][:2400]), ke.Laplace()),
        "fingerprints": lambda: (random.random((2400, 128)) < 0.2, ke.Tanimoto()),
        "unrelated": lambda: (np.arange(2400), ke.Precomputed(np.maximum(0, 1 - cdist(points, points)))),
        "copies": lambda: (points[np.arange(2400) % 800], ke.Laplace()),
    }[kind]()
    found = ke.diverse(objects, 1100, kernel=kernel)
    start = farthest_sample(found.space, NO_ROWS, ONE_GROUP[:2400], np.array([1100])).rows
    ours, first = (
        np.log1p(np.triu(found.kernel(objects[rows]), 1).sum(axis=1)).sum() for rows in (found.indices, start)
    )
    assert len(np.unique(found.indices)) == 1100 and (ours < first or kind == "copies")
    assert kind != "copies" or set(np.bincount(found.indices % 800, minlength=800)) == {1, 2}


def test_lone_far_rows_stay_picked():
    points = np.r_[INPUTS["plane"], 100 + 30 * np.random.default_rng(1).permutation(20)[:, None] * [1, -1]]
    assert set(range(6000, 6020)) <= set(ke.diverse(points, 1100).indices)


def test_many_picks_do_not_depend_on_the_thread_count(nothing_is_brief, monkeypatch):
    found = []
    for threads in 1, 2:
        monkeypatch.setattr("kentropy.runtime.threads.thread_count", lambda threads=threads: threads)
        found.append(ke.diverse(INPUTS["many dimensions"], 1100).indices.tolist())
    assert found[0] == found[1]


@pytest.mark.parametrize("name", ["lattice", "many dimensions"])
def test_thinning_in_float32_takes_the_plain_rows(nothing_is_brief, name):
    points = INPUTS[name][:2500] * 0.1
    distance, between = {"lattice": 0.2, "many dimensions": 0.6}[name], ke.Laplace().space(points)
    between, expected = between.distances(between), []
    for row in range(len(points)):
        if (between[row, expected] >= distance).all():
            expected.append(row)
    assert ke.diverse(points, min_distance=distance).indices.tolist() == expected


@pytest.fixture
def measured(nothing_is_brief, monkeypatch):
    """The sizes of the blocks of distances so far. The clock reads a second for each million of them."""
    sizes = []
    counts = {
        "distance_block": lambda *given: given[-1].size,
        "weighted_sums": lambda *given: len(given[0]) * len(given[3]),
        "spread_out": lambda *given: len(given[0]) * len(given[3]),
    }

    def counting(count, work, *given):
        sizes.append(count(*given))
        return work(*given)

    for name, count in counts.items():
        monkeypatch.setattr(panels, name, partial(counting, count, getattr(panels, name)))
    monkeypatch.setattr("kentropy.runtime.threads.thread_count", lambda: 1)
    monkeypatch.setattr(time, "monotonic", lambda: sum(sizes) / 1e6)
    return sizes


@pytest.mark.parametrize("method", ["auto", "fast", "exact"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"keep": np.arange(1500), "groups": GROUPS},
        {"quality": INPUTS["plane"][:, 0]},
        {"unlike": INPUTS["heavy tails"][:3000], "groups": GROUPS},
        {"unlike": INPUTS["heavy tails"][:3000], "kernel": "matern"},
        {"kernel": ke.Laplace(3.0)},
    ],
    ids=" ".join,
)
def test_a_time_limit_holds_in_every_stage(measured, method, options):
    points = INPUTS["heavy tails"][::-1] + 0.01
    for limit in 1e-9, 2, 9, 20, 45:
        measured.clear()
        rows = ke.diverse(points, 3000, method=method, time_limit=limit, **options).indices
        assert time.monotonic() < limit + 2
        assert len(np.unique(rows)) == 3000 and np.isin(options.get("keep", []), rows).all()
        assert (
            "groups" not in options or np.abs(np.bincount(GROUPS[rows]) - np.bincount(GROUPS) / 2).max() < 1
        )


def test_more_time_gives_rows_that_are_farther_apart(measured):
    points = INPUTS["plane"]
    found = [ke.diverse(points, 1500, time_limit=limit).indices for limit in (1e-9, 3, 1e6)]
    assert np.all(np.diff([redundancy(points[rows], 0.05) for rows in found]) < 0)
    assert found[-1].tolist() == ke.diverse(points, 1500).indices.tolist()
