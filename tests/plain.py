"""The definitions, written plainly, and the inputs that several tests share."""

import numpy as np
from scipy.spatial.distance import cdist

ESSAY = np.r_[np.arange(-15, -2) / 10, 0.45, 0.55, 0.65, 0.75, 0.85, 1.65, 1.75]


def gram(first, second, kernel):
    first, second = (np.reshape(points, (len(points), -1)) for points in (first, second))
    return np.exp(-((cdist(first, second) / kernel.scale) ** kernel.power) / kernel.power)


def entropy(points, p, kernel):
    return -p @ np.log(gram(points, points, kernel) @ p)


def cross_entropy(points, p, atoms, q, kernel):
    across = gram(points, atoms, kernel)
    return 1 - p @ np.log(across @ q) - q @ ((p @ across) / (gram(atoms, atoms, kernel) @ q))


def kkt_residual(points, p, atoms, q, kernel):
    """From complex-step derivatives, so that no formula for the gradient is shared with the library."""
    steps = q + 1e-30j * np.eye(len(q))
    gradient = np.array([cross_entropy(points, p, atoms, step, kernel).imag for step in steps]) * 1e30
    gradient -= q @ gradient
    return max(np.abs(gradient[q > 0]).max(), -gradient.min())


def clusters(seed, rows, dimensions):
    random = np.random.default_rng(seed)
    return 3 * random.normal(size=(5, dimensions))[random.integers(5, size=rows)] + random.normal(
        size=(rows, dimensions)
    )
