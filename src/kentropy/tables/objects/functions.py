"""What the user's own function is given from a file."""

from typing import Any

import numpy as np

from kentropy.kernels.custom import Custom, is_kernel, users_kernel
from kentropy.kernels.sequences import abridged
from kentropy.runtime.user_code.loading import load_function
from kentropy.tables.cells import as_cells
from kentropy.tables.molecule_files import MOLECULE_SUFFIXES
from kentropy.tables.objects.dataset import Dataset
from kentropy.tables.objects.graphs import GRAPH_SUFFIXES, read_graphs
from kentropy.tables.objects.molecules import read_molecules
from kentropy.tables.objects.request import Request
from kentropy.tables.parse import Column
from kentropy.tables.table import Table


def load_for_function(request: Request) -> Dataset:
    """A graph, a row of a .npy array, the cell of a single column, or a dictionary of several.

    A `Kernel` of the user's works on whole blocks, so it gets columns of numbers as an array.
    """
    own = load_function(request.kernel_name)
    takes_array = is_kernel(own) and not isinstance(own, Custom)
    if request.suffix in GRAPH_SUFFIXES:
        (table, objects), given, names = read_graphs(request), "NetworkX graphs", list[str]()
    else:
        if request.is_plain_lines:
            table, _ = request.lines("text")
        else:
            table, _ = read_molecules(request)
        if request.suffix in MOLECULE_SUFFIXES:
            table.smiles = table.smiles_column() or table.names[0]
        names = [table.smiles] if table.smiles and request.columns is None else table.chosen(request.columns)
        if table.matrix is not None and len(names) == len(table.names) > 1:
            objects, given = table.matrix, "rows of the array"
        else:
            columns = [table.texts(name) if request.is_plain_lines else _cells(table, name) for name in names]
            records = [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
            objects = as_cells(columns[0] if len(names) == 1 else records)
            given = f"{'cells' if len(names) == 1 else 'dictionaries'} of {abridged(names)}"
            if takes_array and all(isinstance(column[0], float) for column in columns):
                objects, given = np.column_stack(columns), f"rows of {abridged(names)}, as they are"
    kernel = users_kernel(own, objects, request.scale)
    return Dataset.of(objects, kernel, table, [f"{request.kernel_name} is called on {given}"], columns=names)


def _cells(table: Table, name: str) -> list[Any]:
    """Floats for a column of numbers, with NaN for a blank; other cells as they were read."""
    values = Column(table, name).numbers()
    return (table.column(name) if values is None else values).tolist()
