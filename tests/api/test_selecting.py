"""The contract that both jobs keep under every method."""

from collections import Counter

import numba
import numpy as np
import plain
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kentropy as ke

jobs = pytest.mark.parametrize("job", [ke.diverse, ke.coreset])
methods = pytest.mark.parametrize("method", ["auto", "search", "fast"])
pytestmark = pytest.mark.filterwarnings("error")


def check(selection, n):
    assert len(set(selection.indices)) == len(selection.indices) <= n
    assert selection.weights.min() >= 0
    assert selection.weights.sum() == pytest.approx(1, abs=1e-12)
    assert 0 < selection.kernel.scale < np.inf
    assert np.isfinite([selection.entropy, selection.redundancy, selection.divergence]).all()


@pytest.mark.parametrize(
    ("scale", "points", "entropy", "weights", "divergence"),
    [
        (0.15, [-1.5, -0.4, 0.65, 1.75], 1.385185151, [0.325036, 0.324596, 0.249971, 0.100397], 0.5814536383),
        (0.30, [-1.5, -0.4, 0.65, 1.75], 1.345793055, [0.324205, 0.325021, 0.248110, 0.102663], 0.2650507646),
        (1.50, [-1.5, -0.6, 0.85, 1.75], 0.692849142, [0.319120, 0.324350, 0.246914, 0.109615], 0.0296504933),
    ],
)
@pytest.mark.parametrize("method", ["exact", "search"])
def test_worked_example(method, scale, points, entropy, weights, divergence):
    spread, coreset = (
        job(plain.ESSAY, 4, kernel=ke.Laplace(scale), method=method) for job in (ke.diverse, ke.coreset)
    )
    assert plain.ESSAY[spread.indices].tolist() == points
    assert spread.entropy == pytest.approx(entropy, abs=1e-9)
    assert plain.ESSAY[coreset.indices].tolist() == [-1.2, -0.6, 0.65, 1.65]
    assert coreset.weights == pytest.approx(weights, abs=1e-6)
    assert coreset.divergence == pytest.approx(divergence, abs=1e-10)
    assert spread.exhaustive == coreset.exhaustive == (method == "exact")


@jobs
@methods
@pytest.mark.parametrize(
    ("points", "n"),
    [
        ([3.0], 1),
        ([2.0] * 5, 1),
        ([2.0] * 5, 3),
        ([0, 0, 1, 1, 1, 5], 4),
        (plain.ESSAY, 1),
        (plain.ESSAY, 19),
        (plain.ESSAY, 20),
    ],
)
def test_degenerate_requests(job, method, points, n):
    selection = job(points, n, method=method)
    check(selection, n)
    distinct = len(set(np.asarray(points)[selection.indices]))
    assert distinct == min(n, len(set(points)))
    assert len(selection.indices) == (n if job is ke.diverse else distinct)
    if job is ke.coreset and n >= len(set(points)):
        assert selection.divergence == 0


@methods
def test_copies_are_not_candidates_even_where_the_formula_favours_them(method):
    points = np.array([0, 0, 1, 2, 3, 10, 10.0])
    assert len(set(points[ke.diverse(points, 4, kernel=ke.Laplace(1e3), method=method).indices])) == 4
    assert sorted(ke.diverse([1, 1, 1, 2, 2, 2], 4, method=method).indices) == [0, 1, 3, 4]


@jobs
@methods
@pytest.mark.parametrize("far", [1e4, 1e12, 1e150])
def test_a_far_outlier_is_chosen_and_does_not_spoil_the_rest(job, method, far):
    points = plain.clusters(0, 1500, 2)
    alone = job(points[1:], 11, method=method, kernel=ke.Laplace(2))
    points[0] = far
    selection = job(points, 12, method=method, kernel=ke.Laplace(2))
    check(selection, 12)
    assert selection.indices[0] == 0
    if job is ke.coreset:
        assert selection.weights[0] == pytest.approx(1 / 1500)
        assert selection.divergence < 1.3 * alone.divergence
    else:
        assert selection.redundancy < 1.3 * alone.redundancy


@jobs
@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.data())
def test_any_request_is_honoured(job, data):
    random = np.random.default_rng(data.draw(st.integers(0, 10**6)))
    rows, dimensions = random.choice([6, 30, 400]), random.choice([1, 2, 9])
    points = (random.standard_t(2, (rows, dimensions))).round(random.integers(0, 3))
    n, groups = random.integers(1, min(rows, 25) + 1), random.choice(list("aab"), rows)
    keep = random.choice(rows, random.integers(0, n + 1), replace=False)
    kernel = random.choice([ke.Laplace, ke.Gaussian])(random.choice([None, 1e-6, 0.1, 3.0, 1e9]))
    extra = (
        {"quality": random.normal(size=rows)}
        if job is ke.diverse
        else {"sample_weight": random.integers(0, 3, rows) + np.eye(rows)[0]}
    )
    options = (extra if random.random() < 0.5 else {}) | ({"groups": groups} if random.random() < 0.5 else {})
    selection = job(points, n, kernel=kernel, keep=keep, method=random.choice(["search", "fast"]), **options)
    check(selection, n)
    assert set(keep) <= set(selection.indices)
    assert job is ke.coreset or len(selection.indices) == n


