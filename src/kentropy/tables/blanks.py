"""Fills a blank cell from similar rows, its *donors*.

A central value would make the row a prototype, which a coreset favours, and a value drawn from the whole
column would make it an oddity, which a diverse set favours. Similar rows' values come close to neither.
"""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from kentropy.arrays import Floats, Indices
from kentropy.tables.donor_loops import fill_blanks
from kentropy.threads import parallel_map, spans

# A row takes its donors from one of several panels, so that like rows do not all get one value.
_PANELS = 2
_PANEL_ROWS = 512
_BLOCK_ROWS = 2048
# A column with fewer values takes the nearest donor's alone.
_FEW_VALUES = 20


def _fill_from(donors: Floats, edges: Indices, matrix: Floats, rows: Indices) -> None:
    """Both arrays hold one coordinate a line. `edges` are the lines at which each column starts and ends."""
    absent = np.isnan(donors)
    counts = donors.shape[1] - absent.sum(axis=1)
    centre = np.where(absent, 0, donors).sum(axis=1) / counts
    offsets = np.where(absent, 0, donors - centre[:, None])
    squares = offsets**2
    variances = squares.sum(axis=1) / counts
    # A donor's own blank costs what a random value would.
    np.copyto(squares, variances[:, None], where=absent)
    # Far above rounding noise, so that ties go to the same donor on every machine.
    tie_break = np.arange(donors.shape[1]) * 1e-10 * variances.sum()
    terms = centre, offsets, squares, squares.sum(axis=0) + tie_break

    graded = (np.diff(np.sort(donors[edges[:-1]])) > 0).sum(axis=1) >= _FEW_VALUES
    bounds = np.fmin.reduce(donors, axis=1), np.fmax.reduce(donors, axis=1)
    fill = partial(fill_blanks, matrix, donors, terms, edges, graded, bounds)
    parallel_map(fill, [rows[span] for span in spans(len(rows), _BLOCK_ROWS)])


@dataclass(frozen=True)
class Donors:
    """A fixed sample of encoded rows, and the coordinates at which each column starts and ends."""

    panels: list[Floats]
    edges: Indices

    @classmethod
    def of(cls, matrix: Floats, edges: Indices) -> Self:
        count = min(len(matrix), _PANELS * _PANEL_ROWS)
        order = np.random.default_rng(0).choice(len(matrix), count, replace=False)
        panels = []
        for first in range(min(_PANELS, len(matrix))):
            rows = order[first::_PANELS]
            lacking = edges[:-1][np.isnan(matrix[rows][:, edges[:-1]]).all(axis=0)]
            extra = np.array([np.isnan(matrix[:, start]).argmin() for start in lacking], dtype=np.intp)
            panels.append(matrix[np.concatenate([rows, extra])])
        return cls(panels, edges)

    def fill(self, matrix: Floats) -> None:
        """In place. What a row gets depends on that row alone, unless all of it is blank."""
        counts = np.zeros(len(matrix), np.int32)
        for start in self.edges[:-1]:
            if (blank := np.isnan(matrix[:, start])).any():
                counts += blank
        void = counts == len(self.edges) - 1
        void &= ~void.all()
        rows = np.flatnonzero((counts > 0) & ~void)
        if len(rows):
            lots = np.round(np.nansum(matrix[rows], axis=1) * 9973.1) % len(self.panels)
            for lot, donors in enumerate(self.panels):
                _fill_from(np.ascontiguousarray(donors.T), self.edges, matrix.T, rows[lots == lot])
        if void.any():
            # A row that says nothing counts as a copy of its neighbour.
            above = np.maximum.accumulate(np.where(void, -1, np.arange(len(matrix))))
            above[above < 0] = np.flatnonzero(~void)[np.count_nonzero(~void) // 2]
            matrix[void] = matrix[above[void]]
