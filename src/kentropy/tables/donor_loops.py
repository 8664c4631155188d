"""The compiled loop of the nearest-neighbour imputation in `blanks`."""

from typing import NamedTuple

import numpy as np

from kentropy.runtime.arrays import Floats, Indices, Mask
from kentropy.runtime.jit import INNER, jit

# Shares of the three nearest donors. They sum to 1 and so do their squares, which keeps mean and spread
# without making the row one donor's twin.
_BLEND = 2 / 3, 2 / 3, -1 / 3


class DonorTable(NamedTuple):
    """The donors as (coordinates, donors), and what the loop needs to know of each coordinate."""

    cells: Floats  # NaN where blank
    expected: Floats  # the cell, or the coordinate's mean where blank
    uncertainty: Floats  # 0, or the coordinate's variance where blank
    tie_breaks: Floats  # added to each donor's squared distance
    continuous: Mask  # whether a coordinate blends three donors, or copies the nearest
    lowest: Floats
    highest: Floats


@jit(**INNER)
def _three_nearest(squares: Floats, cells: Floats) -> tuple[int, int, int]:
    """Among the donors whose cell is not blank. The nearest stands in for any that are lacking."""
    first = second = third = -1
    cutoff = np.inf
    for donor in range(len(squares)):
        if squares[donor] > cutoff or np.isnan(cells[donor]):
            continue
        if first < 0 or squares[donor] < squares[first]:
            first, second, third = donor, first, second
        elif second < 0 or squares[donor] < squares[second]:
            second, third = donor, second
        else:
            third = donor
        cutoff = np.inf if third < 0 else squares[third]
    return first, first if second < 0 else second, first if third < 0 else third


@jit
def fill_blanks(matrix: Floats, donors: DonorTable, edges: Indices, rows: Indices) -> None:
    """In place. Column c of the table is the coordinates from `edges[c]` to the next."""
    squares = np.empty(len(donors.tie_breaks))
    for row in rows:
        for donor in range(len(squares)):
            squares[donor] = donors.tie_breaks[donor]
        for axis in range(matrix.shape[1]):
            own, expected, uncertainty = matrix[row, axis], donors.expected[axis], donors.uncertainty[axis]
            if not np.isnan(own):
                for donor in range(len(squares)):
                    squares[donor] += (own - expected[donor]) ** 2 + uncertainty[donor]
        for column in range(len(edges) - 1):
            if not np.isnan(matrix[row, edges[column]]):
                continue
            first, second, third = _three_nearest(squares, donors.cells[edges[column]])
            for axis in range(edges[column], edges[column + 1]):
                given = donors.cells[axis]
                blend = _BLEND[0] * given[first] + _BLEND[1] * given[second] + _BLEND[2] * given[third]
                blend = min(max(blend, donors.lowest[axis]), donors.highest[axis])
                matrix[row, axis] = blend if donors.continuous[axis] else given[first]
