"""Points in R^d, and the Laplace and Gaussian kernels on them."""

import math
from functools import cached_property
from typing import Any, Self

import numpy as np

from kentropy.kernels import panels
from kentropy.kernels.base import Kernel, Space
from kentropy.kernels.copies import first_equal_rows
from kentropy.kernels.copying import surveyed_copy
from kentropy.kernels.shortlists import farthest_in_rounds
from kentropy.kernels.sparse import is_sparse, sparse_space, sparse_spaces
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError
from kentropy.runtime.threads import parallel_map, spans
from kentropy.runtime.validation import as_real, check_numbers

# Nanoseconds of work that are worth handing to another thread.
_PIECE_WORK = 5e5
# Beyond this, or within its inverse, squares of coordinates leave the range of float64.
_PLAIN_RANGE = 1e100


def as_rows(objects: Any, name: str) -> Any:
    """An `(M,)` or `(M, d)` array of real numbers as a matrix, which may be the user's own."""
    points = as_real(objects, name)
    if points.ndim not in (1, 2) or points.size == 0:
        raise InputError(f"{name} must have shape (M,) or (M, d) and not be empty, but has {points.shape}")
    return points.reshape(len(points), -1)


def unit_for(reach: float, objects: Any, name: str) -> float:
    """A power of two in which to measure coordinates up to `reach` in size, if they can be measured."""
    if not math.isfinite(reach):
        check_numbers(objects, name)
    if reach == 0 or 1 / _PLAIN_RANGE < reach < _PLAIN_RANGE:
        return 1.0
    if reach > 1e300:
        raise InputError(f"{name} holds {reach:g}: distances overflow above the limit of 1e300")
    return math.ldexp(1.0, math.frexp(reach)[1] - (480 if reach > 1 else 0))


