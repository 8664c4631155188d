"""Kernels from a matrix. The objects are row numbers."""

from typing import Any, Self

import numpy as np

from kentropy.arrays import Floats, Indices
from kentropy.kernels.base import Kernel, Space
from kentropy.kernels.copies import first_equal_rows
from kentropy.validation import check_numbers, check_rows, refuse_where

# A matrix computed in float32 is symmetric, and has its diagonal, only to about this.
_ROUNDING = 1e-6


class MatrixSpace(Space):
    """The objects `rows` of a symmetric matrix of distances."""

    def __init__(self, matrix: Floats, rows: Indices) -> None:
        self.matrix, self.rows = matrix, rows

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, rows: Indices | slice) -> Self:
        return type(self)(self.matrix, self.rows[rows])

    def distances(self, other: Self) -> Floats:
        return np.ascontiguousarray(self.matrix[np.ix_(self.rows, other.rows)])

    def first_copies(self) -> Indices:
        return first_equal_rows(first_equal_rows(self.matrix)[self.rows, None])

    def pair_cost(self) -> float:
        return 4.0


class Distances(Kernel):
    """K(i, j) = exp(-D[i, j] / scale), for a symmetric D ≥ 0 with a zero diagonal. D may be infinite."""

    def __init__(self, matrix: Any, scale: float | None = None) -> None:
        super().__init__(scale)
        distances = _square(matrix, "D", infinite=True)
        refuse_where(distances < 0, distances, "D", "distances cannot be negative")
        rounding = _ROUNDING * float(np.max(distances, where=np.isfinite(distances), initial=0.0))
        self.matrix = _tidied(distances, "D", diagonal=0.0, rounding=rounding)

    def space(self, objects: Any, name: str = "X") -> Space:
        rows = check_rows(objects, len(self.matrix), name)
        if len(rows) == 0:
            raise ValueError(f"{name} is empty")
        return MatrixSpace(self.matrix, rows)


class Precomputed(Distances):
    """K given as a symmetric matrix with entries in [0, 1] and ones on the diagonal."""

    def __init__(self, matrix: Any) -> None:
        Kernel.__init__(self, 1.0)
        given = _square(matrix, "K")
        refuse_where((given < -_ROUNDING) | (given > 1 + _ROUNDING), given, "K", "similarities lie in [0, 1]")
        tidy = _tidied(given, "K", diagonal=1.0, rounding=_ROUNDING).clip(0, 1, out=given)
        with np.errstate(divide="ignore"):
            self.matrix = np.subtract(0.0, np.log(tidy, out=tidy), out=tidy)

    def __repr__(self) -> str:
        return f"Precomputed({len(self.matrix)} × {len(self.matrix)})"


def _square(matrix: Any, name: str, infinite: bool = False) -> Floats:
    values = check_numbers(matrix, name, infinite)
    if values.ndim != 2 or values.shape[0] != values.shape[1] or values.size == 0:
        raise ValueError(f"{name} must be a square matrix, but has shape {values.shape}")
    return values


def _tidied(matrix: Floats, name: str, diagonal: float, rounding: float) -> Floats:
    """Make `matrix` exactly symmetric with an exact diagonal, refusing more than rounding error."""
    for row in range(len(matrix)):
        if abs(matrix[row, row] - diagonal) > rounding:
            raise ValueError(f"{name}[{row}, {row}] is {matrix[row, row]}: the diagonal must be {diagonal:g}")
        upper, lower = matrix[row, row:], matrix[row:, row]
        with np.errstate(invalid="ignore"):
            uneven = np.flatnonzero(np.abs(upper - lower) > rounding)
        if len(uneven):
            column = row + uneven[0]
            raise ValueError(
                f"{name}[{row}, {column}] is {matrix[row, column]} but {name}[{column}, {row}] is "
                f"{matrix[column, row]}: the matrix must be symmetric"
            )
        upper[:] = lower[:] = upper / 2 + lower / 2
        matrix[row, row] = diagonal
    return matrix
