"""The Matérn kernels, whose scale is a length as in Gaussian processes."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from kentropy.kernels.base import Space
from kentropy.kernels.euclidean import EuclideanSpace
from kentropy.kernels.metrics import RowKernel
from kentropy.kernels.profile import MATERN_LARGEST, MATERN_SERIES_BELOW, apply_matern
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError

# For each ν, the a and b of K = (1 + a z + b z²) exp(-z).
_COEFFICIENTS = {0.5: (0.0, 0.0), 1.5: (1.0, 0.0), 2.5: (1.0, 1 / 3)}
_SERIES_TERMS = 14


@cache
def _series(linear: float, square: float) -> tuple[float, ...]:
    """(1 - K) / z in powers of z, highest first."""
    return tuple(
        (-1) ** (order + 1) * (1 - linear * order + square * order * (order - 1)) / math.factorial(order)
        for order in range(_SERIES_TERMS, 0, -1)
    )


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

    def coarse(self, length: float) -> Self:
        rows = self.rows.coarse(length)
        return self if rows is self.rows else type(self)(rows)

    def farthest_points(self, nearest: Floats, count: int) -> tuple[Indices, Floats]:
        return self.rows.farthest_points(nearest, count)

    def pair_cost(self) -> float:
        return 2 * self.rows.pair_cost()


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
        linear, square = _COEFFICIENTS[self.nu]
        with np.errstate(over="ignore"):
            z = np.asarray(distances * self._rate)
        bounded = np.minimum(z, MATERN_LARGEST)
        exponents = np.asarray(z - np.log1p(bounded * (linear + square * bounded)))
        near = z < MATERN_SERIES_BELOW
        exponents[near] = -np.log1p(-self.similarities(distances[near], complement=True))
        return exponents

    def similarities(self, distances: Floats, complement: bool = False) -> Floats:
        rise = _COEFFICIENTS[self.nu]
        apply_matern(distances.reshape(-1), self._rate, rise, _series(*rise), complement)
        return distances

    @property
    def _rate(self) -> float:
        return math.sqrt(2 * self.nu) / self.length

    def __repr__(self) -> str:
        return f"Matern(scale={self.scale!r}, nu={self.nu})"
