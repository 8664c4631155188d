"""The eigenvalues and eigenvectors of a DPP's L, at any scale and with any spread of quality scores.

The rank is decided with the diagonal scaled to one, so an item of low quality is not taken for noise.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from kentropy.runtime.arrays import Floats
from kentropy.runtime.errors import InputError

EPSILON = float(np.finfo(np.float64).eps)
# Below this ratio of eigenvalues, the fast decompositions lose more than half of their digits.
_WELL_CONDITIONED = 1e-7
# A diagonal whose entries are within this ratio hides nothing that scaling it to one would reveal.
_FLAT_DIAGONAL = 1e-3


@dataclass(frozen=True)
class Spectrum:
    """L = exp(log_scale) · factor · factorᵀ = vectorsᵀ · diag(exp(log_values)) · vectors, zeros left out."""

    factor: Floats
    log_scale: float
    vectors: Floats
    log_values: Floats


def of_matrix(matrix: Floats, precision: float) -> Spectrum:
    """Decompose a symmetric matrix whose entries are right to the relative `precision`."""
    largest = float(np.abs(matrix).max()) or 1.0
    matrix = matrix / largest
    diagonal = matrix.diagonal()
    values, vectors = np.linalg.eigh(matrix)
    _check_semidefinite("L", values, precision, largest)
    flat = diagonal.min() > _FLAT_DIAGONAL * diagonal.max()
    if flat or values[0] > _WELL_CONDITIONED * values[-1]:
        values, vectors = _above_noise(values, vectors, precision)
        log_values = np.log(values) + math.log(largest)
        return Spectrum(vectors * np.sqrt(values), math.log(largest), vectors.T.copy(), log_values)
    lengths = np.sqrt(np.maximum(diagonal, 0.0))
    divisors = np.where(lengths > 0, lengths, 1.0)
    values, vectors = np.linalg.eigh(matrix / divisors[:, None] / divisors)
    _check_semidefinite("L, with its diagonal scaled to 1,", values, precision, 1.0)
    values, vectors = _above_noise(values, vectors, precision)
    return of_features(lengths[:, None] * vectors * np.sqrt(values), math.log(largest))


def of_features(features: Floats, log_scale: float = 0.0) -> Spectrum:
    """Decompose exp(log_scale) · features · featuresᵀ in O(M·d·min(M, d))."""
    largest = float(np.abs(features).max(initial=0.0))
    if largest == 0:
        return Spectrum(features, log_scale, np.empty((0, len(features))), np.empty(0))
    features = features / largest
    log_scale += 2 * math.log(largest)
    if features.shape[1] > len(features):
        features = np.transpose(np.linalg.qr(features.T, mode="r"))
    values, directions = np.linalg.eigh(features.T @ features)
    if values[0] > _WELL_CONDITIONED * values[-1]:
        lengths = np.sqrt(values)
        vectors = (directions / lengths).T @ features.T
    else:
        lengths, vectors = _jacobi(features)
    return Spectrum(features, log_scale, vectors, 2 * np.log(lengths) + log_scale)


def _check_semidefinite(name: str, values: Floats, precision: float, unit: float) -> None:
    if values[0] < -max(1e-10, 32 * precision) * max(values[-1], 0.0):
        raise InputError(
            f"{name} is not positive semidefinite: its smallest eigenvalue is {values[0] * unit:.6g} "
            f"and its largest {values[-1] * unit:.6g}"
        )


def _above_noise(values: Floats, vectors: Floats, precision: float) -> tuple[Floats, Floats]:
    # A negative eigenvalue is itself a measurement of the noise.
    noise = max((4 * math.sqrt(len(values)) * EPSILON + precision) * values[-1], -2 * values[0])
    first = int(np.searchsorted(values, noise, side="right"))
    return values[first:], vectors[:, first:]


def _jacobi(features: Floats) -> tuple[Floats, Floats]:
    """Singular values and left vectors that keep their relative accuracy however the rows are scaled."""
    peaks = np.abs(features).max(axis=1, keepdims=True)
    balanced = np.linalg.svd(features / np.where(peaks > 0, peaks, 1.0), compute_uv=False)
    rank = int(np.sum(balanced > 8 * math.sqrt(len(features)) * EPSILON * balanced[0]))
    # The options ask for full pivoting, the left vectors only, and no perturbation of tiny entries.
    lengths, left, _, work, _, failure = lapack.dgejsv(features, joba=2, jobu=0, jobv=3, jobr=0, jobp=0)
    if failure:
        raise np.linalg.LinAlgError(
            f"the singular values of the features did not converge (LAPACK code {failure})"
        )
    rank = min(rank, int(np.count_nonzero(lengths)))
    return lengths[:rank] * (work[0] / work[1]), left[:, :rank].T.copy()
