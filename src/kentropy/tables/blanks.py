"""Nearest-neighbour imputation. A *donor* is a row whose values may fill the blank cells of a similar row.

A central value would make the row a prototype, which a coreset favours, and a value drawn from the whole
column would make it an oddity, which a diverse set favours. Similar rows' values come close to neither.
"""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.threads import parallel_map, spans
from kentropy.tables.donor_loops import DonorTable, fill_blanks

# More donors give nearer neighbours, and take longer in proportion.
_MOST_DONORS = 1024
_BLOCK_ROWS = 2048
# A column with fewer values takes the nearest donor's alone.
_FEW_VALUES = 20


def _tabulate(rows: Floats, edges: Indices) -> DonorTable:
    cells = np.ascontiguousarray(rows.T)
    blank, variances = np.isnan(cells), np.nanvar(cells, axis=1, keepdims=True)
    steps = (np.diff(np.sort(cells[edges[:-1]])) > 0).sum(axis=1)
    return DonorTable(
        cells,
        # A donor's own blank costs what a random value would.
        expected=np.where(blank, np.nanmean(cells, axis=1, keepdims=True), cells),
        uncertainty=np.where(blank, variances, 0.0),
        # Far above rounding noise, so that ties go to the same donor on every machine.
        tie_breaks=np.arange(len(rows)) * 1e-10 * variances.sum(),
        continuous=np.repeat(steps >= _FEW_VALUES, np.diff(edges)),
        lowest=np.nanmin(cells, axis=1),
        highest=np.nanmax(cells, axis=1),
    )


@dataclass(frozen=True)
class Donors:
    """A fixed sample of encoded rows, and the coordinates at which each column starts and ends."""

    rows: Floats
    edges: Indices

    @classmethod
    def of(cls, matrix: Floats, edges: Indices) -> Self:
        """Random rows, and one more for each column that is blank in all of them."""
        rows = np.random.default_rng(0).choice(len(matrix), min(len(matrix), _MOST_DONORS), replace=False)
        lacking = edges[:-1][np.isnan(matrix[rows][:, edges[:-1]]).all(axis=0)]
        extra = np.array([np.isnan(matrix[:, start]).argmin() for start in lacking], dtype=np.intp)
        return cls(matrix[np.concatenate([rows, extra])], edges)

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
            fill = partial(fill_blanks, matrix, _tabulate(self.rows, self.edges), self.edges)
            parallel_map(fill, [rows[span] for span in spans(len(rows), _BLOCK_ROWS)])
        if void.any():
            # A row that says nothing counts as a copy of the row above.
            above = np.maximum.accumulate(np.where(void, -1, np.arange(len(matrix))))
            above[above < 0] = np.flatnonzero(~void)[np.count_nonzero(~void) // 2]
            matrix[void] = matrix[above[void]]
