"""Turns any piece into objects, on terms that were learnt once from a survey."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from kentropy.kernels.base import Kernel
from kentropy.kernels.cosine import Cosine
from kentropy.kernels.molecules import Tanimoto
from kentropy.kernels.summary import Summary
from kentropy.runtime.arrays import Indices
from kentropy.shards.source import Source
from kentropy.tables.census import Census
from kentropy.tables.embeddings import embedding_features
from kentropy.tables.encode import Encoding, features, refitted
from kentropy.tables.objects.molecules import describe_molecules, smiles_column
from kentropy.tables.table import Table


@dataclass(frozen=True)
class Encoder:
    """The objects are a .npy file's `matrix` as it is, the fingerprints of `smiles`, or else encoded rows."""

    kernel: Kernel
    encoding: Encoding | None = None
    matrix: bool = False
    smiles: str | None = None

    def __call__(self, table: Table) -> tuple[Any, Indices]:
        """The objects, and the rows that have one: all but the molecules that cannot be parsed."""
        if isinstance(self.kernel, Tanimoto) and self.smiles:
            words, parsed = self.kernel.fingerprints([text.strip() for text in table.texts(self.smiles)])
            return words, np.flatnonzero(parsed)
        assert self.encoding is not None
        is_ready = self.matrix and table.matrix is not None
        return table.matrix if is_ready else self.encoding.transform(table), np.arange(len(table))

    def describe(self) -> list[str]:
        if isinstance(self.kernel, Tanimoto) and self.smiles:
            return [describe_molecules(self.kernel, self.smiles), "any that RDKit cannot parse are left out"]
        return [] if self.encoding is None else self.encoding.describe()


def learn_encoder(source: Source, sample: Table, rows: int, census: Mapping[str, Census]) -> Encoder:
    kernel, columns = source.kernel, source.columns
    is_bits = sample.matrix is not None
    if isinstance(kernel, Tanimoto) and not is_bits and (smiles := smiles_column(sample, columns, kernel)):
        packed = copy(kernel)
        packed.packed = True
        return Encoder(packed, smiles=smiles)
    if isinstance(kernel, Cosine | Tanimoto):
        objects, encoding = embedding_features(sample, columns)
    else:
        objects, encoding = features(sample, columns, mark_blanks=isinstance(kernel, Summary))
    if objects is not sample.matrix:
        encoding = refitted(encoding, sample, rows, census)
    is_unlearnt = isinstance(kernel, Summary) and not kernel.has_learnt and kernel.columns is None
    fitted = encoding.fitted(kernel) if isinstance(kernel, Summary) and is_unlearnt else kernel
    return Encoder(fitted, encoding, matrix=objects is sample.matrix)
