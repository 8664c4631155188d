"""Each quicker route gives what the plain one gives."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist

import kentropy as ke
from kentropy.kernels.copies import first_equal_rows
from kentropy.kernels.matrix import MatrixSpace
from kentropy.scoring.scales import median_distance


@pytest.mark.parametrize("rows", [2, 3, 4, 257, 700, 1024])
def test_the_median_distance_is_that_of_all_distinct_pairs(rows):
    points = np.random.default_rng(rows).normal(size=(rows, 3))
    points[5::7] = points[0]
    distances = pdist(points)
    assert median_distance(ke.Laplace().space(points)) == pytest.approx(
        np.median(distances[distances > 0]), rel=1e-14
    )


@pytest.mark.parametrize("sources", [slice(None), slice(100, 400), np.array([599, 3, 3, 250])])
def test_a_table_of_distances_acts_as_its_space(sources):
    random = np.random.default_rng(0)
    points, kernel = random.normal(size=(600, 40)) * (random.random((600, 40)) < 0.3), ke.Laplace(3.0)
    table = MatrixSpace.tabulating(kernel.space(sparse.csr_array(points)))
    expected = cdist(points, points[sources])
    weights, part = random.random(expected.shape[1]), table.take(sources)
    np.testing.assert_allclose(table.distances(part), expected, rtol=1e-12)
    np.testing.assert_allclose(table.sums(part, weights, kernel), np.exp(-expected / 3) @ weights, rtol=1e-12)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_sums_over_several_tiles_count_each_pair_once(form):
    random = np.random.default_rng(1)
    points, weights, kernel = random.normal(size=(1301, 5)), random.random(1301), ke.Laplace(1.0)
    sums = kernel.space(form(points)).self_sums(weights, kernel)
    np.testing.assert_allclose(sums, np.exp(-cdist(points, points)) @ weights, rtol=1e-11)


@pytest.mark.parametrize("kind", ["distinct", "ties", "few allowed"])
def test_each_farthest_point_of_wide_rows_is_the_farthest(kind):
    random = np.random.default_rng(2)
    points = (
        np.eye(128)[random.integers(128, size=8200)] if kind == "ties" else random.normal(size=(8200, 128))
    )
    nearest = np.where((np.arange(8200) % 50 == 0) | (kind != "few allowed"), np.inf, -1.0)
    picks, radii = ke.Laplace().space(points).farthest_points(nearest, 150)
    for pick, radius, distances in zip(picks, radii, cdist(points[picks], points), strict=True):
        assert radius == pytest.approx(nearest.max(), rel=1e-12) == nearest[pick]
        nearest = np.minimum(nearest, distances)
        nearest[pick] = -1.0


@pytest.mark.parametrize("shared_starts", [10, 200])
def test_wide_rows_that_start_alike_are_not_taken_for_copies(shared_starts):
    points = np.random.default_rng(3).normal(size=(200, 100))
    points[-shared_starts:, :99] = points[-1, :99]
    points[[150, 197]] = points[[4, 195]]
    _, firsts, classes = np.unique(points, axis=0, return_index=True, return_inverse=True)
    np.testing.assert_array_equal(first_equal_rows(points), firsts[classes])


def test_a_large_untidy_sparse_matrix_is_read_as_its_dense_form_and_left_as_it_was():
    random = np.random.default_rng(4)
    bounds = np.cumsum(np.r_[0, 0, random.integers(0, 200, 2998), 0])
    columns, values = random.integers(300, size=bounds[-1]), random.integers(-1, 3, bounds[-1]).astype(float)
    matrix = sparse.csr_array((values.copy(), columns.copy(), bounds), shape=(3000, 300))
    dense, kernel = matrix.toarray(), ke.Laplace(9.0)
    np.testing.assert_allclose(
        kernel(matrix, dense[::99]), np.exp(-cdist(dense, dense[::99]) / 9), rtol=1e-12
    )
    np.testing.assert_array_equal([matrix.indices, matrix.data], [columns, values])


def test_a_fault_far_into_a_large_input_is_named():
    points = np.random.default_rng(5).normal(size=(1200, 300))
    matrix = cdist(points[:, :2], points[:, :2])
    matrix[1100, 900] += 1
    with pytest.raises(ValueError, match=r"D\[900, 1100\].*symmetric"):
        ke.Distances(matrix)
    points[1100, 7] = np.nan
    for kernel in ke.Laplace(), ke.Cosine():
        for given in points, sparse.csr_array(points):
            with pytest.raises(ValueError, match=r"1100, (column )?7"):
                kernel.space(given)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_nearest_rows_and_sums_to_others_hold_across_tiles(form):
    random = np.random.default_rng(4)
    points, weights, kernel = random.normal(size=(2300, 5)), random.random(2300), ke.Laplace(0.01)
    points[2200] = points[7] + 1e-3
    space, between = kernel.space(form(points)), cdist(points, points)
    which, distances = space.take(slice(0, 50)).nearest(space.take(slice(50, None)))
    assert which.tolist() == between[:50, 50:].argmin(axis=1).tolist() and which[7] == 2150
    np.testing.assert_allclose(distances, between[:50, 50:].min(axis=1), rtol=1e-9)
    np.fill_diagonal(between, np.inf)
    assert space.closest_pair() == pytest.approx(between.min(), rel=1e-9)
    np.testing.assert_allclose(kernel.to_others(space, weights), np.exp(-100 * between) @ weights, rtol=1e-9)
