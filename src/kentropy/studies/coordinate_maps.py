"""One-to-one changes of coordinates, each with its Jacobian and the old distance in the new coordinates."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit

from kentropy.runtime.arrays import Floats


@dataclass(frozen=True)
class CoordinateMap:
    """`forward` maps `(M, d)` rows, and `log_slopes` gives terms whose sum along a row is log |det J|.

    `gaps(u, v)` takes two images, and gives terms whose Euclidean norm is the distance between the originals.
    It is written for the pair, so that no inverse leads back to the rows and the code that it is to test.
    """

    forward: Callable[[Floats], Floats]
    gaps: Callable[[Floats, Floats], Floats]
    log_slopes: Callable[[Floats], Floats]
    kind: str = "nonlinear"
    fewest_columns: int = 1

    def log_jacobian(self, rows: Floats) -> Floats:
        return self.log_slopes(rows).sum(axis=1)

    def distances(self, image: Floats) -> Floats:
        """The transported distance between every two rows of an image."""
        return np.array([np.linalg.norm(self.gaps(row[None], image), axis=1) for row in image])


def _cubic_gaps(u: Floats, v: Floats) -> Floats:
    """u = c sinh 3a when x = (2 / √3) sinh a, and a difference of sinhs is a product."""
    a, b = np.arcsinh(1.5 * np.sqrt(3) * u) / 3, np.arcsinh(1.5 * np.sqrt(3) * v) / 3
    return 4 / np.sqrt(3) * np.cosh((a + b) / 2) * np.sinh((a - b) / 2)


def _with_second(rows: Floats, second: Floats) -> Floats:
    return np.column_stack([rows[:, 0], second, rows[:, 2:]])


def _bend_gaps(u: Floats, v: Floats) -> Floats:
    across = (u[:, 1] - u[:, 0] ** 2) * np.exp(v[:, 0]) - (v[:, 1] - v[:, 0] ** 2) * np.exp(u[:, 0])
    return _with_second(u - v, across / np.exp(u[:, 0] + v[:, 0]))


def _rotate(rows: Floats) -> Floats:
    return np.column_stack([rows[:, :2] @ [[0.6, 0.8], [-0.8, 0.6]], rows[:, 2:]])


MAPS = {
    "rescaling": CoordinateMap(
        lambda x: 3 * x + 7, lambda u, v: (u - v) / 3, lambda x: np.full_like(x, np.log(3)), "similarity"
    ),
    "rotation": CoordinateMap(_rotate, np.subtract, np.zeros_like, "similarity", 2),
    "stretch": CoordinateMap(
        lambda x: _with_second(x, 10 * x[:, 1]),
        lambda u, v: _with_second(u - v, (u - v)[:, 1] / 10),
        lambda x: np.full((len(x), 1), np.log(10)),
        "affine",
        2,
    ),
    "cubic": CoordinateMap(lambda x: x**3 + x, _cubic_gaps, lambda x: np.log1p(3 * x**2)),
    "exponential": CoordinateMap(np.exp, lambda u, v: np.log(u / v), lambda x: x),
    "logistic": CoordinateMap(
        expit, lambda u, v: np.log(u * (1 - v) / (v * (1 - u))), lambda x: log_expit(x) + log_expit(-x)
    ),
    "reversing": CoordinateMap(lambda x: np.exp(-x), lambda u, v: np.log(v / u), lambda x: -x),
    "bend": CoordinateMap(
        lambda x: _with_second(x, x[:, 1] * np.exp(x[:, 0]) + x[:, 0] ** 2),
        _bend_gaps,
        lambda x: x[:, :1],
        fewest_columns=2,
    ),
}
