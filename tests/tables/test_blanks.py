from functools import partial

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


@pytest.mark.parametrize("job", [ke.diverse, partial(ke.coreset, purpose="prototypes")])
@pytest.mark.parametrize("dimensions", [1, 2, 8])
def test_estimated_cells_do_not_attract_picks(job, dimensions):
    picked, chance = [], []
    for seed in range(30):
        frame = blanked(seed, dimensions)
        incomplete = frame.isna().any(axis=1).to_numpy()
        picked.extend(incomplete[job(frame, 20, method="search").indices])
        chance.append(incomplete.mean())
    share = np.mean(chance)
    assert np.mean(picked) < share + 3 * np.sqrt(share * (1 - share) / len(picked))


def test_marked_blanks_lie_at_the_mean_and_get_a_coordinate():
    frame = pd.DataFrame(
        {"a": [1.0, None, 5.0, 3.0], "b": [2.0, 4.0, 6.0, 9.0], "c": [None, 7.0, None, None]}
    )
    matrix, encoding = features(frame, standardise=False, mark_blanks=True)
    assert matrix[:, :2].tolist() == [[1, 2], [3, 4], [5, 6], [3, 9]] and matrix[:, 2].tolist() == [
        0,
        1,
        0,
        0,
    ]
    np.testing.assert_array_equal(encoding.transform(frame[2:]), matrix[2:])
    assert encoding.transform(pd.DataFrame({"a": [1.0], "b": [np.nan], "c": [7.0]})).tolist() == [
        [1, 5.25, 0]
    ]


@pytest.mark.parametrize("job", [ke.diverse, ke.coreset])
def test_a_cluster_that_lacks_a_column_is_still_represented(job):
    values = np.random.default_rng(0).normal(size=(200, 3))
    values[:40] += [30, 30, np.nan]
    assert job(pd.DataFrame(values), 6).indices.min() < 40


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
    Donors(donors, np.arange(5)).fill(rows)
    np.testing.assert_allclose(rows, expected, rtol=1e-12)
