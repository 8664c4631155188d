"""Molecules from SMILES files, SD files, a table's column or a matrix of fingerprints."""

import dataclasses

import numpy as np

from kentropy.kernels.molecules import Tanimoto
from kentropy.kernels.sequences import abridged
from kentropy.runtime.errors import InputError
from kentropy.tables.embeddings import embedding_features
from kentropy.tables.molecule_files import MOLECULE_SUFFIXES, SMILES_SUFFIXES, read_sdf, read_smiles
from kentropy.tables.objects.dataset import Dataset
from kentropy.tables.objects.request import Request, text_sample
from kentropy.tables.parse import Column
from kentropy.tables.table import Columns, Table


def load_molecules(request: Request) -> Dataset:
    table, lines = read_molecules(request)
    if table.matrix is not None:
        return Dataset.of(table.matrix, request.kernel(), table, ["fingerprints, as given"])
    kernel = Tanimoto(request.scale, packed=True)
    name = smiles_column(table, request.columns, kernel)
    if name is None:
        matrix, encoding = embedding_features(table, request.columns)
        return Dataset.of(
            matrix,
            Tanimoto(request.scale),
            table,
            ["fingerprints, as given", *encoding.describe()],
            columns=[use.name for use in encoding.measured],
        )
    if is_headless(table, request.columns, kernel):
        return load_molecules(
            dataclasses.replace(request, options=dataclasses.replace(request.options, header=False))
        )

    table.smiles = name
    smiles = [text.strip() for text in table.texts(name)]
    fingerprints, parsed = kernel.fingerprints(smiles)
    failures = [
        f"{f'line {lines[row]}' if lines else f'row {row}'} ({_shortened(smiles[row])})"
        for row in np.flatnonzero(~parsed)
    ]
    if 2 * len(failures) > len(table):
        raise InputError(f"most of {name!r} is not SMILES that RDKit can parse: {abridged(failures, 5)}")
    description = [describe_molecules(kernel, name)]
    if failures:
        description.append(f"left out {len(failures):,} that RDKit cannot parse: {abridged(failures, 100)}")
    return Dataset(fingerprints, kernel, table, description, np.flatnonzero(parsed), columns=[name])


def read_molecules(request: Request) -> tuple[Table, list[int] | None]:
    """The table, and its rows' line numbers where it has one molecule a line."""
    if request.others:
        needed = "*smiles*" if request.suffix in MOLECULE_SUFFIXES else None
        return request.gathered(lambda one: read_molecules(one)[0], needed), None
    if request.suffix == ".sdf":
        return request.filled(read_sdf(request.text(), request.options)), None
    if request.suffix in SMILES_SUFFIXES or request.is_plain_lines:
        table, lines = read_smiles(request.text(), request.options)
        return request.filled(table), lines
    return request.table(), None


def describe_molecules(kernel: Tanimoto, column: str) -> str:
    return f"molecules, by Morgan fingerprints (radius {kernel.radius}, {kernel.bits} bits): {column}"


def is_headless(table: Table, columns: Columns, kernel: Tanimoto) -> bool:
    """Whether what was taken for a header is a molecule."""
    if table.options.header is not None or columns is not None or table.matrix is not None:
        return False
    name = smiles_column(table, columns, kernel)
    return name is not None and bool(kernel.fingerprints([table.header[table.names.index(name)]])[1].all())


def smiles_column(table: Table, columns: Columns, kernel: Tanimoto) -> str | None:
    """The column called so, or else the one that parses best. None if the columns hold bits."""
    names = table.chosen(columns)
    called = [name for name in names if "smiles" in name.lower()]
    if called:
        return called[0]
    texts = [name for name in names if Column(table, name).numbers() is None and text_sample(table, name)]
    parsed = {name: kernel.fingerprints(text_sample(table, name))[1].mean() for name in texts}
    if len(names) - len(texts) >= 8 and max(parsed.values(), default=0) < 0.5:
        return None
    return max(texts, key=parsed.__getitem__, default=None)


def _shortened(smiles: str) -> str:
    return f"{smiles[:17]}..." if len(smiles) > 20 else smiles or "blank"
