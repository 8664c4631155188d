"""The Matérn kernels, whose scale is a length as in Gaussian processes."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from kentropy.kernels.base import Space
from kentropy.kernels.euclidean import EuclideanSpace
from kentropy.kernels.metrics import RowKernel
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError

# For each ν, the a and b of K = (1 + a z + b z²) exp(-z).
_COEFFICIENTS = {0.5: (0.0, 0.0), 1.5: (1.0, 0.0), 2.5: (1.0, 1 / 3)}
# Below this z, 1 - K comes from its series. Above the other, z² could overflow float32.
_SERIES_BELOW, _LARGEST = 0.25, 1e15
_SERIES_TERMS = 14


@dataclass(frozen=True, eq=False)
class _PlainSpace(Space):
    """Euclidean distances, without the shortcuts that hold only for the Laplace and Gaussian kernels."""

    rows: EuclideanSpace

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, rows: Indices | slice) -> Self:
        return type(self)(self.rows.take(rows))

    def distances(self, other: Self) -> Floats:
        return self.rows.distances(other.rows)

    def first_copies(self) -> Indices:
        return self.rows.first_copies()

    def farthest_points(self, nearest: Floats, count: int) -> tuple[Indices, Floats]:
        return self.rows.farthest_points(nearest, count)

    def pair_cost(self) -> float:
        return 5 + self.rows.pair_cost()


class Matern(RowKernel):
    """With z = √(2ν) ‖x - y‖₂ / scale: exp(-z) times 1, 1 + z or 1 + z + z²/3, for ν = 0.5, 1.5 or 2.5."""

    def __init__(self, scale: float | None = None, nu: float = 1.5) -> None:
        super().__init__(scale)
        if nu not in tuple(_COEFFICIENTS):
            raise InputError(f"nu must be 0.5, 1.5 or 2.5, not {nu!r}; Gaussian is the limit of a large one")
        self.nu = float(nu)

    def space_of(self, rows: EuclideanSpace) -> Space:
        return _PlainSpace(rows)

    def exponents(self, distances: Floats) -> Floats:
        z = self._scaled(distances)
        exponents = np.asarray(z - np.log1p(self._rise(np.minimum(z, _LARGEST))))
        near = z < _SERIES_BELOW
        exponents[near] = -np.log1p(-self._series(z[near]))
        return exponents

    def similarities(self, distances: Floats, complement: bool = False) -> Floats:
        z = np.minimum(self._scaled(distances), _LARGEST)
        np.multiply(1 + self._rise(z), np.exp(-z), out=distances)
        if complement:
            np.subtract(1, distances, out=distances)
            near = z < _SERIES_BELOW
            distances[near] = self._series(z[near])
        return distances

    def _scaled(self, distances: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.asarray(distances / (self.length / math.sqrt(2 * self.nu)))

    def _rise(self, z: Floats) -> Floats:
        linear, square = _COEFFICIENTS[self.nu]
        return z * (linear + square * z)

    def _series(self, z: Floats) -> Floats:
        """1 - K, without the cancellation."""
        linear, square = _COEFFICIENTS[self.nu]
        total = np.zeros_like(z)
        for order in range(_SERIES_TERMS, 0, -1):
            total -= (1 - linear * order + square * order * (order - 1)) / math.factorial(order)
            total *= -z
        return total

    def __repr__(self) -> str:
        return f"Matern(scale={self.scale!r}, nu={self.nu})"
