"""What is learnt from pieces is what the whole would give."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kentropy as ke
from kentropy.shards.listing import list_files
from kentropy.shards.rows import Rows
from kentropy.shards.sampling import POOL, Sampling
from kentropy.shards.source import Roles, open_source
from kentropy.shards.survey import merged, survey_shard, uniforms
from kentropy.shards.whole import learn, survey_all
from kentropy.tables.census import Census
from kentropy.tables.encode import features

pytestmark = pytest.mark.usefixtures("in_pieces")


def surveyed(folder, kernel=None, **options):
    source = open_source(list_files([folder]), kernel or ke.Summary(), **options)
    return learn(source, survey_all(source))


@pytest.mark.parametrize("suffix", [".parquet", ".csv", ".csv.gz"])
def test_the_encoding_is_that_of_the_whole_table(shard, frame, suffix):
    """Each shard has constant columns, and the sample would miss the lone label and the far value."""
    whole = surveyed(shard(frame, suffix))
    expected, encoding = features(frame, mark_blanks=True)
    assert len(whole.sample) < len(frame) / 10 and whole.sizes.tolist() == [24, 2376, 0, 3600, 600, 5400]
    assert whole.encoder.describe()[:2] == encoding.describe()[:2]
    assert whole.encoder.describe()[-1] == "200 blank cell(s) measured as blanks: c"
    rows = Rows.joined(list(whole.every_piece("")))
    assert rows.positions.tolist() == list(range(len(frame)))
    np.testing.assert_allclose(rows.objects, expected, atol=1e-9)


def test_ranks_and_scale_are_close_to_those_of_the_whole(shard, points):
    folder, some = shard(points, ".npy"), points[::200]
    distances = [-np.log(kernel(some)) for kernel in (surveyed(folder).kernel, ke.Summary().learn(points))]
    assert np.abs(distances[0] - distances[1]).mean() < 0.03 * distances[1].mean()
    scales = [ke.coreset(X, 8, purpose="prototypes").kernel.scale for X in (folder, points)]
    assert scales[0] == pytest.approx(scales[1], rel=0.05)


def test_a_job_for_each_shard_learns_the_same(shard, frame):
    here = surveyed(shard(frame, ".csv"))
    source = pickle.loads(pickle.dumps(here.source))
    surveys = [pickle.dumps(survey_shard(source, source.pieces(one))) for one in range(len(source.shards))]
    apart = pickle.loads(pickle.dumps(learn(source, merged(source, map(pickle.loads, surveys)))))
    for name in ("objects", "positions", "masses"):
        assert getattr(apart.sample, name).tobytes() == getattr(here.sample, name).tobytes()


def test_dates_that_only_a_later_shard_settles(shard):
    days = pd.date_range("2020-01-01", "2021-12-31").repeat(10)
    days = days[np.argsort(days.day, kind="stable")]
    frame = pd.DataFrame({"x": np.sin(np.arange(len(days))), "day": days.strftime("%m/%d/%Y")})
    objects = Rows.joined(list(surveyed(shard(frame, ".csv")).every_piece(""))).objects
    assert np.corrcoef(objects[:, 1], days.to_julian_date())[0, 1] == pytest.approx(1)


@pytest.mark.parametrize("weighted", [False, True])
def test_a_pool_has_the_moments_and_the_groups_of_the_data(shard, points, weighted):
    random = np.random.default_rng(2)
    weights = random.exponential(size=len(points)) * (random.random(len(points)) < 0.7) if weighted else None
    groups = np.minimum(random.geometric(0.6, len(points)), 6)
    whole = surveyed(shard(points, ".npy"), ke.Laplace(), roles=Roles(weights, None, groups))
    sampling = Sampling.of(whole, np.full(6, 2), seed=0)
    pool = sampling.calibrated(sampling.merged(sampling.of_shard(own) for _, own in whole.by_shard("")), POOL)
    assert len(pool) < len(points) / 2.5 and pool.masses.min() > 0
    for power in 1, 2:
        exact = np.average(points**power, axis=0, weights=weights)
        np.testing.assert_allclose(
            np.average(pool.objects**power, axis=0, weights=pool.masses), exact, rtol=1e-4, atol=1e-4
        )
    np.testing.assert_allclose(np.bincount(groups[pool.positions], pool.masses), np.bincount(groups, weights))


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(
    values=st.lists(st.floats(-1e3, 1e3) | st.just(np.nan), min_size=2, max_size=30), cut=st.integers(1, 29)
)
def check_censuses_add_up(values, cut):
    values = np.array([1e9, *values, 1e9]) + 1e9
    total = Census.of(values[: min(cut, len(values) - 1)]) + Census.of(values[min(cut, len(values) - 1) :])
    assert total.blanks == np.isnan(values).sum() and total.mean == pytest.approx(np.nanmean(values))
    assert (total.spread(len(values)) or 0) == pytest.approx(np.nanstd(values))


def test_censuses_add_up():
    check_censuses_add_up()


def test_a_row_has_the_same_luck_in_any_piece():
    assert (
        uniforms(3, 1, 0, 10)[4:].tolist() == uniforms(3, 1, 4, 6).tolist() != uniforms(3, 2, 4, 6).tolist()
    )
