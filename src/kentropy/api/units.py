"""Turns a request about rows into one about the blocks that they form, and its answer back."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from kentropy.api.selection import Assignment, Selection
from kentropy.kernels.base import Space
from kentropy.kernels.joined import JoinedSpace
from kentropy.kernels.matrix import tabulated_if_costly
from kentropy.kernels.units import UnitSpace
from kentropy.runtime.arrays import Floats, Indices, tally
from kentropy.runtime.errors import InputError
from kentropy.runtime.validation import check_rows
from kentropy.scoring.scales import sampled_distances
from kentropy.solvers.quotas import number_labels

# With this many units for each pick, a search costs as much as the table.
_UNITS_A_PICK = 32
# Up to this many, the scale for scores reads every pair in any case.
_FEW_UNITS = 1024


class Units:
    """The units of some rows, numbered in order of first appearance."""

    def __init__(self, labels: Any, rows: Space, masses: Floats | None = None) -> None:
        self.rows, self.masses = rows, masses
        self.codes, self.names = number_labels(labels, len(rows), "units")
        for unit, name in enumerate(self.names):
            if repr(name) in ("None", "<NA>", "NaT"):
                raise InputError(f"units[{np.argmax(self.codes == unit)}] is missing: every row needs a unit")
        self.firsts, self.sizes = np.unique(self.codes, return_index=True)[1], np.bincount(self.codes)
        # Within a unit that has no mass at all, the rows count alike.
        own = np.ones(len(rows)) if masses is None else masses + (self.total(masses) == 0)[self.codes]
        self.shares = own / self.total(own)[self.codes]
        self._ceiling = 2 * float(sampled_distances(rows).max())

    def space(self, diverse_picks: int | None = None) -> Space:
        """A table of all pairs, unless a diverse set is so small a part of many units that it reads fewer."""
        space = UnitSpace.of(self.rows, self.codes, self.shares, self._ceiling)
        reads_few = diverse_picks and len(space) > max(_FEW_UNITS, _UNITS_A_PICK * diverse_picks)
        return space if reads_few else tabulated_if_costly(space)

    def spaces(self, others: Space) -> tuple[Space, Space]:
        """The units, and `others` as units of one row each, comparable with each other."""
        codes = np.append(self.codes, len(self.names) + np.arange(len(others)))
        shares = np.append(self.shares, np.ones(len(others)))
        both = tabulated_if_costly(
            UnitSpace.of(JoinedSpace.of(self.rows, others), codes, shares, self._ceiling)
        )
        return both.take(slice(0, len(self.names))), both.take(slice(len(self.names), len(both)))

    def total(self, values: Floats) -> Floats:
        return tally(self.codes, values, len(self.names))

    def mean(self, values: Floats) -> Floats:
        """Exact for a value that a unit's rows share."""
        first = values[self.firsts]
        return first + self.total(values - first[self.codes]) / self.sizes

    def holding(self, keep: Any) -> Indices | None:
        return None if keep is None else np.unique(self.codes[check_rows(keep, len(self.codes), "keep")])

    def groups(self, groups: Iterable[Any] | None) -> Any:
        if groups is None:
            return None
        codes, names = number_labels(groups, len(self.codes), "groups")
        own = codes[self.firsts]
        for row in np.flatnonzero(codes != own[self.codes])[:1]:
            unit = self.codes[row]
            raise InputError(
                f"the unit {self.names[unit]!r} has rows in the groups {names[own[unit]]!r} and "
                f"{names[codes[row]]!r}, but a unit is picked whole: give all its rows one group"
            )
        return np.fromiter(names, object)[own]


class UnitSelection(Selection):
    """All the rows of the chosen units. `exhaustive` and `gap` are about the choice of units.

    Attributes:
        units: the selection among the units, with their weights and the distances between them.
        labels: the label of each of `units.indices`.
    """

    def __init__(self, units: Units, chosen: Selection, weighted: bool) -> None:
        rows, weights = np.flatnonzero(np.isin(units.codes, chosen.indices)), None
        if weighted:
            weights = chosen.weights[np.searchsorted(chosen.indices, units.codes[rows])] * units.shares[rows]
        super().__init__(
            units.rows,
            chosen.kernel,
            rows,
            weights,
            masses=units.masses,
            exhaustive=chosen.exhaustive,
            gap=chosen.gap,
            has_default_scale=chosen.has_default_scale,
        )
        self.units, self.labels = chosen, [units.names[unit] for unit in chosen.indices]
        self._codes, self._firsts = units.codes, units.firsts

    def assign(self) -> Assignment:
        """For each row, the first row of the chosen unit nearest to its own, and those units' distance."""
        pick, distance = self.units.assign()
        return Assignment(self._firsts[pick[self._codes]], distance[self._codes])
