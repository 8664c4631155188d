"""The kernels on rows of numbers, from their textbook definitions."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import gammainc

from kentropy.audit.scores import Data
from kentropy.audit.summary_kernel import interpolated, summary_distances
from kentropy.runtime.arrays import Floats, Indices

# As a function of z, a Matérn K is a mixture of gamma distributions' tails, with these shapes and weights.
_MIXTURES = {"0.5": {1: 1.0}, "1.5": {2: 1.0}, "2.5": {2: 1 / 3, 3: 2 / 3}}


def data_under(kernel: str, vectors: Floats) -> Data | None:
    """None for any other kernel."""
    name, _, option = kernel.partition(":")
    if name == "manhattan":
        return Data(vectors, metric=partial(cdist, metric="cityblock"))
    if name == "mahalanobis":
        return Data(_whitened(vectors))
    return _MaternData(vectors, option or "1.5") if name == "matern" else None


def data_under_learnt(kernel: str, vectors: Floats, learnt: Mapping[str, Any]) -> Data:
    """Some rows of a data set, with what the kernel learnt from all of it."""
    name = kernel.partition(":")[0]
    if name == "summary":
        columns = zip(vectors.T, learnt["knots"], learnt["ranks"], strict=True)
        ranks = np.column_stack([interpolated(*column) for column in columns])
        values = (vectors - learnt["centre"]) * learnt["stretch"]
        return Data(np.hstack([values, ranks]), metric=summary_distances)
    if name == "mahalanobis":
        return Data(np.einsum("ij,jk->ik", vectors - learnt["centre"], learnt["whitening"]))
    if name == "cosine":
        return Data(directions(vectors))
    if name == "tanimoto":
        is_packed = kernel.endswith(":packed")
        return Data(np.unpackbits(vectors.view(np.uint8), axis=1) if is_packed else vectors, metric=_tanimoto)
    return data_under(kernel, vectors) or Data(vectors, {"laplace": 1, "gaussian": 2}[name])


def _tanimoto(first: Floats, second: Floats) -> Floats:
    return np.sqrt(cdist(first != 0, second != 0, "jaccard"))


def directions(vectors: Floats) -> Floats:
    """Rows of length 1. A row of zeros is at right angles to all others."""
    padded = np.column_stack([vectors, ~vectors.any(axis=1)]).astype(float)
    return padded / np.linalg.norm(padded, axis=1, keepdims=True)


def _whitened(vectors: Floats) -> Floats:
    varying = vectors[:, np.ptp(vectors, axis=0) > 0].astype(float)
    if not varying.size:
        return np.zeros(len(vectors))
    left, values, _ = np.linalg.svd((varying - varying.mean(axis=0)) / varying.std(axis=0), False)
    _, firsts, copies = np.unique(varying + 0.0, axis=0, return_index=True, return_inverse=True)
    return left[firsts[copies.ravel()]][:, values > 1e-6 * values[0]] * np.sqrt(len(vectors))


class _MaternData(Data):
    def __init__(self, values: Floats, nu: str) -> None:
        super().__init__(values)
        self._nu, self._mixture = nu, _MIXTURES[nu]

    def take(self, rows: Indices) -> Data:
        return _MaternData(self.values[rows], self._nu)

    def exponents(self, distances: Floats, scale: float) -> Floats:
        z = np.sqrt(2 * float(self._nu)) * distances / scale
        far = z - np.log(1 + (self._nu != "0.5") * z + (self._nu == "2.5") * z**2 / 3)
        near = sum(weight * gammainc(shape, np.minimum(z, 1)) for shape, weight in self._mixture.items())
        return np.where(z < 1, -np.log1p(-near), far)
