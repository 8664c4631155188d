"""Embeddings, compared by direction alone."""

from typing import Any

import numpy as np

from kentropy.kernels.base import Kernel, Space
from kentropy.kernels.copying import PIECE_ENTRIES
from kentropy.kernels.euclidean import EuclideanSpace
from kentropy.kernels.sparse import is_sparse, sparse_space, sparse_spaces
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError
from kentropy.runtime.threads import parallel_map, spans
from kentropy.runtime.validation import as_array


class DirectionSpace(EuclideanSpace):
    def empties(self) -> Indices:
        return np.flatnonzero(self.points[:, -1])


class Cosine(Kernel):
    """Laplace on √(2 − 2 cos), the distance between rows scaled to length 1. Rows may be sparse.

    The cosine itself can be negative, and makes D_K improper. A row of zeros is at right angles to every
    other row: left at the origin, it would be everyone's nearest neighbour.
    """

    def space(self, objects: Any, name: str = "X") -> Space:
        if is_sparse(objects):
            return sparse_space(objects, name, directions=True)
        return DirectionSpace(_directions(objects, name))

    def spaces(self, first: Any, second: Any) -> tuple[Space, Space]:
        if is_sparse(first) or is_sparse(second):
            return sparse_spaces(first, second, directions=True)
        first, second = _directions(first, "X"), _directions(second, "Y")
        if first.shape[1] != second.shape[1]:
            raise InputError(f"X has {first.shape[1] - 1} columns but Y has {second.shape[1] - 1}")
        return DirectionSpace(first), DirectionSpace(second)


def _directions(objects: Any, name: str) -> Floats:
    """Rows of length 1, with a further column that is 1 for the rows of zeros."""
    vectors = as_array(objects, name)
    if vectors.dtype.kind == "O":
        vectors = as_array(vectors.tolist(), name)
    if np.ma.is_masked(objects):
        vectors = np.where(objects.mask, np.nan, vectors)
    if vectors.dtype.kind not in "biuf" or vectors.ndim != 2 or vectors.size == 0:
        raise InputError(
            f"{name} must be a matrix of numbers with one embedding a row, "
            f"not an array of {vectors.dtype} with shape {vectors.shape}"
        )
    directions = np.empty((len(vectors), vectors.shape[1] + 1))

    def normalise(span: slice) -> None:
        rows = directions[span]
        rows[:, :-1], rows[:, -1] = vectors[span], 0.0
        largest = np.abs(rows).max(axis=1)
        if not np.isfinite(largest).all():
            row, column = np.argwhere(~np.isfinite(rows))[0]
            raise InputError(f"{name} holds {rows[row, column]} in row {span.start + row}, column {column}")
        rows[:, -1] = largest == 0
        # Dividing by the largest entry first keeps the squares within range.
        rows /= np.where(largest == 0, 1.0, largest)[:, None]
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        # Copies are found by their bytes, so −0 must become 0.
        rows += 0.0

    parallel_map(normalise, spans(len(vectors), PIECE_ENTRIES // vectors.shape[1]))
    return directions
