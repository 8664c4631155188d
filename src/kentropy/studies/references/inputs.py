"""The fixed inputs of the reference measurements, which the audit scores again."""

import numpy as np
from scipy.spatial.distance import pdist, squareform

from kentropy.datasets.generators import mixture, worked_example
from kentropy.runtime.arrays import Floats

# A 3-4-5 triangle, two distributions on its corners, and ℓ.
TRIANGLE, TRIANGLE_SCALE = np.array([[0.0, 0], [3, 0], [0, 4]]), 2.0
P, Q = np.array([0.5, 0.3, 0.2]), np.array([0.1, 0.2, 0.7])
# Row 0 is extreme and has a copy in row 1.
COPIED = np.array([[-4, 0], [-4, 0], [1, 0.3], [1, -0.3], [1.2, 0], [0.9, 0]])
THREE_POINTS = np.array([0, 1.75, 2.5])
LINE_SCALES = (0.03, 0.3, 3.0, 30.0)


def star(dimension: int, arm: float = 1.0) -> Floats:
    """The origin, then ±arm along each axis."""
    return arm * np.vstack([np.zeros(dimension), np.eye(dimension), -np.eye(dimension)])


def lines() -> dict[str, Floats]:
    return {"worked example": worked_example(), "heavy tails": np.random.default_rng(0).standard_t(3, 40)}


def other_similarities() -> dict[str, Floats]:
    random = np.random.default_rng(0)
    vectors, bits = random.random((40, 3)) ** 4, random.random((100, 12)) < 0.4
    return {
        "cosine": 1 - squareform(pdist(vectors, "cosine")),
        "tanimoto": 1 - squareform(pdist(bits[bits.any(axis=1)], "jaccard")),
        "l1_laplace": np.exp(-squareform(pdist(star(10), "cityblock"))),
    }


def sparse_cluster() -> tuple[Floats, Floats]:
    """3,000 tight rows, 999 wide ones and the origin, in d = 100; and the wide ones alone."""
    random = np.random.default_rng(0)
    tight, wide = random.normal(size=(3000, 100)) + 200 * np.eye(100)[0], random.normal(0, 3, (999, 100))
    return np.vstack([tight, wide, np.zeros(100)]), wide


def plain_mixture() -> Floats:
    return mixture(np.random.default_rng(0), 600, 2)[0]


def two_classes() -> Floats:
    """Equal classes with one centre in d = 30. The odd rows are twice as spread."""
    return np.random.default_rng(0).normal(size=(1000, 30)) * (1 + np.arange(1000) % 2)[:, None]
