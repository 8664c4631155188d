"""Fills a blank cell from similar rows.

A central value would make the row a prototype, which a coreset favours, and a value drawn from the whole
column would make it an oddity, which a diverse set favours. Similar rows' values make it neither.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kentropy.arrays import Floats, Indices

# A row takes its donors from one of several panels, so that like rows do not all get one value.
_PANELS = 2
_PANEL_ROWS = 512
_BLOCK_ROWS = 512
# Shares of the three nearest donors. They sum to 1 and so do their squares, which keeps mean and spread
# without making the row one donor's twin. A column with few values takes the nearest donor's alone.
_BLEND = 2 / 3, 2 / 3, -1 / 3
_FEW_VALUES = 20


@dataclass(frozen=True)
class Donors:
    """Panels of encoded rows, blanks and all, and the coordinates at which each column starts and ends."""

    panels: list[Floats]
    edges: Indices

    @classmethod
    def of(cls, matrix: Floats, edges: Indices) -> Self:
        order = np.random.default_rng(0).permutation(len(matrix))[: _PANELS * _PANEL_ROWS]
        panels = []
        for first in range(min(_PANELS, len(matrix))):
            rows = order[first::_PANELS]
            lacking = [start for start in edges[:-1] if np.isnan(matrix[rows, start]).all()]
            extra = np.array([np.isnan(matrix[:, start]).argmin() for start in lacking], dtype=np.intp)
            panels.append(matrix[np.concatenate([rows, extra])])
        return cls(panels, edges)

    def fill(self, matrix: Floats) -> None:
        """In place. What a row gets depends on that row alone, unless all of it is blank."""
        blank = np.isnan(matrix[:, self.edges[:-1]]) if np.isnan(matrix.sum()) else None
        if blank is None:
            return
        void = blank.all(axis=1) & ~blank.all()
        rows = np.flatnonzero(blank.any(axis=1) & ~void)
        lots = np.round(np.nansum(matrix[rows], axis=1) * 9973.1) % len(self.panels)
        for lot, panel in enumerate(self.panels):
            self._fill_from(panel, matrix, rows[lots == lot])
        if void.any():
            # As a later copy of its neighbour, a row that says nothing is not the one that gets picked.
            above = np.maximum.accumulate(np.where(void, -1, np.arange(len(matrix))))
            above[above < 0] = np.flatnonzero(~void)[np.count_nonzero(~void) // 2]
            matrix[void] = matrix[above[void]]

    def _fill_from(self, panel: Floats, matrix: Floats, rows: Indices) -> None:
        centre, absent = np.nanmean(panel, axis=0), np.isnan(panel)
        donors = np.where(absent, 0, panel - centre)
        variances = np.nanvar(panel, axis=0)
        # A donor's own blank costs what a random value would.
        terms = np.vstack([-2 * donors.T, (donors**2 + absent * variances).T])
        # Far above rounding noise, so that ties go to the same donor on every machine.
        tie_break = np.arange(len(panel)) * 1e-10 * variances.sum()
        barred = np.where(absent[:, self.edges[:-1]].T, np.inf, tie_break)
        graded = [len(np.unique(panel[~absent[:, start], start])) > _FEW_VALUES for start in self.edges[:-1]]
        for first in range(0, len(rows), _BLOCK_ROWS):
            block = rows[first : first + _BLOCK_ROWS]
            known = ~np.isnan(matrix[block])
            costs = np.hstack([np.where(known, matrix[block] - centre, 0), known]) @ terms
            blank = ~known[:, self.edges[:-1]]
            for column in np.flatnonzero(blank.any(axis=0)):
                span, needy = slice(*self.edges[column : column + 2]), blank[:, column]
                blend = _BLEND if graded[column] else (1.0,)
                matrix[block[needy], span] = _blend_nearest(
                    costs[needy] + barred[column], panel[:, span], blend
                )


def _blend_nearest(costs: Floats, values: Floats, blend: tuple[float, ...]) -> Floats:
    total = np.zeros((len(costs), values.shape[1]))
    for share in blend:
        nearest = costs.argmin(axis=1)
        total += share * values[nearest]
        costs[np.arange(len(costs)), nearest] = np.inf
    return total.clip(np.nanmin(values, axis=0), np.nanmax(values, axis=0))
