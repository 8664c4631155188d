"""Distances held in a symmetric matrix: the user's own, or a table of costly ones."""

from functools import cached_property
from itertools import combinations_with_replacement
from typing import Self

import numpy as np

from kentropy.kernels.base import Kernel, Space
from kentropy.kernels.copies import first_equal_rows
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.jit import jit
from kentropy.runtime.threads import parallel_map, spans

# A table takes at most 134 MB, and about this many nanoseconds an entry to read.
_MOST_TABULATED_ROWS, _READING_COST = 4096, 2.0


class MatrixSpace(Space):
    """The objects `rows` of a symmetric matrix of distances."""

    def __init__(self, matrix: Floats, rows: Indices) -> None:
        self.matrix, self.rows = matrix, rows

    @classmethod
    def tabulating(cls, space: Space) -> Self:
        """All distances in `space`, at the precision of its blocks, each computed once."""
        tiles = [(span, space.take(span)) for span in spans(len(space), 256)]
        first = space.take(slice(0, 1))
        matrix = np.empty((len(space), len(space)), first.distances(first).dtype)

        def fill(pair: tuple[tuple[slice, Space], ...]) -> None:
            (rows, one), (columns, other) = pair
            block = matrix[rows, columns] = one.distances(other)
            matrix[columns, rows] = block.T

        parallel_map(fill, list(combinations_with_replacement(tiles, 2)), "Measuring distances")
        return cls(matrix, np.arange(len(space)))

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, rows: Indices | slice) -> Self:
        return type(self)(self.matrix, np.ascontiguousarray(self.rows[rows]))

    def distances(self, other: Self) -> Floats:
        if other._run is not None:
            return self.matrix[self.rows, other._run]
        block = np.empty((len(self), len(other)), self.matrix.dtype)
        _gather(self.matrix, self.rows, other.rows, block)
        return block

    def first_copies(self) -> Indices:
        return first_equal_rows(first_equal_rows(self.matrix)[self.rows, None])

    def pair_cost(self) -> float:
        return _READING_COST

    def sums(self, sources: Self, weights: Floats, kernel: Kernel, complement: bool = False) -> Floats:
        """Reads the matrix along the longer of the two sides, which symmetry allows."""
        if len(sources) >= len(self):
            return super().sums(sources, weights, kernel, complement)

        def add_rows(span: slice) -> Floats:
            block = kernel.similarities(sources.distances(self.take(span)), complement)
            return np.einsum("i,ij->j", weights.astype(block.dtype), block)

        return np.concatenate(parallel_map(add_rows, self.row_spans(len(sources))), dtype=float)

    @cached_property
    def _run(self) -> slice | None:
        """The rows as a slice, if they follow one another."""
        following = len(self) > 0 and (np.diff(self.rows) == 1).all()
        return slice(self.rows[0], self.rows[-1] + 1) if following else None


def tabulated_if_costly(space: Space) -> Space:
    """For work that reads every pair of the space more than once."""
    pays = len(space) <= _MOST_TABULATED_ROWS and space.pair_cost() > _READING_COST
    return MatrixSpace.tabulating(space) if pays else space


@jit(allocates=False)
def _gather(matrix: Floats, rows: Indices, columns: Indices, block: Floats) -> None:
    for row in range(len(rows)):
        source = matrix[rows[row]]
        for column in range(len(columns)):
            block[row, column] = source[np.uintp(columns[column])]