@jobs
@methods
@pytest.mark.parametrize(
    ("quotas", "expected"),
    [("proportional", (9, 3, 0)), ("equal", (5, 5, 2)), ({"a": 1, "b": 10, "c": 1}, (1, 10, 1))],
)
def test_quotas(job, method, quotas, expected):
    groups = np.random.default_rng(0).permutation(["a"] * 450 + ["b"] * 148 + ["c"] * 2)
    counts = Counter(
        groups[job(plain.clusters(0, 600, 2), 12, method=method, groups=groups, quotas=quotas).indices]
    )
    assert (counts["a"], counts["b"], counts["c"]) == expected


@jobs
@pytest.mark.skipif(numba.config.NUMBA_NUM_THREADS < 2, reason="needs two threads")
def test_the_thread_count_changes_nothing(job):
    points, answers = np.random.default_rng(0).standard_t(2, (5000, 4)), []
    for threads in 1, numba.config.NUMBA_NUM_THREADS:
        numba.set_num_threads(threads)
        selection = job(points, 70, seed=3)
        answers.append((selection.indices.tolist(), selection.weights.tolist(), selection.divergence))
    assert answers[0] == answers[1]


@jobs
def test_scores_come_from_the_data_as_it_was(job, tmp_path):
    points = plain.clusters(0, 500, 3).astype(np.float32)
    np.save(tmp_path / "points.npy", points)
    mapped = job(np.load(tmp_path / "points.npy", mmap_mode="r"), 9, method="fast")
    selection = job(points, 9, method="fast")
    expected = ke.divergence(
        points, points[selection.indices], kernel=selection.kernel, y_weights=selection.weights
    )
    points[:] = 0
    assert selection.divergence == mapped.divergence == pytest.approx(expected, rel=1e-12)


@jobs
def test_a_precomputed_matrix_gives_the_same_rows(job):
    points, kernel = plain.clusters(0, 25, 2), ke.Laplace(2)
    given = job(range(25), 4, kernel=ke.Precomputed(plain.gram(points, points, kernel)))
    assert given.indices.tolist() == job(points, 4, kernel=kernel).indices.tolist()


@jobs
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n": 0}, "from 1 to the 20 rows, not 0"),
        ({"n": 21}, "not 21"),
        ({"n": 2.5}, "not 2.5"),
        ({"method": "best"}, "not 'best'"),
        ({"seed": -1}, "not -1"),
        ({"time_limit": 0}, "time_limit"),
        ({"keep": [3, 20]}, r"keep\[1\] is 20"),
        ({"keep": [3, 3]}, "row 3 more than once"),
        ({"keep": range(5)}, "5 rows, more than n = 4"),
        ({"quotas": "equal"}, "needs groups"),
        ({"groups": [0, 1]}, "each of the 20 rows"),
        ({"groups": [0, 1] * 10, "quotas": {0: 1, 1: 1}}, "sum to 2, but n is 4"),
        ({"groups": [0, 1] * 10, "quotas": {2: 4}}, "group 2"),
        ({"groups": [0, 1] * 10, "quotas": {1: 4}, "keep": [0]}, "quota for group 0 is 0"),
    ],
)
def test_bad_requests_are_named(job, options, message):
    with pytest.raises(ValueError, match=message):
        job(plain.ESSAY, **({"n": 4} | options))


@pytest.mark.parametrize("method", ["auto", "search", "fast"])
@pytest.mark.parametrize("kind", ["tfidf", "cosine", "tanimoto"])
def test_an_empty_object_is_picked_only_when_the_others_run_out(kind, method):
    bits = np.array([[1, 1, 0, 0], [1, 1, 1, 0], [0, 0, 0, 0], [1, 0, 1, 1], [0, 0, 0, 0], [1, 1, 0, 1]])
    X = (
        [" ".join(np.array(["red", "old", "big", "car"])[row == 1]) for row in bits]
        if kind == "tfidf"
        else bits
    )

    def picks(n, **options):
        return set(ke.diverse(X, n, kernel=kind, method=method, **options).indices.tolist())

    assert picks(2) < picks(4) == {0, 1, 3, 5} and picks(5) == {0, 1, 2, 3, 5}
    assert 4 in picks(2, keep=[4]) and not ke.diverse(X, 2, kernel=kind, method=method).exhaustive
    assert picks(3, groups=list("aabbcc"), quotas={"b": 2, "c": 1}) == {2, 3, 5}
