"""The Laplace kernel on other distances between rows of numbers: Manhattan's and Mahalanobis's."""

from abc import abstractmethod
from copy import copy
from typing import Any, Self

import numpy as np

from kentropy.kernels.base import Kernel, Space
from kentropy.kernels.euclidean import EuclideanSpace
from kentropy.kernels.panels import Norm
from kentropy.kernels.sparse import is_sparse
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError
from kentropy.runtime.threads import serial_blas
from kentropy.runtime.validation import as_real, check_numbers, check_weights

# A direction with less than this share of the widest one's variance holds only rounding error.
_LEAST_VARIANCE = 1e-12


class RowKernel(Kernel):
    """A kernel on dense rows of numbers. It is given a table encoded, as `Laplace` is."""

    @abstractmethod
    def space_of(self, rows: EuclideanSpace) -> Space:
        """This kernel's distance on validated rows."""

    def space(self, objects: Any, name: str = "X") -> Space:
        return self.learn(objects).space_of(self._rows(objects, name))

    def spaces(self, first: Any, second: Any) -> tuple[Space, Space]:
        learnt, x, y = self.learn(first), self._rows(first, "X"), self._rows(second, "Y")
        if x.points.shape[1] != y.points.shape[1]:
            raise InputError(f"X has {x.points.shape[1]} columns but Y has {y.points.shape[1]}")
        return learnt.space_of(x), learnt.space_of(y)

    def _rows(self, objects: Any, name: str) -> EuclideanSpace:
        if is_sparse(objects):
            raise InputError(f"{name} is sparse, and {type(self).__name__} needs dense rows: use Laplace")
        return EuclideanSpace.of(objects, name)


class ManhattanSpace(EuclideanSpace):
    @property
    def norm(self) -> Norm:
        return Norm(0)

    def farthest_points(self, nearest: Floats, count: int) -> tuple[Indices, Floats]:
        return Space.farthest_points(self, nearest, count)


class Manhattan(RowKernel):
    """K(x, y) = exp(-‖x - y‖₁ / scale)."""

    def space_of(self, rows: EuclideanSpace) -> Space:
        return ManhattanSpace(rows.points, rows.unit)


class Mahalanobis(RowKernel):
    """K(x, y) = exp(-√((x - y)ᵀ S⁻¹ (x - y)) / scale), for the given covariance S or else that of the data.

    Directions in which S has no variance do not count.
    """

    def __init__(self, scale: float | None = None, covariance: Any = None) -> None:
        super().__init__(scale)
        self._centre: Floats | float = 0.0
        self._whitening = None if covariance is None else _whitening(_checked(covariance))

    def learn(self, objects: Any, weights: Any = None) -> Self:
        if self._whitening is not None:
            return self
        learnt, rows = copy(self), self._rows(objects, "X")
        masses = check_weights(weights, len(rows), "sample_weight")
        # Measured from a row, a constant column is exactly zero.
        origin = rows.points[masses.argmax()]
        offsets = rows.points - origin
        offsets -= np.einsum("i,ij->j", masses, offsets)
        with serial_blas(scipy=False):
            learnt._whitening = _whitening((offsets.T * masses) @ offsets) / rows.unit
        learnt._centre = origin * rows.unit
        return learnt

    def learnt(self) -> dict[str, Any]:
        return {} if self._whitening is None else {"centre": self._centre, "whitening": self._whitening}

    def space_of(self, rows: EuclideanSpace) -> Space:
        assert self._whitening is not None
        if (columns := rows.points.shape[1]) != len(self._whitening):
            raise InputError(
                f"the rows have {columns} columns, but the covariance has {len(self._whitening)}"
            )
        # BLAS rounds a row by its position, so copies would come apart.
        whitened = np.einsum("ij,jk->ik", rows.points * rows.unit - self._centre, self._whitening)
        return EuclideanSpace.of(whitened)


def _checked(covariance: Any) -> Floats:
    matrix = np.atleast_2d(as_real(covariance, "covariance")).astype(float)
    check_numbers(matrix, "covariance")
    is_square = matrix.ndim == 2 and matrix.size and matrix.shape[0] == matrix.shape[1]
    if not (is_square and np.allclose(matrix, matrix.T, rtol=1e-6, atol=1e-12 * np.abs(matrix).max())):
        raise InputError(f"covariance must be a symmetric matrix, unlike this one of shape {matrix.shape}")
    return matrix


@serial_blas(scipy=False)
def _whitening(covariance: Floats) -> Floats:
    """It goes through the correlations, so that no column's unit decides which directions count."""
    spreads = np.sqrt(np.abs(covariance.diagonal()))
    inverses = np.divide(1, spreads, out=np.zeros_like(spreads), where=spreads > 0)
    variances, directions = np.linalg.eigh(covariance * inverses * inverses[:, None])
    if variances[0] < -1e-6:
        raise InputError("covariance must be positive semi-definite")
    kept = variances > _LEAST_VARIANCE * variances[-1]
    if not kept.any():
        return np.zeros((len(covariance), 1))
    return inverses[:, None] * directions[:, kept] / np.sqrt(variances[kept])
