"""The plane on which a table is drawn."""

import numpy as np
import pytest
from sklearn.decomposition import PCA

from kentropy.tables.view import _principal_components


@pytest.mark.parametrize("shape", [(200, 3), (200, 60), (5, 300)])
def test_the_axes_are_the_principal_components(shape):
    points = np.random.default_rng(0).normal(size=shape) * 0.9 ** np.arange(shape[1]) + 7
    reference = PCA(2, svd_solver="full").fit(points)
    expected = zip(reference.transform(points).T, reference.explained_variance_ratio_, strict=True)
    for (label, values), (scores, share) in zip(_principal_components(points).axes, expected, strict=True):
        np.testing.assert_allclose(values, scores * np.sign(scores[np.abs(scores).argmax()]), atol=1e-5)
        assert f"({share:.0%} of variance)" in label


@pytest.mark.parametrize("rows", [1, 4])
def test_equal_rows_lie_at_the_origin(rows):
    assert [values.tolist() for _, values in _principal_components(np.ones((rows, 3))).axes] == [
        [0] * rows
    ] * 2
