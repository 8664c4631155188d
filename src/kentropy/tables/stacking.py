"""Tables one below another, and some rows of one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from kentropy.runtime.arrays import Indices, origins
from kentropy.runtime.errors import InputError
from kentropy.tables.cells import Held, LazyText, as_cells, as_text, python_values
from kentropy.tables.roles import selection_columns
from kentropy.tables.table import Columns, Table


def stacked(tables: Sequence[Table], paths: Sequence[Path], columns: Columns) -> Table:
    """The columns that all the tables have. None may lack one that is to be measured."""
    first, options = tables[0], tables[0].options
    every = Table(list(dict.fromkeys(name for table in tables for name in table.names)), [], options)
    ours = {name for table in tables for name in selection_columns(table)}
    needed = [name for name in every.chosen(columns) if name not in ours]
    for table, path in zip(tables, paths, strict=True):
        if lacking := [name for name in needed if not table.has(name)]:
            other = next(other for one, other in zip(tables, paths, strict=True) if one.has(lacking[0]))
            raise InputError(
                f"{path} has no column {lacking[0]!r}, which {other} has. "
                "Name the columns to measure with --columns, or leave it out with --ignore"
            )
    shared = [name for name in first.names if all(table.has(name) for table in tables)]
    unmeasured = [*every.find_all(options.ignore), *ours]
    whole = concatenated([with_columns(table, shared) for table in tables])
    whole.options = replace(options, ignore=tuple(name for name in shared if name in unmeasured))
    whole.notes = [
        f"{path}: {note}" for table, path in zip(tables, paths, strict=True) for note in table.notes
    ]
    whole.files, whole.parts = tuple(map(str, paths)), tuple(map(len, tables))
    whole.place = partial(place_among, whole.files, whole.parts)
    return whole


def place_among(files: Sequence[str], parts: Sequence[int], row: int) -> str:
    which, own = origins(parts, np.array([row]))
    return f"row {own[0]} of {files[which[0]]}"


def with_columns(table: Table, names: list[str]) -> Table:
    if names == table.names:
        return table
    places = [table.names.index(table.find(name)) for name in names]
    return replace(
        table,
        header=names if any(table.header) else [""] * len(names),
        columns=[table.columns[place] for place in places],
        matrix=None,
        arrow=None if table.arrow is None else table.arrow.select(places),
    )


def excerpt(table: Table, rows: Indices) -> Table:
    """A copy of those rows, which keeps none of the rest in memory."""
    matrix = None if table.matrix is None else table.matrix[rows]
    return replace(
        table,
        columns=[_taken(cells, rows) for cells in table.columns] if matrix is None else list(matrix.T),
        matrix=matrix,
        arrow=None if table.arrow is None else table.arrow.take(rows),
        molblocks=None if table.molblocks is None else [table.molblocks[row] for row in rows],
    )


def _taken(cells: Held, rows: Indices) -> Held:
    if isinstance(cells, LazyText):
        return cells.excerpt(rows)
    # A cell that is a list of numbers would otherwise be a view of the whole column's.
    if cells.dtype.kind == "O" and any(isinstance(cell, np.ndarray) for cell in cells[rows]):
        return as_cells([cell.copy() if isinstance(cell, np.ndarray) else cell for cell in cells[rows]])
    return cells[rows]


def concatenated(tables: Sequence[Table]) -> Table:
    """Of tables that have the same columns in the same order."""
    first, matrices = tables[0], [table.matrix for table in tables if table.matrix is not None]
    matrix = np.vstack(matrices) if len(matrices) == len(tables) else None
    columns = zip(*(table.columns for table in tables), strict=True)
    arrow = None
    if all(table.arrow is not None for table in tables):
        from kentropy.tables.parquet import joined_arrow

        arrow = joined_arrow([table.arrow for table in tables])
    has_blocks = all(table.molblocks is not None for table in tables)
    return Table(
        first.header,
        list(map(_joined, columns)) if matrix is None else list(matrix.T),
        first.options,
        separator=first.separator,
        matrix=matrix,
        text_format=first.text_format if len({table.text_format for table in tables}) == 1 else None,
        arrow=arrow,
        molblocks=[block for table in tables for block in table.molblocks or []] if has_blocks else None,
    )


def _joined(columns: Sequence[Held]) -> Held:
    if isinstance(first := columns[0], LazyText) and all(type(cells) is type(first) for cells in columns):
        return first.followed_by(columns[1:])
    kinds = {cells.dtype.kind for cells in columns}
    if "T" in kinds:
        return np.concatenate([as_text(cells) for cells in columns])
    alike = len(kinds) == 1 or kinds <= set("iuf")
    return np.concatenate([cells[:] if alike else as_cells(python_values(cells[:])) for cells in columns])
