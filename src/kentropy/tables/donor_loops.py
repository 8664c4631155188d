"""Compiled loops that find a row's nearest donors. Arrays hold one coordinate a line, and NaN for a blank."""

import numpy as np
from numpy.typing import NDArray

from kentropy.arrays import Floats, Indices, Mask
from kentropy.jit import jit

# Shares of the three nearest donors. They sum to 1 and so do their squares, which keeps mean and spread
# without making the row one donor's twin.
_BLEND = 2 / 3, 2 / 3, -1 / 3
_ZERO, _ONE, _TOP = np.uint64(0), np.uint64(1), np.uint64(1 << 63)

# The donors' centre, their offsets from it, what each offset adds to a squared distance, and the sum of that.
Terms = tuple[Floats, Floats, Floats, Floats]


@jit(fastmath={"contract"})
def fill_costs(matrix: Floats, row: int, terms: Terms, costs: Floats) -> None:
    """Squared distances from a row to the donors, over the row's own cells."""
    centre, offsets, squares, totals = terms
    length = 0.0
    for donor in range(len(costs)):
        costs[donor] = totals[donor]
    for line in range(len(matrix)):
        own = matrix[line, row] - centre[line]
        factor, source = (-2 * own, offsets[line]) if own == own else (-1.0, squares[line])
        length += own * own if own == own else 0.0
        for donor in range(len(costs)):
            costs[donor] += factor * source[donor]
    for donor in range(len(costs)):
        costs[donor] += length


@jit
def _nearest(costs: Floats, cells: Floats, ranks: NDArray[np.uint64]) -> tuple[int, int, int]:
    """The three cheapest donors that have a cell. `ranks` is scratch.

    Sizes of floats sort as their bits do, and a minimum of integers runs in vector lanes. The last few bits
    make way for the donor's number, and the first puts a blank last.
    """
    low, bits = _ONE, costs.view(np.uint64)
    while low < len(costs):
        low = low + low + _ONE
    for donor in range(len(ranks)):
        blank = _TOP if np.isnan(cells[donor]) else _ZERO
        ranks[donor] = (bits[donor] & ~(low | _TOP)) | np.uint64(donor) | blank
    first = _least(ranks, _ZERO)
    second = _least(ranks, first + _ONE)
    return int(first & low), int(second & low), int(_least(ranks, second + _ONE) & low)


@jit(inline="always")
def _least(ranks: NDArray[np.uint64], floor: np.uint64) -> np.uint64:
    """The least from `floor` up, since lower ones wrap around; and failing that, the least of all."""
    least = ~_ZERO
    for donor in range(len(ranks)):
        least = min(least, ranks[donor] - floor)
    return least + floor


@jit
def fill_blanks(
    matrix: Floats,
    donors: Floats,
    terms: Terms,
    edges: Indices,
    graded: Mask,
    bounds: tuple[Floats, Floats],
    rows: Indices,
) -> None:
    """In place. A `graded` column blends three donors, within each line's `bounds`."""
    costs, ranks = np.empty(donors.shape[1]), np.empty(donors.shape[1], np.uint64)
    for row in rows:
        fill_costs(matrix, row, terms, costs)
        for column in range(len(edges) - 1):
            if not np.isnan(matrix[edges[column], row]):
                continue
            first, second, third = _nearest(costs, donors[edges[column]], ranks)
            for line in range(edges[column], edges[column + 1]):
                given = donors[line]
                blend = _BLEND[0] * given[first] + _BLEND[1] * given[second] + _BLEND[2] * given[third]
                blend = bounds[0][line] if blend < bounds[0][line] else blend
                blend = bounds[1][line] if blend > bounds[1][line] else blend
                matrix[line, row] = blend if graded[column] else given[first]