class EuclideanSpace(Space):
    """Rows of `points`, a C-ordered array that the space owns, measured in multiples of `unit`."""

    def __init__(self, points: Floats, unit: float = 1.0) -> None:
        self.points, self.unit = points, unit
        self._packed: Floats | None = None

    @classmethod
    def of(cls, objects: Any, name: str = "X") -> Self:
        """A validated float64 copy of an `(M,)` or `(M, d)` array."""
        points, least, most = surveyed_copy(as_rows(objects, name))
        unit = unit_for(max(most, -least), objects, name)
        return cls(points) if unit == 1 else cls(points / unit, unit)

    @property
    def norm(self) -> panels.Norm:
        return panels.Norm(self.points.shape[1])

    def __len__(self) -> int:
        return len(self.points)

    def take(self, rows: Indices | slice) -> Self:
        if not isinstance(rows, slice):
            return type(self)(self.points.take(rows, axis=0), self.unit)
        taken = type(self)(np.ascontiguousarray(self.points[rows]), self.unit)
        (start, stop, step), lanes = rows.indices(len(self)), panels.lanes_for(self.points)
        if self._packed is not None and step == 1 and start % lanes == stop % lanes == 0:
            taken._packed = self._packed[start // lanes : stop // lanes]
        return taken

    def distances(self, other: Self) -> Floats:
        block = np.empty((len(self), len(other)), self.points.dtype)
        rows, other = self._in_common_units(other)
        panels.distance_block(rows.points, other._panels, self.norm, rows.unit, block)
        return block

    def first_copies(self) -> Indices:
        return first_equal_rows(self.points)

    def coarse(self, length: float) -> Self:
        low, reach = self._float32
        return low if reach * 1e-4 < length < reach * 1e6 else self

    def line(self) -> Floats | None:
        return self.points[:, 0].astype(float) * self.unit if self.points.shape[1] == 1 else None

    def pair_cost(self) -> float:
        return (0.06 + 0.0025 * self.points.shape[1]) * self.points.itemsize

    def sums(self, sources: Self, weights: Floats, kernel: Kernel, complement: bool = False) -> Floats:
        targets, sources = self._in_common_units(sources)
        profile = (targets.unit / kernel.length, kernel.power, complement)
        columns, padded = sources._panels, sources._padded(weights)

        def add_rows(span: slice) -> Floats:
            return panels.weighted_sums(
                targets.points[span], padded[:0], columns, padded, self.norm, profile
            )[0]

        pieces = spans(len(self), max(64, int(_PIECE_WORK / self.pair_cost()) // len(sources) // 4 * 4))
        return np.concatenate(parallel_map(add_rows, pieces, "Summing similarities"))

    def sums_both_ways(
        self, own_weights: Floats, other: Self, weights: Floats, kernel: Kernel, complement: bool
    ) -> tuple[Floats, Floats]:
        rows, other = self._in_common_units(other)
        profile = (rows.unit / kernel.length, kernel.power, complement)
        by_row, by_column = panels.weighted_sums(
            rows.points, self._padded(own_weights), other._panels, other._padded(weights), self.norm, profile
        )
        return by_row, by_column[: len(other)]

    def farthest_points(self, nearest: Floats, count: int) -> tuple[Indices, Floats]:
        columns = self._panels  # Packed first, so that slices of this space share it.
        # In many dimensions nearly every distance is needed, and then threads gain more than laziness.
        if self.points.shape[1] >= 128 and len(self) >= 8192:
            return farthest_in_rounds(self, nearest, count)
        squares = self._padded(np.where(nearest < 0, -1.0, np.square(nearest / self.unit)), fill=-1.0)
        picks, radii = np.empty(count, np.intp), np.empty(count)
        panels.spread_out(self.points, columns, squares, picks, radii)
        return picks, radii * self.unit

    def row_spans(self, columns: int) -> list[slice]:
        """Shorter for wide rows, so that the threads share even a small block."""
        return super().row_spans(columns * (1 + self.points.shape[1] // 48))

    @property
    def _panels(self) -> Floats:
        # In Python 3.11 a cached property has one lock for all instances, so threads would pack in turn.
        if self._packed is None:
            self._packed = panels.packed(self.points)
        return self._packed

    @cached_property
    def _float32(self) -> tuple[Self, float]:
        """A centred float32 copy, and its largest coordinate; none resolves any length outside its range."""
        centre = self.points[:: max(1, len(self) // 64)].mean(axis=0)
        low, least, most = surveyed_copy(self.points, -centre, np.float32)
        reach = max(most, -least)
        return type(self)(low), reach if self.unit == 1 and 1e-12 < reach < 1e12 else math.inf

    def _padded(self, values: Floats, fill: float = 0.0) -> Floats:
        padded = np.full(len(self) + -len(self) % panels.lanes_for(self.points), fill, self.points.dtype)
        padded[: len(self)] = values
        return padded

    def _in_common_units(self, other: Self) -> tuple[Self, Self]:
        unit = max(self.unit, other.unit)
        first, second = (
            space if space.unit == unit else type(self)(space.points * (space.unit / unit), unit)
            for space in (self, other)
        )
        return first, second


class EuclideanKernel(Kernel):
    """A kernel on the rows of an `(M,)` or `(M, d)` array."""

    def space(self, objects: Any, name: str = "X") -> Space:
        return sparse_space(objects, name) if is_sparse(objects) else EuclideanSpace.of(objects, name)

    def spaces(self, first: Any, second: Any) -> tuple[Space, Space]:
        if is_sparse(first) or is_sparse(second):
            return sparse_spaces(first, second)
        x, y = EuclideanSpace.of(first), EuclideanSpace.of(second, "Y")
        if x.points.shape[1] != y.points.shape[1]:
            raise InputError(f"X has {x.points.shape[1]} columns but Y has {y.points.shape[1]}")
        return x, y


class Laplace(EuclideanKernel):
    """K(x, y) = exp(-‖x - y‖₂ / scale)."""


class Gaussian(EuclideanKernel):
    """K(x, y) = exp(-‖x - y‖₂² / (2 scale²))."""

    power = 2
