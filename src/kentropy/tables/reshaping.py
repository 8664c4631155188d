"""A table turned on its side."""

import re
from collections import Counter

import numpy as np

from kentropy.runtime.errors import InputError
from kentropy.tables.cells import Cells, Held, Strings, as_cells
from kentropy.tables.parse import Column
from kentropy.tables.table import Table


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
