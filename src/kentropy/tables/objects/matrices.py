"""A square matrix of similarities or distances, with or without labels."""

import dataclasses
from pathlib import Path
from typing import Any

import numpy as np

from kentropy.runtime.arrays import Floats
from kentropy.runtime.errors import InputError
from kentropy.tables.encode import numbers
from kentropy.tables.numbers import possible_marks
from kentropy.tables.objects.dataset import Dataset
from kentropy.tables.objects.request import Request
from kentropy.tables.read import read_table
from kentropy.tables.table import Columns, Options, Table, cell_text


def load_matrix(request: Request) -> Dataset:
    table, matrix = _read_matrix(request.path, request.columns, request.options)
    what = "distances" if request.kernel_name.lower() == "distances" else "similarities"
    return Dataset.of(np.arange(len(table)), request.kernel(matrix), table, [f"a square matrix of {what}"])


def _read_matrix(path: Path, columns: Columns, options: Options) -> tuple[Table, Floats]:
    """What the file says of each object, such as its label, and the matrix."""
    # A first row such as 0, 1, 2 may be either; the matrix's shape tells which.
    table = read_table(path, dataclasses.replace(options, header=bool(options.header)))
    if table.matrix is not None:
        return Table.of({"object": range(len(table))}, options), table.matrix
    if options.header is None and not any(table.header):
        table = _with_header(table)
    if not len(table):
        raise InputError(f"cannot read {path}: it has a header but no data rows")
    names = table.chosen(columns)
    if columns is None and len(names) > len(table):
        names = _named_by_rows(table) or (names[1:] if len(names) == len(table) + 1 else names)
    if len(names) != len(table):
        raise InputError(
            f"{path} must hold a square matrix, beside at most one column of labels, "
            f"but has {len(table)} rows and {len(names)} columns"
        )
    matrix = np.column_stack([_entries(table, name) for name in names])
    used = set(names)
    others = {name: table.column(name) for name in table.names if name not in used}
    labels: dict[str, Any] = others or {"object": names if any(table.header) else range(len(table))}
    return Table.of(labels, options), matrix


def _with_header(table: Table) -> Table:
    first = [cell_text(cell).strip() for cell in table.rows([0])[0]]
    words = [not (possible_marks(cell.lower()) or _is_infinite(cell)) for cell in first]
    extra_rows = len(table) - len(first)
    headed = Table(first, [cells[1:] for cells in table.columns], table.options)
    by_shape = extra_rows == 1 or (extra_rows == 0 and words[0]) or (len(first) > 2 and all(words[1:]))
    return headed if by_shape or (any(words) and _named_by_rows(headed)) else table


def _named_by_rows(table: Table) -> list[str]:
    """The matrix's columns in the order of its rows, if a column of labels names one for each row."""
    known = set(table.names)
    for name, first in zip(table.names, table.rows([0])[0] if len(table) else (), strict=False):
        if cell_text(first).strip() in known and not possible_marks(name):
            labels = [label.strip() for label in table.texts(name)]
            if len(known.intersection(labels) - {name}) == len(labels):
                return labels
    return []


def _is_infinite(text: str) -> bool:
    return text.strip().lower() in ("inf", "infinity", "∞")


def _entries(table: Table, name: str) -> Floats:
    """A distance may be infinite, which a table's numbers may not."""
    try:
        return numbers(table, name)
    except InputError:
        texts = table.texts(name)
        infinite = list(map(_is_infinite, texts))
        finite = ["0" if endless else text for text, endless in zip(texts, infinite, strict=True)]
        return np.where(infinite, np.inf, numbers(Table.of({name: finite}, table.options), name))
