"""Shortlists for the searches, which swap within a small pool of rows held as a dense block."""

import numpy as np

from kentropy.arrays import Floats, Indices
from kentropy.jit import jit


@jit
def lowest_in_cells(scores: Floats, cells: Indices, places: Indices) -> Indices:
    """For each cell c in turn, its `places[c]` rows of lowest finite score, or all it has."""
    ends = np.cumsum(places)
    rows, kept = np.full(ends[-1], -1, np.intp), np.full(ends[-1], np.inf)
    for row in range(len(scores)):
        place, first = ends[cells[row]] - 1, ends[cells[row]] - places[cells[row]]
        if place >= first and scores[row] < kept[place]:
            while place > first and scores[row] < kept[place - 1]:
                rows[place], kept[place] = rows[place - 1], kept[place - 1]
                place -= 1
            rows[place], kept[place] = row, scores[row]
    count = 0
    for place in range(len(rows)):
        rows[count] = rows[place]
        count += rows[place] >= 0
    return rows[:count]
