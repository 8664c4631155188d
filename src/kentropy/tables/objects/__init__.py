"""The one way that the command and the pipeline open a user's file."""

from collections.abc import Callable
from pathlib import Path

from kentropy.kernels.registry import kind_of
from kentropy.kernels.summary import Summary
from kentropy.runtime.errors import InputError
from kentropy.tables.embeddings import embedding_features, is_printed_list
from kentropy.tables.encode import features
from kentropy.tables.objects.dataset import Dataset
from kentropy.tables.objects.functions import load_for_function
from kentropy.tables.objects.graphs import GRAPH_SUFFIXES, load_graphs
from kentropy.tables.objects.matrices import load_matrix
from kentropy.tables.objects.molecules import MOLECULE_SUFFIXES, load_molecules
from kentropy.tables.objects.request import Request, suffix_of
from kentropy.tables.objects.sparse import SPARSE_SUFFIXES, load_sparse
from kentropy.tables.objects.texts import load_texts
from kentropy.tables.table import Columns, Options, Table

_DEFAULT_KERNELS = dict.fromkeys(MOLECULE_SUFFIXES, "tanimoto") | dict.fromkeys(GRAPH_SUFFIXES, "wl")


def load(
    path: str | Path,
    kernel_name: str | None = None,
    columns: Columns = None,
    scale: float | None = None,
    options: Options | None = None,
    table_kernel: str = "laplace",
) -> Dataset:
    """Read the objects that the named kernel compares. Without a name, the file's suffix decides."""
    path = Path(path)
    otherwise = "laplace" if suffix_of(path) in SPARSE_SUFFIXES else table_kernel
    kernel_name = kernel_name or _DEFAULT_KERNELS.get(suffix_of(path), otherwise)
    request = Request(path, kernel_name, columns or None, scale, options or Options())
    kind = kind_of(kernel_name)
    if request.suffix in SPARSE_SUFFIXES:
        return load_sparse(request, kind)
    if request.suffix in _DEFAULT_KERNELS and kind not in (
        "function",
        kind_of(_DEFAULT_KERNELS[request.suffix]),
    ):
        fitting = _DEFAULT_KERNELS[request.suffix]
        raise InputError(f"a {request.suffix} file needs the kernel {fitting} or your own, not {kernel_name}")
    return _LOADERS[kind](request)


def _load_table(request: Request) -> Dataset:
    kernel = request.kernel()
    hints = ["for one text a line, use the kernel tfidf"] if request.suffix == ".txt" else []
    try:
        table = request.table()
        hints = _hints(table) if request.columns is None else []
        matrix, encoding = features(table, request.columns, mark_blanks=isinstance(kernel, Summary))
    except InputError as error:
        raise InputError("; ".join([str(error), *hints])) from None
    kernel = kernel.for_columns(encoding.columns) if isinstance(kernel, Summary) else kernel
    return Dataset.of(matrix, kernel, table, encoding.describe() + hints, encoding)


def _hints(table: Table) -> list[str]:
    """Columns of objects, which a table's kernel would pass over."""
    hints = []
    for name, cells in zip(table.names, table.columns, strict=True):
        if "smiles" in name.lower():
            hints.append(f"for the molecules in {name}, use the kernel tanimoto")
        elif name in ("edges", "links") and cells.dtype.kind == "O" and isinstance(cells[0], list):
            hints.append(f"for the graphs in {name}, use the kernel wl")
        elif is_printed_list(cells[0]):
            hints.append(f"for the embeddings in {name}, use the kernel cosine")
    return hints


def _load_embeddings(request: Request) -> Dataset:
    table = request.table()
    matrix, encoding = embedding_features(table, request.columns)
    return Dataset.of(matrix, request.kernel(), table, encoding.describe())


_LOADERS: dict[str, Callable[[Request], Dataset]] = {
    "table": _load_table,
    "embeddings": _load_embeddings,
    "texts": load_texts,
    "molecules": load_molecules,
    "graphs": load_graphs,
    "matrix": load_matrix,
    "function": load_for_function,
}
