"""One-to-one changes of coordinates, each with its inverse and its Jacobian."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit, logit

from kentropy.runtime.arrays import Floats


@dataclass(frozen=True)
class CoordinateMap:
    """Functions of `(M, d)` rows. `log_slopes` gives terms whose sum along a row is log |det J|."""

    forward: Callable[[Floats], Floats]
    inverse: Callable[[Floats], Floats]
    log_slopes: Callable[[Floats], Floats]
    kind: str = "nonlinear"
    fewest_columns: int = 1

    def log_jacobian(self, rows: Floats) -> Floats:
        return self.log_slopes(rows).sum(axis=1)


def _cubic_root(values: Floats) -> Floats:
    """The real solution of x³ + x = value."""
    return 2 / np.sqrt(3) * np.sinh(np.arcsinh(1.5 * np.sqrt(3) * values) / 3)


def _bend(rows: Floats) -> Floats:
    """(x, y) to (x, y·eˣ + x²). Further columns stay as they are."""
    first = rows[:, 0]
    return np.column_stack([first, rows[:, 1] * np.exp(first) + first**2, rows[:, 2:]])


def _unbend(rows: Floats) -> Floats:
    first = rows[:, 0]
    return np.column_stack([first, (rows[:, 1] - first**2) * np.exp(-first), rows[:, 2:]])


MAPS = {
    "affine": CoordinateMap(
        lambda x: 3 * x + 7, lambda y: (y - 7) / 3, lambda x: np.full_like(x, np.log(3)), kind="affine"
    ),
    "cubic": CoordinateMap(lambda x: x**3 + x, _cubic_root, lambda x: np.log1p(3 * x**2)),
    "exponential": CoordinateMap(np.exp, np.log, lambda x: x),
    "logistic": CoordinateMap(expit, logit, lambda x: log_expit(x) + log_expit(-x)),
    "reversing": CoordinateMap(lambda x: np.exp(-x), lambda y: -np.log(y), lambda x: -x),
    "bend": CoordinateMap(_bend, _unbend, lambda x: x[:, :1], fewest_columns=2),
}
