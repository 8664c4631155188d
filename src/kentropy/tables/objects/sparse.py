"""Sparse rows, as SciPy saves them."""

import gzip
import io
import zlib
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from kentropy.runtime.errors import InputError
from kentropy.runtime.stamps import Watch
from kentropy.tables.objects.dataset import Dataset
from kentropy.tables.objects.request import Request
from kentropy.tables.stacking import stacked
from kentropy.tables.table import Table

SPARSE_SUFFIXES = (".npz", ".mtx")
# A few bytes can declare any number of empty rows.
_MOST_ROWS = 100_000_000
# How SciPy and zipfile report a file that they cannot read.
_DAMAGE = ValueError, KeyError, EOFError, OverflowError, OSError, NotImplementedError, BadZipFile, zlib.error


def load_sparse(request: Request, kind: str) -> Dataset:
    if kind not in ("table", "embeddings", "molecules") or request.columns is not None:
        raise InputError(
            f"{request.path} holds sparse rows; only laplace, gaussian, cosine and tanimoto take them, whole"
        )
    from scipy.sparse import vstack

    tables, matrices = zip(*map(_read_sparse, request.each()), strict=True)
    table, matrix = tables[0], matrices[0]
    if request.others:
        if len({part.shape[1] for part in matrices}) > 1:
            raise InputError("the files' sparse rows differ in their number of columns")
        table, matrix = stacked(tables, [request.path, *request.others], None), vstack(matrices, "csr")
    description = f"sparse rows, as given: {matrix.shape[1]:,} columns, {matrix.nnz:,} entries"
    return Dataset.of(matrix, request.kernel(), table, [description])


def _read_matrix_market(path: Path) -> Any:
    from scipy.io import mmread

    content = gzip.decompress(path.read_bytes()) if path.suffix.lower() == ".gz" else path.read_bytes()
    # SciPy's parser crashes the process at a NUL, and on a last line that trails off without a line end.
    if b"\0" in content:
        raise InputError("it holds a NUL byte, so it is damaged or not plain text")
    return mmread(io.BytesIO(content + b"\n"))


def _read_sparse(request: Request) -> tuple[Table, Any]:
    """A matrix from `scipy.sparse.save_npz` or in Matrix Market form, and a table of its rows' sizes."""
    from scipy.sparse import csr_array, load_npz

    path, watch = request.path, Watch([request.path])
    try:
        matrix = load_npz(path) if request.suffix == ".npz" else _read_matrix_market(path)
        if matrix.shape[0] > _MOST_ROWS:
            raise InputError(f"its {matrix.shape[0]:,} rows exceed the limit of {_MOST_ROWS:,}")
        matrix = csr_array(matrix)
        matrix.check_format(full_check=True)
    except _DAMAGE as error:
        hint = "" if request.suffix == ".mtx" else ". Save a dense one with numpy.save, as .npy"
        raise InputError(f"cannot read {path} as a sparse matrix: {error}{hint}") from None
    watch.check()
    return request.table_of({"entries": np.diff(matrix.indptr).tolist()}), matrix
