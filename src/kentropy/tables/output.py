"""Rows to write: our own columns, and then the user's cells."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from kentropy.runtime.arrays import Floats, Indices, origins
from kentropy.tables.names import fold, unique_names
from kentropy.tables.table import Table


@dataclass(frozen=True)
class Output:
    """Rows to write. If they end in the cells of a `table`, `source_rows` says from which of its rows."""

    header: list[str]
    rows: list[list[Any]]
    table: Table | None = None
    source_rows: tuple[int, ...] = ()
    names_files: bool = False

    @classmethod
    def of_rows(
        cls, table: Table, rows: Indices, own: Mapping[str, list[Any]], names: list[str] | None = None
    ) -> Self:
        """Our `own` columns, and then the table's cells, under `names` or those of `output_names`."""
        own = {**own, **file_columns(table, rows)}
        held, places = table.holding(rows)
        body = [[*ours, *theirs] for *ours, theirs in zip(*own.values(), held.rows(places), strict=True)]
        return cls(
            [*own, *(names or output_names(table))], body, held, tuple(places.tolist()), bool(table.files)
        )

    @classmethod
    def of_selection(cls, table: Table, rows: Indices, weights: Floats) -> Self:
        return cls.of_rows(table, rows, {"row": rows.tolist(), "weight": weights.tolist()})

    def records(self) -> list[dict[str, Any]]:
        names = unique_names(self.header)
        return [dict(zip(names, row, strict=True)) for row in self.rows]


def assignment_output(rows: range, measured: Indices, picks: Indices, distances: Floats) -> Output:
    """Each of the `rows` with its pick and its distance, or with blanks if it is not among the `measured`."""
    cells = np.full((len(rows), 3), None)
    cells[:, 0], cells[measured - rows.start, 1], cells[measured - rows.start, 2] = rows, picks, distances
    return Output(["row", "pick", "distance"], cells.tolist())


def own_columns(table: Table) -> list[str]:
    """What an output has before the user's cells."""
    return ["row", "weight", *file_columns(table, np.arange(0))]


def file_columns(table: Table, rows: Indices) -> dict[str, list[Any]]:
    """Where each row is, if the table came from several files."""
    if not table.files:
        return {}
    which, own = origins(table.parts, rows)
    return {"file": [table.files[place] for place in which], "file_row": own.tolist()}


def output_names(table: Table) -> list[str]:
    """The header as typed, except that a name of one of our own columns gets the prefix `input_`."""
    taken, ours = {fold(name) for name in table.names}, own_columns(table)

    def beside_ours(name: str) -> str:
        if name.strip() in ours:
            while fold(name) in taken:
                name = f"input_{name.strip()}"
        return name

    return [beside_ours(name) for name in (table.header if any(table.header) else table.names)]
