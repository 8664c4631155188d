import time
import tracemalloc

import numba
import numpy as np
import plain
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import nnls

import kentropy as ke
from kentropy.audit.scores import Choice, Data
from kentropy.kernels.base import Space
from kentropy.kernels.euclidean import EuclideanSpace
from kentropy.solvers.coresets import tuning
from kentropy.solvers.coresets.drawing import chances_of, drawn, needs_of
from kentropy.solvers.coresets.regions import regions
from kentropy.solvers.effort import Effort
from kentropy.solvers.problems import CoresetProblem

JOBS = {
    "summary": {},
    "fast": {"method": "fast"},
    "prototypes": {"purpose": "prototypes"},
    "equal weights": {"equal_weights": True},
    "equal prototypes": {"equal_weights": True, "purpose": "prototypes"},
    "own scale": {"kernel": ke.Laplace(1.0)},
    "own wide scale": {"kernel": ke.Laplace(1e9)},
    "Gaussian": {"kernel": ke.Gaussian(3.0)},
}
LIMITS = {
    "MOST_ATOMS_AT_ONCE": 16,
    "WIDE_REGION_ATOMS": 8,
    "MOST_MEDOIDS_AT_ONCE": 16,
    "MOST_FITTED_AT_ONCE": 32,
    "MOST_BALANCED_AT_ONCE": 64,
    "MOST_EQUAL_AT_ONCE": 64,
    "JOIN_BLOCK_ATOMS": (12, 20, 16),
}


@pytest.fixture(scope="class")
def small_regions():
    with pytest.MonkeyPatch.context() as patch:
        for name, value in LIMITS.items():
            patch.setattr(tuning, name, value)
        yield


def problem_of(points, n, masses=None, kernel=None):
    kernel, none = kernel or ke.Laplace(1.0), np.zeros(len(points), np.intp)
    masses = np.ones(len(points)) if masses is None else masses
    return CoresetProblem(
        kernel.space(points), kernel, n, none[:0], none, np.array([n]), masses / masses.sum()
    )


def assert_valid(found, n):
    assert 0 < len(set(found.indices)) == len(found.indices) <= n
    assert found.weights.min() >= 0 and found.weights.sum() == pytest.approx(1, abs=1e-12)


@pytest.mark.usefixtures("small_regions")
class TestInSmallRegions:
    @pytest.mark.filterwarnings("ignore:the fitted weights miss")
    @settings(max_examples=30, deadline=None, derandomize=True)
    @given(st.integers(0, 9999), st.sampled_from(sorted(JOBS)), st.sampled_from([1, 3, 60]))
    def test_kept_rows_and_quotas_hold(self, seed, job, group_count):
        random = np.random.default_rng(seed)
        rows = random.choice([160, 600])
        points, groups = (
            random.standard_t(2, (rows, random.integers(1, 4))),
            random.integers(group_count, size=rows),
        )
        model = random.permutation(rows)[: random.integers(17, 160)]
        keep, quotas = model[: random.choice([0, 5, len(model)])], np.bincount(groups[model])
        found = ke.coreset(
            points,
            len(model),
            keep=keep,
            groups=groups,
            quotas={group: int(count) for group, count in enumerate(quotas) if count},
            sample_weight=random.lognormal(0, random.choice([0, 1, 8]), rows),
            **JOBS[job],
        )
        assert_valid(found, len(model))
        assert set(keep) <= set(found.indices)
        assert np.bincount(groups[found.indices]).tolist() == quotas.tolist()
        assert np.isfinite(found.cross_entropy)

    def test_each_region_keeps_its_mass_and_satisfies_the_kkt_conditions(self):
        points, kernel = plain.clusters(0, 400, 2), ke.Laplace(1.0)
        found = ke.coreset(points, 100, kernel=kernel)
        weights = np.bincount(found.indices, found.weights, 400)
        problem = problem_of(points, 100)
        for rows, _ in regions(problem, 32, needs_of(problem, Effort(False, 0))):
            own, p = weights[rows], np.full(len(rows), 1 / len(rows))
            assert own.sum() == pytest.approx(len(rows) / 400)
            assert (
                plain.kkt_residual(points[rows], p, points[rows][own > 0], own[own > 0] / own.sum(), kernel)
                < 1e-8
            )

    @pytest.mark.parametrize("job", ["summary", "prototypes", "equal weights", "own scale"])
    def test_the_thread_count_changes_nothing(self, job):
        points, threads, found = plain.clusters(0, 900, 3), numba.get_num_threads(), []
        try:
            for count in 1, numba.config.NUMBA_NUM_THREADS:
                numba.set_num_threads(count)
                found.append(ke.coreset(points, 150, **JOBS[job]))
        finally:
            numba.set_num_threads(threads)
        assert found[0].indices.tolist() == found[1].indices.tolist()
        assert found[0].weights.tolist() == found[1].weights.tolist()


