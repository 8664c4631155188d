"""Similarities or distances: a square matrix, one triangle of it, or a list of pairs."""

import dataclasses
from pathlib import Path
from typing import Any

import numpy as np

from kentropy.runtime.arrays import Floats
from kentropy.runtime.errors import InputError
from kentropy.tables.cells import as_strings, cell_text, factorise
from kentropy.tables.headers import holds_units
from kentropy.tables.names import fold_all
from kentropy.tables.numbers import possible_marks
from kentropy.tables.objects.dataset import Dataset
from kentropy.tables.objects.request import Request
from kentropy.tables.options import Options
from kentropy.tables.parse import Column
from kentropy.tables.read import read_table
from kentropy.tables.table import Columns, Table

# By kernel: what its matrix holds, its diagonal, and its greatest entry.
_KINDS = {"distances": ("distances", 0.0, np.inf), "precomputed": ("similarities", 1.0, 1.0)}
_LOOKED_AT = 1000
_TOP_ROWS = 14


def load_matrix(request: Request) -> Dataset:
    if request.others:
        raise InputError("a matrix says nothing of another file's objects, so give just one file")
    table, matrix = _read_matrix(request.path, request.columns, request.options)
    what, diagonal, _ = _KINDS[request.kernel_name.lower()]
    matrix = _completed(matrix, table, diagonal)
    return Dataset.of(np.arange(len(table)), request.kernel(matrix), table, [f"a square matrix of {what}"])


def refuse_matrix(table: Table) -> None:
    """Stop at a table that compares its objects with one another, rather than take that for features."""
    for kernel, (what, diagonal, most) in _KINDS.items():
        if _is_matrix(table, diagonal, most):
            raise InputError(
                f"the file looks like {what} between objects, not their features. "
                f"Add --kernel {kernel}, or --kernel laplace (or summary) to measure its columns"
            )


def _is_matrix(table: Table, diagonal: float, most: float) -> bool:
    names = table.chosen(None)
    try:
        if len(table) >= 3 and len(names) - len(table) in (0, 1):
            names = names[-len(table) :]
            # The first entry clears nearly every table.
            if abs(_entries(table, names[0])[0] - diagonal) > 1e-6:
                return False
            labels, matrix = table, np.column_stack([_entries(table, name) for name in names])
        elif len(names) == 3 and _lists_pairs(table, names) and Column(table, names[0]).numbers() is None:
            labels, matrix = _from_pairs(table, names)
        else:
            return False
        matrix = _completed(matrix, labels, diagonal)
    except InputError:
        return False
    in_range = (
        np.allclose(matrix.diagonal(), diagonal, atol=1e-6)
        and 0 <= matrix.min() <= matrix.max() <= most + 1e-6
    )
    return bool(len(matrix) >= 3 and in_range and np.triu(matrix, 1).any() and np.allclose(matrix, matrix.T))


def _completed(matrix: Floats, labels: Table, diagonal: float) -> Floats:
    """A blank takes the value across the diagonal."""
    if matrix.dtype.kind != "f" or matrix.shape[0] != matrix.shape[1] or not np.isnan(matrix).any():
        return matrix
    matrix = np.where(np.isnan(matrix), matrix.T, matrix)
    np.fill_diagonal(matrix, np.where(np.isnan(matrix.diagonal()), diagonal, matrix.diagonal()))
    if np.isnan(matrix).any():
        names = labels.texts(labels.names[0])
        one, other = (names[place] for place in np.argwhere(np.isnan(matrix))[0])
        raise InputError(f"there is no value for the pair {one!r} and {other!r}; every pair needs one")
    return matrix


def _lists_pairs(table: Table, names: list[str]) -> bool:
    """Whether the first two columns name much the same objects, and repeat them."""
    rows = min(len(table), _LOOKED_AT)
    first, second = (set(map(str.strip, as_strings(table.column(name)[:rows]))) for name in names[:2])
    return rows >= 3 and min(len(first), len(second)) < rows and bool(first & second or len(first) == 1)


