"""A generator, two kernels, a method and a measure, as a user would write them."""

import numpy as np
from scipy.spatial.distance import cdist

import kentropy as ke


def ring(size, *, dimension, seed, noise):
    random = np.random.default_rng(seed)
    rows = random.normal(size=(size, dimension))
    return rows / np.linalg.norm(rows, axis=1, keepdims=True) + random.normal(0, noise, rows.shape)


def near(x, y, scale):
    return 1 / (1 + np.sum((x - y) ** 2) / scale**2)


class Boxes(ke.Space):
    def __init__(self, rows):
        self.rows = rows

    def __len__(self):
        return len(self.rows)

    def take(self, rows):
        return Boxes(self.rows[rows])

    def distances(self, other):
        return cdist(self.rows, other.rows, "chebyshev")

    def first_copies(self):
        return (self.distances(self) == 0).argmax(axis=1)


class Chebyshev(ke.Kernel):
    def space(self, objects, name="X"):
        return Boxes(np.array(objects, dtype=float))


def first(X, n, *, kernel, seed):
    return range(n)


def error(sample, selection):
    return np.linalg.norm(selection.weights @ sample.objects[selection.indices] - sample.objects.mean(axis=0))
