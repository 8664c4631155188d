"""Turns a table into coordinates in comparable units, and records how each column was used."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kentropy.kernels.sequences import abridged
from kentropy.kernels.summary import Summary
from kentropy.runtime.arrays import Floats, Indices, Mask
from kentropy.runtime.errors import InputError
from kentropy.runtime.threads import parallel_map
from kentropy.tables import uses
from kentropy.tables.assigning import assign_uses
from kentropy.tables.blanks import Donors
from kentropy.tables.census import Census
from kentropy.tables.frames import as_table
from kentropy.tables.options import Options
from kentropy.tables.roles import selection_columns
from kentropy.tables.table import Columns, Table
from kentropy.tables.uses import Labels, Quantity, Use

# Categories share this many matrix entries (256 MB), but each gets between these numbers of coordinates.
_LABEL_ENTRIES = 1 << 25
_LABEL_WIDTHS = 8, 64
_ROWS_WORTH_THREADS = 100_000
_UNITS = {uses.DATE: "in days", uses.DURATION: "in days", uses.POSITION: "in kilometres"}
_NAMES_SHOWN, _ALL_NAMES_UP_TO = 8, 100


@dataclass
class Encoding:
    """How each column was used. `transform` encodes other rows in the same way.

    Blank cells are estimated from `donors`. Or they are marked: they then lie at their coordinate's mean,
    `placeholders`, and each column that has any adds a last coordinate that is 1 for them.
    """

    uses: list[Use]
    standardised: bool
    donors: Donors | None = None
    placeholders: Floats | None = None

    @property
    def measured(self) -> list[Use]:
        return [use for use in self.uses if use.width]

    @property
    def edges(self) -> Indices:
        """The coordinates at which the measured columns start, and the last one ends."""
        return np.cumsum([0, *(use.width for use in self.measured)])

    @property
    def marked(self) -> list[int]:
        """For each coordinate that marks blanks, its column's place among the measured ones."""
        has_marks = self.placeholders is not None
        return [column for column, use in enumerate(self.measured) if use.blanks and has_marks]

    @property
    def columns(self) -> Indices:
        """For each coordinate, its column's place among the measured ones."""
        own = np.repeat(np.arange(len(self.measured)), np.diff(self.edges))
        return np.concatenate([own, self.marked]).astype(np.intp)

    @property
    def weights(self) -> Floats:
        """For each coordinate, its column's weight."""
        return np.array([use.weight for use in self.measured])[self.columns]

    def fitted(self, kernel: Summary) -> Summary:
        """The kernel, told which coordinates form each column, and what each column weighs."""
        return kernel.for_columns(self.columns, self.weights if (self.weights != 1).any() else None)

    def unseen(self, table: Table) -> dict[str, Mask]:
        """By column, the rows with a label that was not seen in fitting, or a change in a constant."""
        return {use.name: rows for use in self.uses if (rows := use.unseen(table)).any()}

    def transform(self, source: Any) -> Floats:
        table = as_table(source)
        values = {use.name: use.read(table) for use in self.measured}
        return self._without_blanks(self._assemble(values, len(table)))

    def _without_blanks(self, matrix: Floats) -> Floats:
        if self.donors is not None:
            self.donors.fill(matrix)
        if self.placeholders is None or not (blank := np.isnan(matrix)).any():
            return np.pad(matrix, [(0, 0), (0, len(self.marked))]) if self.marked else matrix
        np.copyto(matrix, self.placeholders, where=blank)
        return np.hstack([matrix, blank[:, self.edges[self.marked]] * self.weights[self.edges[-1] :]])

    def _assemble(self, values: dict[str, Any], rows: int, fit: bool = False) -> Floats:
        """A column at a time, so each coordinate's values lie together in memory."""
        measured, edges = self.measured, self.edges
        matrix = np.zeros((rows, max(1, edges[-1])), order="F")

        def place(columns: range) -> None:
            for column in columns:
                use, coordinates = measured[column], matrix[:, edges[column] : edges[column + 1]]
                if fit and isinstance(use, Quantity):
                    use.standardise(values[use.name], coordinates)
                use.place(values.pop(use.name), coordinates)

        every = range(len(measured))
        parallel_map(place, [every] if rows < _ROWS_WORTH_THREADS else [every[at : at + 1] for at in every])
        return matrix

    def describe(self) -> list[str]:
        """One line for each kind of use."""
        kinds: dict[str, list[str]] = {}
        for use in sorted(self.uses, key=lambda use: not use.width):
            kinds.setdefault(self._heading(use), []).append(
                use.name + f" (×{use.weight:g})" * (use.weight != 1)
            )
        lines = [
            f"{heading}: {_listed(names, len(names) <= _ALL_NAMES_UP_TO)}" for heading, names in kinds.items()
        ]
        if blank := [use for use in self.measured if use.blanks]:
            count, names = sum(use.blanks for use in blank), _listed([use.name for use in blank])
            treatment = "measured as blanks" if self.marked else "estimated from similar rows"
            lines.append(f"{count:,} blank cell(s) {treatment}: {names}")
        return lines

    def _heading(self, use: Use) -> str:
        if not use.width:
            return f"not measured ({use.kind})"
        if isinstance(use, Quantity) and use.two_valued:
            return "number with two values, as a category"
        if isinstance(use, Quantity):
            units = _UNITS.get(use.kind, "as given")
            return f"{use.kind}, {'standardised' if self.standardised else units}"
        return use.kind