def _from_pairs(table: Table, names: list[str]) -> tuple[Table, Floats]:
    """From two columns of labels and one of values. The objects come in order of first appearance."""
    pairs = zip(table.texts(names[0]), table.texts(names[1]), strict=True)
    labels, codes = factorise([text.strip() for pair in pairs for text in pair])
    if (needed := len(labels) * (len(labels) - 1) // 2) > 2 * len(table):
        raise InputError(f"{len(labels):,} objects make {needed:,} pairs, but only {len(table):,} are listed")
    values, matrix = _entries(table, names[2]), np.full((len(labels),) * 2, np.nan)
    matrix[codes[::2], codes[1::2]] = values
    if (differing := (matrix[codes[::2], codes[1::2]] != values) & ~np.isnan(values)).any():
        one, other = (labels[code] for code in codes.reshape(-1, 2)[differing.argmax()])
        raise InputError(f"the pair {one!r} and {other!r} is listed twice, with different values")
    return Table.of({"object": labels}, table.options), matrix


def _read_matrix(path: Path, columns: Columns, options: Options) -> tuple[Table, Floats]:
    """What the file says of each object, such as its label, and the matrix."""
    # A first row such as 0, 1, 2 may be either; the matrix's shape tells which.
    table = read_table(path, dataclasses.replace(options, header=bool(options.header or options.header_rows)))
    if table.matrix is not None:
        return Table.of({"object": range(len(table))}, options), table.matrix
    if options.header is None and not any(table.header):
        table = _with_header(table)
    if not len(table):
        raise InputError(f"cannot read {path}: it has a header but no data rows")
    names = table.chosen(columns)
    is_labelled = _holds_labels(table, names[0])
    is_square = len(names) == len(table) and not is_labelled
    if len(names) == 3 and not is_square and _lists_pairs(table, names):
        return _from_pairs(table, names)
    if columns is None and (is_labelled or len(names) > len(table)):
        names = _named_by_rows(table) or (names[1:] if is_labelled or len(names) == len(table) + 1 else names)
    if len(names) != len(table):
        raise InputError(
            f"{path} must hold a square matrix, beside at most one column of labels, "
            f"but has {len(table)} rows and {len(names)} columns of values. For a list of pairs, "
            "name the two columns of labels and the one of values with --columns"
        )
    matrix = np.column_stack([_entries(table, name) for name in names])
    used = set(names)
    others = {name: table.column(name) for name in table.names if name not in used}
    labels: dict[str, Any] = others or {"object": names if any(table.header) else range(len(table))}
    return Table.of(labels, options), matrix


def _is_entry(text: str) -> bool:
    return bool(possible_marks(text.strip().lower())) or _is_infinite(text)


def _holds_labels(table: Table, name: str) -> bool:
    sample = Column(table, name).sample
    return 2 * sum(map(_is_entry, sample)) < len(sample)


def _with_header(table: Table) -> Table:
    top = table.rows(range(min(len(table), _TOP_ROWS)))
    first, *below = ([cell_text(cell).strip() for cell in row] for row in top)
    words = [not _is_entry(cell) for cell in first]
    body = 1 + holds_units(fold_all(below[0]), list(map(fold_all, below[1:]))) if below else 1
    extra_rows = len(table) - body + 1 - len(first)
    headed = Table(first, [cells[body:] for cells in table.columns], table.options)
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
    """NaN for a blank. A distance may be infinite, which a table's numbers may not."""
    try:
        values = Column(table, name).numbers(required=True)
    except InputError:
        texts = table.texts(name)
        infinite = list(map(_is_infinite, texts))
        finite = ["0" if endless else text for text, endless in zip(texts, infinite, strict=True)]
        values = Column(Table.of({name: finite}, table.options), name).numbers(required=True)
        values = np.where(infinite, np.inf, np.asarray(values))
    assert values is not None
    return values
