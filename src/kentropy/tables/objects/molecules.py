"""Molecules from SMILES files, SD files, a table's column or a matrix of fingerprints."""

import dataclasses
import re

import numpy as np

from kentropy.kernels.molecules import Tanimoto
from kentropy.kernels.sequences import abridged
from kentropy.runtime.errors import InputError
from kentropy.runtime.extras import require
from kentropy.tables.delimited import read_delimited
from kentropy.tables.embeddings import embedding_features
from kentropy.tables.objects.dataset import Dataset
from kentropy.tables.objects.request import Request, text_sample
from kentropy.tables.parse import Column
from kentropy.tables.table import Table

SMILES_SUFFIXES = (".smi", ".smiles", ".ism", ".can")
MOLECULE_SUFFIXES = (*SMILES_SUFFIXES, ".sdf")

_SMILES_AND_NAME = re.compile(r'"?([^\s,;"]*)"?\s*[,;]?\s*(.*)')


def load_molecules(request: Request) -> Dataset:
    table, lines = read_molecules(request)
    if table.matrix is not None:
        return Dataset.of(table.matrix, request.kernel(), table, ["fingerprints, as given"])
    names, kernel = table.chosen(request.columns), Tanimoto(request.scale, packed=True)
    name = _smiles_column(table, names, kernel)
    if name is None:
        matrix, encoding = embedding_features(table, request.columns)
        return Dataset.of(
            matrix, Tanimoto(request.scale), table, ["fingerprints, as given", *encoding.describe()]
        )
    header = table.header[table.names.index(name)]
    if request.options.header is None and request.columns is None and kernel.fingerprints([header])[1].all():
        return load_molecules(
            dataclasses.replace(request, options=dataclasses.replace(request.options, header=False))
        )

    smiles = [text.strip() for text in table.texts(name)]
    fingerprints, parsed = kernel.fingerprints(smiles)
    failures = [
        f"{f'line {lines[row]}' if lines else f'row {row}'} ({_shortened(smiles[row])})"
        for row in np.flatnonzero(~parsed)
    ]
    if 2 * len(failures) > len(table):
        raise InputError(f"most of {name!r} is not SMILES that RDKit can parse: {abridged(failures, 5)}")
    description = [f"molecules, by Morgan fingerprints (radius {kernel.radius}, {kernel.bits} bits): {name}"]
    if failures:
        description.append(f"left out {len(failures):,} that RDKit cannot parse: {abridged(failures, 100)}")
    return Dataset(fingerprints, kernel, table, description, np.flatnonzero(parsed))


def read_molecules(request: Request) -> tuple[Table, list[int] | None]:
    """The table, and its rows' line numbers where it has one molecule a line."""
    if request.suffix == ".sdf":
        return _read_sdf(request), None
    if request.suffix in SMILES_SUFFIXES or request.is_plain_lines:
        return _read_smiles(request)
    return request.table(), None


def _read_smiles(request: Request) -> tuple[Table, list[int] | None]:
    """Lines of a SMILES and an optional name, or a table whose header has SMILES in a later column."""
    table, numbers = request.lines("line")
    stripped = zip(numbers, map(str.strip, table.columns[0]), strict=True)
    lines = {number: line for number, line in stripped if not line.startswith("#")}
    first = min(lines, default=0)
    if request.options.header is None and (header := re.search(r"smiles\b", lines.get(first, ""), re.I)):
        if re.search(r"[\t,;]", lines[first][: header.start()]):
            return read_delimited((f"{line}\n" for line in lines.values()), request.options), None
        del lines[first]
    cells = [_SMILES_AND_NAME.findall(line)[0] for line in lines.values()]
    columns = {"smiles": [smiles for smiles, _ in cells], "name": [name for _, name in cells]}
    if not any(columns["name"]):
        del columns["name"]
    return request.table_of(columns), list(lines)


def _read_sdf(request: Request) -> Table:
    """Each record's SMILES, title and properties. A record that RDKit cannot parse has a blank SMILES."""
    chemistry = require("rdkit.Chem")
    records, text = [], request.text().rstrip()
    with require("rdkit.rdBase").BlockLogs():
        supplier = chemistry.SDMolSupplier()
        supplier.SetData(text + "\n\n")
        for molecule in supplier if text else []:
            record = {}
            if molecule is not None:
                record = {name: molecule.GetProp(name) for name in molecule.GetPropNames()}
                record = {
                    "smiles": chemistry.MolToSmiles(molecule),
                    "name": molecule.GetProp("_Name"),
                } | record
            records.append(record)
    names = dict.fromkeys(["smiles", *(name for record in records for name in record)])
    return request.table_of({name: [record.get(name, "") for record in records] for name in names})


def _smiles_column(table: Table, names: list[str], kernel: Tanimoto) -> str | None:
    """The column called so, or else the one that parses best. None if the columns hold bits."""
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