def features(
    source: Any,
    columns: Columns = None,
    standardise: bool | None = None,
    mark_blanks: bool = False,
    options: Options | None = None,
) -> tuple[Floats, Encoding]:
    """The `(rows, d)` matrix of a table or frame, and its encoding.

    By default several columns are standardised; a single one, or a .npy array, is not. With `mark_blanks`,
    being blank is part of what a row is like, so a column that is mostly blank counts too. `options`
    gives a frame what the command's options give a file.
    """
    table = as_table(source) if options is None else replace(as_table(source), options=options)
    if not len(table):
        raise InputError("the table has no rows")
    left_out = selection_columns(table) if columns is None else []
    names = [name for name in table.chosen(columns) if name not in left_out]
    standardise = table.options.standardise if standardise is None else standardise
    whole = names == table.names and not (
        table.options.missing or table.options.shapes_columns or standardise
    )
    if table.matrix is not None and whole and np.isfinite(table.matrix.sum(dtype=float)):
        return table.matrix, Encoding([Quantity(name, uses.NUMBER) for name in names], False)

    decided = assign_uses(table, names, columns is not None or table.matrix is not None, mark_blanks)
    values = {use.name: cells for use, cells in decided.values() if cells is not None}
    if standardise is None:
        standardise = len(values) > 1 and table.matrix is None
    absorbed = {name for use, _ in decided.values() for name in use.sources} - set(decided)
    every_use = [
        decided[name][0] if name in decided else Use(name, uses.LEFT_OUT)
        for name in table.names
        if name not in absorbed
    ]
    del decided
    encoding = Encoding(every_use, standardise)
    _share_widths(every_use, len(table))
    matrix = encoding._assemble(values, len(table), fit=standardise)
    if mark_blanks:
        encoding.placeholders = np.nanmean(matrix, axis=0)
    elif encoding.measured:
        encoding.donors = Donors.of(matrix, encoding.edges)
    return encoding._without_blanks(matrix), encoding


def refitted(encoding: Encoding, sample: Table, rows: int, census: Mapping[str, Census]) -> Encoding:
    """The encoding of a `sample`, with the means, spreads and blanks of all the `rows` that it came from."""
    whole = Encoding(list(map(copy, encoding.uses)), encoding.standardised)
    _share_widths(whole.uses, rows)
    means = {}
    for use in whole.measured:
        if use.name not in census or type(use) not in (Quantity, Labels):
            continue
        own = census[use.name]
        use.blanks = use.blanks and max(use.blanks, own.blanks)
        if isinstance(use, Quantity) and (spread := own.spread(rows)) and len(own.mean) == use.width:
            means[use.name] = own.mean
            if whole.standardised and not use.two_valued:
                use.centre, use.spread = own.mean, spread
    matrix = whole._assemble({use.name: use.read(sample) for use in whole.measured}, len(sample))
    if encoding.placeholders is not None:
        whole.placeholders = np.nanmean(matrix, axis=0)
        for use, start in zip(whole.measured, whole.edges, strict=False):
            if use.name in means:
                use.place(means[use.name][None], whole.placeholders[None, start : start + use.width])
    elif encoding.donors is not None:
        whole.donors = Donors.of(matrix, whole.edges)
    return whole


def _share_widths(every_use: list[Use], rows: int) -> None:
    labelled = [use for use in every_use if isinstance(use, Labels)]
    share = _LABEL_ENTRIES // (rows * max(1, sum(len(use.labels) > 2 for use in labelled)))
    for use in labelled:
        use.most_width = int(np.clip(share, *_LABEL_WIDTHS))


def _listed(names: list[str], whole: bool = False) -> str:
    shown = [name if len(name) <= 40 else f"{name[:20]}...{name[-17:]}" for name in names]
    return abridged(shown, len(names) if whole else _NAMES_SHOWN)
