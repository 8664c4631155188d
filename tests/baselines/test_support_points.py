import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment, minimize
from scipy.spatial.distance import cdist

from kentropy.methods import METHODS


def energy(points, atoms):
    """The energy distance, less the data's own term."""
    return 2 * cdist(points, atoms).mean() - cdist(atoms, atoms).mean()


def test_no_swap_lowers_the_energy_distance():
    points = np.random.default_rng(0).standard_t(4, (60, 3))
    rows = METHODS["support_points"](points, 6).indices.tolist()
    swaps = [[*{*rows} - {out}, into] for out in rows for into in range(60) if into not in rows]
    assert energy(points, points[rows]) <= min(energy(points, points[swap]) for swap in swaps)


@pytest.mark.parametrize("dimension", [1, 2, 10])
def test_they_are_about_as_good_as_free_support_points_moved_to_rows(dimension):
    points = np.random.default_rng(0).normal(size=(300, dimension))
    free = minimize(
        lambda x: energy(points, x.reshape(8, -1)), points[:8].ravel() + 0.01, method="L-BFGS-B"
    ).x
    moved = points[linear_sum_assignment(cdist(free.reshape(8, -1), points))[1]]
    ours, own = points[METHODS["support_points"](points, 8).indices], cdist(points, points).mean()
    assert energy(points, ours) - own <= 1.1 * (energy(points, moved) - own)
