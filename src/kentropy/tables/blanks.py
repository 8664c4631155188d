"""Fills a blank cell from similar rows, and finds the rows for which a complete one can be picked instead.

A central value would make the row a prototype, which a coreset favours, and a value drawn from the whole
column would make it an oddity, which a diverse set favours. Similar rows' values come close to neither.
"""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from kentropy.arrays import Floats, Indices, Mask
from kentropy.threads import parallel_map, serial_blas, spans

# A row takes its donors from one of several panels, so that like rows do not all get one value.
_PANELS = 2
_PANEL_ROWS = 512
_BLOCK_ROWS = 512
# Shares of the three nearest donors. They sum to 1 and so do their squares, which keeps mean and spread
# without making the row one donor's twin. A column with few values takes the nearest donor's alone.
_BLEND = 2 / 3, 2 / 3, -1 / 3
_FEW_VALUES = 20
# Two rows resemble each other if this share of the donors are farther from their own nearest donor.
_UNUSUAL_SHARE = 0.1


class _Panel:
    """Encoded rows, blanks and all. `edges` are the coordinates at which each column starts and ends."""

    def __init__(self, rows: Floats, edges: Indices) -> None:
        self.rows, self.edges, absent = rows, edges, np.isnan(rows)
        self.centre, self.low, self.high = np.nanmean(rows, 0), np.nanmin(rows, 0), np.nanmax(rows, 0)
        donors = np.where(absent, 0, rows - self.centre)
        variances = (donors**2).sum(axis=0) / (~absent).sum(axis=0)
        # Far above rounding noise, so that ties go to the same donor on every machine.
        tie_break = np.arange(len(rows)) * 1e-10 * variances.sum()
        # A donor's own blank costs what a random value would.
        self.terms = np.vstack([-2 * donors.T, (donors**2 + absent * variances).T, tie_break])
        self.lacking, self.complete = absent[:, edges[:-1]].T, absent.sum(axis=1) == 0
        self.graded = (np.diff(np.sort(rows[:, edges[:-1]], axis=0), axis=0) > 0).sum(axis=0) >= _FEW_VALUES
        costs, lengths = self._costs(rows[:128])
        np.fill_diagonal(costs, np.inf)
        apart = np.sort(costs.min(axis=1) + lengths)
        self.reach = apart[int((1 - _UNUSUAL_SHARE) * len(apart))] + 2 * tie_break[-1]

    def _costs(self, rows: Floats) -> tuple[Floats, Floats]:
        """Squared distances to the donors over each row's own cells, and what each row's are short by."""
        known = ~np.isnan(rows)
        centred = np.where(known, rows - self.centre, 0)
        return np.column_stack([centred, known, np.ones(len(rows))]) @ self.terms, (centred**2).sum(axis=1)

    def fill(self, matrix: Floats, replaceable: Mask, places: Indices) -> None:
        rows = matrix[places]
        costs, lengths = self._costs(rows)
        blank, resembled = np.isnan(rows[:, self.edges[:-1]]), np.zeros(len(rows), bool)
        for column in np.flatnonzero(blank.any(axis=0)):
            span, needy = slice(*self.edges[column : column + 2]), np.flatnonzero(blank[:, column])
            own, each = costs[needy], np.arange(len(needy))
            own[:, self.lacking[column]] = np.inf
            nearest = own.argmin(axis=1)
            resembled[needy] |= self.complete[nearest] & (own[each, nearest] + lengths[needy] <= self.reach)
            first, *later = _BLEND if self.graded[column] else (1.0,)
            total = first * self.rows[nearest, span]
            for share in later:
                own[each, nearest] = np.inf
                nearest = own.argmin(axis=1)
                total += share * self.rows[nearest, span]
            rows[needy, span] = total.clip(self.low[span], self.high[span])
        matrix[places], replaceable[places] = rows, resembled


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

    def fill(self, matrix: Floats) -> Mask:
        """In place. Returns the rows with blanks that a complete row resembles.

        What a row gets depends on that row alone, unless all of it is blank.
        """
        counts = np.zeros(len(matrix), np.int32)
        for start in self.edges[:-1]:
            counts += np.isnan(matrix[:, start])
        void = counts == len(self.edges) - 1
        void &= ~void.all()
        rows, replaceable = np.flatnonzero((counts > 0) & ~void), void.copy()
        if len(rows):
            lots = np.round(np.nansum(matrix[rows], axis=1) * 9973.1) % len(self.panels)
            with serial_blas():
                for lot, donors in enumerate(self.panels):
                    needy, fill = (
                        rows[lots == lot],
                        partial(_Panel(donors, self.edges).fill, matrix, replaceable),
                    )
                    parallel_map(fill, [needy[span] for span in spans(len(needy), _BLOCK_ROWS)])
        if void.any():
            # A row that says nothing counts as a copy of its neighbour.
            above = np.maximum.accumulate(np.where(void, -1, np.arange(len(matrix))))
            above[above < 0] = np.flatnonzero(~void)[np.count_nonzero(~void) // 2]
            matrix[void] = matrix[above[void]]
        return replaceable
