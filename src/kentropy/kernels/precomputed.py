"""Kernels from a matrix. The objects are row numbers."""

from typing import Any, Self

import numpy as np

from kentropy.arrays import Floats, Indices
from kentropy.jit import jit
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
        block = np.empty((len(self), len(other)))
        _gather(self.matrix, np.ascontiguousarray(self.rows), np.ascontiguousarray(other.rows), block)
        return block

    def first_copies(self) -> Indices:
        return first_equal_rows(first_equal_rows(self.matrix)[self.rows, None])

    def pair_cost(self) -> float:
        return 2.0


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
    row = np.abs(matrix.diagonal() - diagonal).argmax()
    if abs(matrix[row, row] - diagonal) > rounding:
        raise ValueError(f"{name}[{row}, {row}] is {matrix[row, row]}: the diagonal must be {diagonal:g}")
    row, column = _symmetrise(matrix, rounding)
    if row >= 0:
        raise ValueError(
            f"{name}[{row}, {column}] is {matrix[row, column]} but {name}[{column}, {row}] is "
            f"{matrix[column, row]}: the matrix must be symmetric"
        )
    np.fill_diagonal(matrix, diagonal)
    return matrix


@jit
def _symmetrise(matrix: Floats, rounding: float) -> tuple[int, int]:
    """Average across the diagonal, a strip at a time for the cache. Stops at a pair that differs by more."""
    for strip in range(0, len(matrix), 16):
        for column in range(strip, len(matrix)):
            for row in range(strip, min(strip + 16, column)):
                upper, lower = matrix[row, column], matrix[column, row]
                if upper != lower:
                    if abs(upper - lower) > rounding:
                        return row, column
                    matrix[row, column] = matrix[column, row] = upper / 2 + lower / 2
    return -1, -1


@jit
def _gather(matrix: Floats, rows: Indices, columns: Indices, block: Floats) -> None:
    for row in range(len(rows)):
        source = matrix[rows[row]]
        for column in range(len(columns)):
            block[row, column] = source[np.uintp(columns[column])]
