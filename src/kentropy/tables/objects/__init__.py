"""The one way that the command and the pipeline open a user's file."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from kentropy.kernels.registry import kind_of
from kentropy.kernels.summary import Summary
from kentropy.runtime.errors import InputError
from kentropy.tables import uses
from kentropy.tables.deciding import decide
from kentropy.tables.embeddings import embedding_features
from kentropy.tables.encode import features
from kentropy.tables.misfits import objects_in
from kentropy.tables.molecule_files import MOLECULE_SUFFIXES
from kentropy.tables.objects.dataset import Dataset
from kentropy.tables.objects.functions import load_for_function
from kentropy.tables.objects.graphs import GRAPH_SUFFIXES, load_graphs
from kentropy.tables.objects.matrices import load_matrix, refuse_matrix
from kentropy.tables.objects.molecules import load_molecules
from kentropy.tables.objects.request import Request
from kentropy.tables.objects.sparse import SPARSE_SUFFIXES, load_sparse
from kentropy.tables.objects.texts import load_texts
from kentropy.tables.options import Options
from kentropy.tables.parse import Column
from kentropy.tables.read import suffix_of
from kentropy.tables.stacking import excerpt
from kentropy.tables.table import Columns, Table

_DEFAULT_KERNELS = dict.fromkeys(MOLECULE_SUFFIXES, "tanimoto") | dict.fromkeys(GRAPH_SUFFIXES, "wl")


def load(
    path: str | Path | Sequence[str | Path],
    kernel_name: str | None = None,
    columns: Columns = None,
    scale: float | None = None,
    options: Options | None = None,
    table_kernel: str = "laplace",
) -> Dataset:
    """Read the objects that the named kernel compares. Without a name, the file's suffix decides.

    Several files are read as one, under one encoding, and `table.parts` has the number of rows from each.
    """
    first, *others = map(Path, [path] if isinstance(path, str | Path) else path)
    name = kernel_for(first, kernel_name, table_kernel)
    request = Request(first, name, columns or None, scale, options or Options(), tuple(others))
    kind = kind_of(name)
    has_columns = kind in ("table", "embeddings") and request.suffix not in SPARSE_SUFFIXES
    if request.options.shapes_columns and not has_columns:
        raise InputError(
            f"--column-weights, --circular and --position need measured columns, and {name} has none"
        )
    if request.options.transpose and request.suffix in (*SPARSE_SUFFIXES, *_DEFAULT_KERNELS):
        raise InputError(f"--transpose needs a table, which a {request.suffix} file is not")
    if request.suffix in SPARSE_SUFFIXES:
        return load_sparse(request, kind)
    if request.suffix in _DEFAULT_KERNELS and kind not in (
        "function",
        kind_of(_DEFAULT_KERNELS[request.suffix]),
    ):
        fitting = _DEFAULT_KERNELS[request.suffix]
        raise InputError(f"a {request.suffix} file needs the kernel {fitting} or your own, not {name}")
    return _load_table(request, kernel_name is None) if kind == "table" else _LOADERS[kind](request)


def kernel_for(path: Path, kernel_name: str | None, table_kernel: str) -> str:
    otherwise = "laplace" if suffix_of(path) in SPARSE_SUFFIXES else table_kernel
    return kernel_name or _DEFAULT_KERNELS.get(suffix_of(path), otherwise)


def _load_table(request: Request, by_default: bool) -> Dataset:
    kernel = request.kernel()
    try:
        table = _table(request)
    except InputError as error:
        hint = "; for one text a line, use the kernel tfidf" * (request.suffix == ".txt")
        raise InputError(f"{error}{hint}") from None
    if by_default and request.columns is None:
        refuse_matrix(table)
    matrix, encoding = features(table, request.columns, mark_blanks=isinstance(kernel, Summary))
    kernel = encoding.fitted(kernel) if isinstance(kernel, Summary) else kernel
    return Dataset.of(matrix, kernel, table, encoding.describe(), encoding)


def _table(request: Request) -> Table:
    """Files may each number their rows from 1, so the first alone says which columns are IDs."""
    table = request.table()
    if table.parts and table.matrix is None and request.columns is None:
        first = excerpt(table, np.arange(table.parts[0]))
        table.options = replace(table.options, ignore=(*table.options.ignore, *id_columns(first)))
    return table


def id_columns(table: Table, numeric: bool = False) -> list[str]:
    """Those that name its rows, unless no other is left. With `numeric`, only a first that counts them."""
    table = replace(table, options=replace(table.options, keep_extremes=True))
    columns = [Column(table, name) for name in table.chosen(None)]
    trials = [column for column in columns[:1] if column.numbers() is not None] if numeric else columns
    ids = [column for column in trials if decide(column, named=False)[0].kind == uses.ID]
    names = [column.name for column in ids if objects_in(column) is None]
    return names if len(names) < len(columns) else []


def _load_embeddings(request: Request) -> Dataset:
    table = _table(request)
    matrix, encoding = embedding_features(table, request.columns)
    return Dataset.of(
        matrix, request.kernel(), table, encoding.describe(), columns=[use.name for use in encoding.measured]
    )


_LOADERS: dict[str, Callable[[Request], Dataset]] = {
    "embeddings": _load_embeddings,
    "texts": load_texts,
    "molecules": load_molecules,
    "graphs": load_graphs,
    "matrix": load_matrix,
    "function": load_for_function,
}
