"""Tables made from tables: turned on their side, or one below another."""

import dataclasses
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from kentropy.runtime.errors import InputError
from kentropy.tables.cells import Cells, Held, Strings, as_cells, as_text
from kentropy.tables.encode import selection_columns
from kentropy.tables.parse import Column
from kentropy.tables.table import Columns, Table


def transposed(table: Table) -> Table:
    """Each column becomes a row, with its name in a first column called `id`."""
    if table.matrix is not None:
        return Table([""] * len(table), list(table.matrix), table.options, table.notes, matrix=table.matrix.T)
    axis = _naming_column(table)
    samples = [name for name in table.names if name != axis]
    if not samples:
        raise InputError("it has only a column of names, so --transpose leaves no rows")
    header = [""] * len(table) if axis is None else table.texts(axis)
    grid = np.array([_objects(table.column(name)) for name in samples]).T
    columns: list[Held] = [Strings(cells) if table.separator else cells for cells in grid]
    if any(table.header):
        header, columns = ["id", *header], [as_cells(samples), *columns]
    note = "transposed" + (f"; the cells of {axis!r} name the columns" if axis else "")
    return Table(header, columns, table.options, [*table.notes, note], table.separator)


def _naming_column(table: Table) -> str | None:
    """The only column headed unlike the rest, or else the first, if it holds words, an axis or codes."""
    shapes = [re.sub(r"[\d.]+", "0", name) for name in table.header]
    counts = Counter(shapes)
    odd = [place for place, shape in enumerate(shapes) if counts[shape] == 1]
    place = odd[0] if len(odd) == 1 else 0
    values = Column(table, table.names[place]).numbers()
    if values is None:
        return table.names[place]
    steps = np.diff(values := values[~np.isnan(values)])
    codes = place == 0 and (values % 1 == 0).all() and len(np.unique(values)) == len(values)
    if place in odd and ((steps > 0).all() or (steps < 0).all() or codes):
        return table.names[place]
    return table.names[0] if Column(table, table.names[0]).numbers() is None else None


def _objects(cells: Held) -> Cells:
    return as_cells([row[0] for row in Table([""], [cells]).rows(np.arange(len(cells)))])


def stacked(tables: Sequence[Table], paths: Sequence[Path], columns: Columns) -> Table:
    """The columns that all the tables have. None may lack one that is to be measured."""
    first, options = tables[0], tables[0].options
    every = Table(list(dict.fromkeys(name for table in tables for name in table.names)), [], options)
    ours = {name for table in tables for name in selection_columns(table)}
    for table, path in zip(tables, paths, strict=True):
        if lacking := [name for name in every.chosen(columns) if name not in ours and not table.has(name)]:
            raise InputError(
                f"{path} has no column {lacking[0]!r}, which another file has. "
                "Name the columns to measure with --columns, or leave it out with --ignore"
            )
    shared = [name for name in first.names if all(table.has(name) for table in tables)]
    unmeasured = [*every.find_all(options.ignore), *ours]
    ignored = tuple(name for name in shared if name in unmeasured)
    matrices = [table.matrix for table in tables if table.matrix is not None]
    whole = len(matrices) == len(tables) and len({matrix.shape[1] for matrix in matrices}) == 1
    return Table(
        shared if any(first.header) else [""] * len(shared),
        [_joined([table.column(name) for table in tables]) for name in shared],
        dataclasses.replace(options, ignore=ignored),
        [f"{path}: {note}" for table, path in zip(tables, paths, strict=True) for note in table.notes],
        first.separator,
        np.vstack(matrices) if whole else None,
        parts=tuple(map(len, tables)),
    )


def _joined(columns: list[Held]) -> Cells:
    kinds = {cells.dtype.kind for cells in columns}
    if "T" in kinds:
        return np.concatenate([as_text(cells) for cells in columns])
    alike = len(kinds) == 1 or kinds <= set("iuf")
    return np.concatenate([cells[:] if alike else _objects(cells) for cells in columns])
