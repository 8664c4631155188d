"""Kernels from a matrix. The objects are row numbers."""

from typing import Any

import numpy as np

from kentropy.kernels.base import Kernel, Space
from kentropy.kernels.copying import surveyed_copy
from kentropy.kernels.matrix import MatrixSpace
from kentropy.runtime.arrays import Floats
from kentropy.runtime.errors import InputError
from kentropy.runtime.jit import jit
from kentropy.runtime.threads import parallel_map, spans
from kentropy.runtime.validation import as_real, check_numbers, check_rows, refuse_where

# A matrix computed in float32 is symmetric, and has its diagonal, only to about this.
_ROUNDING = 1e-6


class Distances(Kernel):
    """K(i, j) = exp(-D[i, j] / scale), for a symmetric D ≥ 0 with a zero diagonal. D may be infinite."""

    def __init__(self, matrix: Any, scale: float | None = None) -> None:
        super().__init__(scale)
        distances, least, most = _square(matrix, "D", infinite=True)
        if least < 0:
            refuse_where(distances < 0, distances, "D", "distances cannot be negative")
        if most == np.inf:
            most = float(np.max(distances, where=np.isfinite(distances), initial=0.0))
        self.matrix = _tidied(distances, "D", diagonal=0.0, rounding=_ROUNDING * most)

    def space(self, objects: Any, name: str = "X") -> Space:
        rows = check_rows(objects, len(self.matrix), name)
        if len(rows) == 0:
            raise InputError(f"{name} is empty")
        return MatrixSpace(self.matrix, rows)


class Precomputed(Distances):
    """K given as a symmetric matrix with entries in [0, 1] and ones on the diagonal."""

    def __init__(self, matrix: Any) -> None:
        Kernel.__init__(self, 1.0)
        given, least, most = _square(matrix, "K")
        if least < -_ROUNDING or most > 1 + _ROUNDING:
            outside = (given < -_ROUNDING) | (given > 1 + _ROUNDING)
            refuse_where(outside, given, "K", "similarities lie in [0, 1]")
        tidy = _tidied(given, "K", diagonal=1.0, rounding=_ROUNDING).clip(0, 1, out=given)
        with np.errstate(divide="ignore"):
            self.matrix = np.subtract(0.0, np.log(tidy, out=tidy), out=tidy)

    def __repr__(self) -> str:
        return f"Precomputed({len(self.matrix)} × {len(self.matrix)})"


def _square(matrix: Any, name: str, infinite: bool = False) -> tuple[Floats, float, float]:
    """A validated copy, and its least and greatest entries."""
    given = as_real(matrix, name)
    if given.ndim != 2 or given.shape[0] != given.shape[1] or given.size == 0:
        raise InputError(f"{name} must be a square matrix, but has shape {given.shape}")
    values, least, most = surveyed_copy(given)
    if not np.isfinite([least, most]).all():
        check_numbers(values, name, infinite)
    return values, least, most


def _tidied(matrix: Floats, name: str, diagonal: float, rounding: float) -> Floats:
    """Make `matrix` exactly symmetric with an exact diagonal, refusing more than rounding error."""
    row = np.abs(matrix.diagonal() - diagonal).argmax()
    if abs(matrix[row, row] - diagonal) > rounding:
        raise InputError(f"{name}[{row}, {row}] is {matrix[row, row]}: the diagonal must be {diagonal:g}")
    pieces = spans(len(matrix), 512)
    faults = parallel_map(lambda span: _symmetrise(matrix, span.start, span.stop, rounding), pieces)
    row, column = min(faults)
    if row < len(matrix):
        raise InputError(
            f"{name}[{row}, {column}] is {matrix[row, column]} but {name}[{column}, {row}] is "
            f"{matrix[column, row]}: the matrix must be symmetric"
        )
    np.fill_diagonal(matrix, diagonal)
    return matrix


@jit
def _symmetrise(matrix: Floats, start: int, stop: int, rounding: float) -> tuple[int, int]:
    """Average across the diagonal, a strip at a time for the cache. Stops at a pair that differs by more."""
    for strip in range(start, stop, 16):
        for column in range(strip, len(matrix)):
            for row in range(strip, min(strip + 16, column)):
                upper, lower = matrix[row, column], matrix[column, row]
                if upper != lower:
                    if abs(upper - lower) > rounding:
                        return row, column
                    matrix[row, column] = matrix[column, row] = upper / 2 + lower / 2
    return len(matrix), len(matrix)