@pytest.mark.parametrize("scale", [40.0, 1e4])
def test_weights_at_a_wide_scale_come_close_to_the_least_mmd_and_divergence(scale):
    points, kernel = plain.clusters(0, 2500, 6), ke.Laplace(scale)
    p = np.random.default_rng(0).dirichlet(np.ones(2500))
    found = ke.coreset(points, 600, kernel=kernel, sample_weight=p)
    apart, rows = scale * (1 - plain.gram(points, points, kernel)), found.indices
    # Least squares in the features less their mean is homogeneous, so its solution can be scaled to sum 1.
    centred = (apart @ p)[rows] + (apart @ p)[rows, None] - apart[np.ix_(rows, rows)] - p @ apart @ p
    root = np.linalg.cholesky(centred).T
    best = nnls(np.vstack([root, np.ones(600)]), np.eye(601)[-1])[0]
    assert found.weights @ centred @ found.weights < 1.02 * best @ centred @ best / best.sum() ** 2
    assert found.divergence < 1.02 * ke.fit_weights(points, rows, kernel=kernel, sample_weight=p).divergence


def test_many_prototypes_have_weights_that_satisfy_the_kkt_conditions():
    points = plain.clusters(0, 2400, 5)
    found = ke.coreset(points, 1100, purpose="prototypes", method="fast")
    assert len(found.indices) == 1100
    assert Choice(Data(points), found.indices, found.weights, found.kernel.scale).kkt_residual < 1e-8


def test_joined_regions_beat_regions_that_are_only_weighted_together():
    points = plain.clusters(0, 6000, 12)
    found = ke.coreset(points, 800)
    parts = regions(problem_of(points, 800, kernel=found.kernel), 200)
    apart = [rows[ke.coreset(points[rows], int(n), kernel=found.kernel).indices] for rows, (n,) in parts]
    assert found.divergence < ke.fit_weights(points, np.concatenate(apart)).divergence


@pytest.mark.parametrize("method", ["search", "fast"])
def test_a_lone_far_row_and_a_heavy_row_keep_their_weights(method):
    points, masses = plain.clusters(0, 5000, 4), np.ones(5000)
    points[7], masses[9] = 500.0, 5000
    found = ke.coreset(points, 600, sample_weight=masses, method=method)
    weights = np.bincount(found.indices, found.weights, 5000)
    assert weights[[7, 9]] == pytest.approx(masses[[7, 9]] / masses.sum(), rel=0.03)


def test_more_than_ten_thousand_atoms_need_no_matrix_of_their_pairs():
    points = plain.clusters(0, 30_000, 3)
    ke.coreset(points[:1500], 520, method="fast")
    tracemalloc.start()
    try:
        found, peak = ke.coreset(points, 10_200, method="fast"), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(found.indices) == 10_200 and peak < 2 * 10_200**2
    chance = points.std(axis=0) / np.sqrt(10_200)
    assert (np.abs(found.weights @ points[found.indices] - points.mean(axis=0)) < 0.02 * chance).all()


def test_drawn_rows_have_their_chances():
    masses = np.array([40.0, 9, 4, 3, 2, 1, 1])
    expected = [1, 9 / 10, 4 / 10, 3 / 10, 2 / 10, 1 / 10, 1 / 10]
    assert chances_of(masses, 3) == pytest.approx(expected)
    problem = problem_of(np.arange(7.0), 3, masses)
    rows = np.concatenate([drawn(problem, Effort(False, seed)).rows for seed in range(2000)])
    assert np.bincount(rows) / 2000 == pytest.approx(expected, abs=0.04)


@pytest.fixture
def clock(monkeypatch):
    """Time passes only as distances are computed, five million a second."""
    counts, distances = [], EuclideanSpace.distances

    def counted(self, other):
        counts.append(len(self) * len(other))
        return distances(self, other)

    monkeypatch.setattr(EuclideanSpace, "distances", counted)
    for name in "sums", "sums_both_ways", "nearest":
        monkeypatch.setattr(EuclideanSpace, name, getattr(Space, name))
    monkeypatch.setattr(time, "monotonic", lambda: sum(counts) / 5e6)
    threads = numba.get_num_threads()
    numba.set_num_threads(1)
    yield time.monotonic
    numba.set_num_threads(threads)


@pytest.mark.parametrize(
    ("job", "n", "limit"),
    [
        (job, n, limit)
        for job in [*JOBS, "exact", "line", "exact on the line", "groups", "all kept"]
        for n, limit in [(300, 0.01), (300, 3), (1500, 1), (1500, 8), (11_000, 2)]
        # The line's search computes no distances, so this clock would not cut it short.
        if "line" not in job or n == 300
    ],
)
def test_a_time_limit_holds_in_every_stage(clock, job, n, limit):
    points = plain.clusters(0, 24_000, 1 if "line" in job else 3)
    options = JOBS | {"groups": {"groups": np.arange(24_000) % 2}, "all kept": {"keep": range(n)}}
    options = options.get(job, {"method": "exact"} if "exact" in job else {})
    found = ke.coreset(points, n, time_limit=limit, **options)
    assert clock() < limit + 1
    assert_valid(found, n)
    assert len(found.indices) > 0.8 * n and (job == "all kept" or not found.exhaustive)
    if "equal" not in job:
        assert (
            np.abs(found.weights @ points[found.indices] - points.mean(axis=0)) < 0.3 * points.std(axis=0)
        ).all()


def test_a_time_limit_that_is_not_reached_changes_nothing(clock):
    points = plain.clusters(0, 2000, 3)
    limited, free = (ke.coreset(points, 520, time_limit=limit) for limit in (1e4, None))
    assert limited.indices.tolist() == free.indices.tolist()
    assert limited.weights.tolist() == free.weights.tolist()
