"""Reads a second file on the terms of the first, so that their objects can be compared."""

from dataclasses import replace
from pathlib import Path

from kentropy.kernels.molecules import Tanimoto
from kentropy.kernels.texts import Tfidf
from kentropy.runtime.errors import InputError
from kentropy.tables.molecule_files import MOLECULE_SUFFIXES
from kentropy.tables.objects import load
from kentropy.tables.objects.dataset import Dataset
from kentropy.tables.objects.graphs import GRAPH_SUFFIXES
from kentropy.tables.objects.sparse import SPARSE_SUFFIXES
from kentropy.tables.objects.texts import texts_of
from kentropy.tables.options import Options
from kentropy.tables.read import read_table, suffix_of

# Files whose objects are not found by a column's name.
_WITHOUT_NAMES = (".npy", ".txt", ".text", *MOLECULE_SUFFIXES, *GRAPH_SUFFIXES, *SPARSE_SUFFIXES)


def load_like(data: Dataset, source: Path, kernel_name: str | None, path: Path) -> Dataset:
    """The objects in `path`, for `data`, which was loaded from `source` with that kernel."""
    options = _options(data.table.options, suffix_of(path) == suffix_of(source))
    if data.encoding is not None:
        table = read_table(path, options)
        if not any(table.header) and len(table.names) != len(data.table.names):
            raise InputError(
                f"it has {len(table.names)} unnamed columns, and the data has {len(data.table.names)}"
            )
        return Dataset.of(data.encoding.transform(table), data.kernel, table, [])
    columns = None if suffix_of(path) in _WITHOUT_NAMES else data.columns
    if isinstance(data.kernel, Tanimoto):
        kernel_name = kernel_name or "tanimoto"
        # Structures are recognised under any heading.
        if columns and data.table.smiles and not read_table(path, options).has(data.table.smiles):
            columns = None
    default = "wl" if suffix_of(source) in GRAPH_SUFFIXES else "laplace"
    others = load(path, kernel_name or default, columns, data.kernel.scale, options)
    if isinstance(data.kernel, Tfidf):
        return replace(others, objects=texts_of(others.table, others.columns))
    return others


def _options(given: Options, same_format: bool) -> Options:
    """How cells are spelt carries over, and so does the layout within one format. Columns' roles do not."""
    if same_format:
        return replace(given, sheet=None, ignore=(), position=None, circular={}, column_weights={})
    return Options(
        decimal=given.decimal, dates=given.dates, missing=given.missing, keep_extremes=given.keep_extremes
    )
