"""Finds the embeddings in a table that also holds names and labels."""

import dataclasses
import re
from typing import Any

import numpy as np

from kentropy.runtime.arrays import Floats
from kentropy.runtime.errors import InputError
from kentropy.tables import uses
from kentropy.tables.cells import Held, as_cells
from kentropy.tables.deciding import decide
from kentropy.tables.encode import Encoding, features
from kentropy.tables.frames import as_table
from kentropy.tables.misfits import is_printed_list
from kentropy.tables.parse import Column
from kentropy.tables.table import Columns, Table

_CUT_LIST = re.compile(r"\[\s*[-+]?[\d.]+(e[-+]?\d+)?$")


def embedding_features(source: Any, columns: Columns = None) -> tuple[Floats, Encoding]:
    """The named columns; else those that hold lists; else those that hold numbers. None is standardised."""
    table = with_lists(as_table(source))
    if columns is None and table.matrix is None and len(table):
        kinds = {name: _kind(Column(table, name)) for name in table.chosen(None)}
        wanted = uses.VECTOR if uses.VECTOR in kinds.values() else uses.NUMBER
        columns = [name for name, kind in kinds.items() if kind == wanted]
        if not columns:
            raise InputError("no column holds numbers or lists of numbers, so there are no embeddings")
    return features(table, columns, standardise=False)


def _kind(column: Column) -> str:
    """A constant coordinate does not change a distance, but does change an angle."""
    kind = decide(column, named=False)[0].kind
    return decide(column, named=True)[0].kind if kind in (uses.CONSTANT, uses.TICK_BOX) else kind


def with_lists(table: Table) -> Table:
    """A copy in which cells like "[0.1, 0.2]", as a list is saved in a CSV file, are lists again."""
    columns = [_lists(cells, name) for name, cells in zip(table.names, table.columns, strict=True)]
    # Coordinates are taken as they are: none is a latitude, and none a code for a blank.
    options = dataclasses.replace(table.options, position=table.options.position or (), keep_extremes=True)
    return dataclasses.replace(table, columns=columns, options=options)


def _lists(cells: Held, name: str) -> Held:
    first = (
        next(filter(None, cells[:1000]), None)
        if cells.dtype.kind == "T"
        else cells[0]
        if len(cells)
        else None
    )
    if isinstance(first, str) and _CUT_LIST.search(first):
        raise InputError(
            f"the list at {first!r:.40} is split across columns; quote it, or name the --separator"
        )
    if not is_printed_list(first):
        return cells
    width, rows = len(_items(first)), []
    for row, cell in enumerate(cells):
        try:
            rows.append(np.array(_items(cell), dtype=float).reshape(width) if cell else None)
        except ValueError:
            raise InputError(
                f"{cell!r:.40} in column {name!r}, row {row}, is not a list of {width} numbers. "
                "NumPy prints a long array with '...', so save it as a list"
            ) from None
    return as_cells(rows)


def _items(cell: object) -> list[str]:
    return str(cell).strip().strip("[]").replace(",", " ").split()
