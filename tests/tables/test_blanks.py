import numpy as np
import pandas as pd
import pytest

import kentropy as ke
from kentropy.tables.blanks import Donors
from kentropy.tables.encode import features


def blanked(seed, dimensions, rows=300):
    random = np.random.default_rng(seed)
    values = 3 * random.normal(size=(4, dimensions))[random.integers(4, size=rows)]
    frame = pd.DataFrame(values + random.normal(size=values.shape))
    return frame.mask(random.random(frame.shape) < 0.3 / dimensions)


@pytest.mark.parametrize("job", [ke.diverse, ke.coreset])
@pytest.mark.parametrize("dimensions", [1, 2, 8])
def test_rows_with_blanked_cells_are_picked_no_more_often_than_chance(job, dimensions):
    picked, chance = [], []
    for seed in range(10):
        frame = blanked(seed, dimensions)
        incomplete = frame.isna().any(axis=1).to_numpy()
        picked.extend(incomplete[job(frame, 20, method="search").indices])
        chance.append(incomplete.mean())
    assert np.mean(picked) <= np.mean(chance)


def test_rows_with_blanks_still_count_in_a_coresets_weights_and_score():
    frame = blanked(0, 3)
    chosen, plain = ke.coreset(frame, 10), np.asarray(features(frame)[0])
    refitted = ke.fit_weights(plain, chosen.indices)
    np.testing.assert_allclose(chosen.weights, refitted.weights, atol=1e-6)
    assert chosen.divergence == pytest.approx(refitted.divergence, rel=1e-8)


@pytest.mark.parametrize("job", [ke.diverse, ke.coreset])
def test_a_cluster_that_lacks_a_column_is_still_represented(job):
    values = np.random.default_rng(0).normal(size=(200, 3))
    values[:40] += [30, 30, np.nan]
    assert job(pd.DataFrame(values), 6).indices.min() < 40


def test_what_is_derived_from_the_matrix_carries_no_marks():
    matrix = features(blanked(0, 3))[0]
    assert matrix.replaceable.any() and matrix[::-1].replaceable is None
    assert type(2 * matrix) is np.ndarray and isinstance(matrix.sum(), float)


def test_a_row_with_a_blank_is_picked_when_it_is_kept_heavy_good_or_needed():
    frame = blanked(0, 3, rows=40)
    row = int(features(frame)[0].replaceable.argmax())
    alone = np.arange(40) == row
    assert row in ke.diverse(frame, 4, keep=[row]).indices
    assert row in ke.diverse(frame, 4, quality=50.0 * alone).indices
    assert row in ke.coreset(frame, 4, sample_weight=1 + 100.0 * alone).indices
    for job in (ke.diverse, ke.coreset):
        assert row in job(frame, 4, groups=alone, quotas={True: 1, False: 3}).indices
        assert len(job(frame, 39).indices) > 35


@pytest.mark.parametrize("job", [ke.diverse, ke.coreset])
def test_the_exact_method_passes_over_the_same_rows(job):
    frame = blanked(1, 3, rows=24)
    chosen = job(frame, 3, method="exact")
    assert chosen.exhaustive and not features(frame)[0].replaceable[chosen.indices].any()


@pytest.mark.parametrize("seed", range(4))
def test_a_blank_gets_the_blend_of_its_nearest_donors(seed):
    random = np.random.default_rng(seed)
    donors, rows = random.normal(size=(2, 70, 4)) * [1, 5, 0.2, 1]
    donors[:, 3] = donors[:, 3].round()
    for cells in donors, rows:
        cells[:, 1:][random.random((70, 3)) < 0.2] = np.nan
    expected, centre, variances = rows.copy(), np.nanmean(donors, axis=0), np.nanvar(donors, axis=0)
    for row, column in np.argwhere(np.isnan(rows)):
        squares = np.where(np.isnan(donors), (rows[row] - centre) ** 2 + variances, (rows[row] - donors) ** 2)
        values = donors[np.argsort(np.nansum(squares, axis=1)), column]
        values = values[~np.isnan(values)]
        blend = np.clip((2 * values[0] + 2 * values[1] - values[2]) / 3, values.min(), values.max())
        expected[row, column] = values[0] if column == 3 else blend
    rows = np.asfortranarray(rows)
    Donors([donors], np.arange(5)).fill(rows)
    np.testing.assert_allclose(rows, expected, rtol=1e-12)
