"""Shortlists for the searches, which swap within a small pool of rows held as a dense block."""

import numpy as np

from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.jit import jit


def lowest_in_cells(scores: Floats, cells: Indices, places: Indices) -> Indices:
    """For each cell c in turn, its `places[c]` rows of lowest finite score, or all it has."""
    bounds = np.concatenate([[0], np.cumsum(places)])
    rows = np.full(bounds[-1], -1, np.intp)
    _insert(scores, cells, bounds, rows, np.full(len(rows), np.inf))
    return rows[rows >= 0]


@jit(allocates=False)
def _insert(scores: Floats, cells: Indices, bounds: Indices, rows: Indices, kept: Floats) -> None:
    for row in range(len(scores)):
        place, first = bounds[cells[row] + 1] - 1, bounds[cells[row]]
        if place >= first and scores[row] < kept[place]:
            while place > first and scores[row] < kept[place - 1]:
                rows[place], kept[place] = rows[place - 1], kept[place - 1]
                place -= 1
            rows[place], kept[place] = row, scores[row]
