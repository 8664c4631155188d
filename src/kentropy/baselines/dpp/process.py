"""Determinantal point processes: P(Y) = det L_Y / det(I + L), and the k-DPP, which fixes |Y| = k."""

import math
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy.special import expit

from kentropy.baselines.dpp import sampling, spectrum
from kentropy.baselines.dpp.spectrum import EPSILON, Spectrum
from kentropy.baselines.limits import check_table
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError
from kentropy.runtime.seeds import seeded
from kentropy.runtime.threads import serial_blas
from kentropy.runtime.validation import check_numbers, check_per_row, check_rows, refuse_where

# An item this close to the span of others, relative to its length, lies in it.
_DEPENDENT = 1e-12
# Gains this close, relatively, are tied.
_TIED = 1e-10


class DPP:
    """A determinantal point process, which draws the subset Y with probability det L_Y / det(I + L).

    Eigenvalues are kept as logarithms, so samples of a fixed size are the same for L and 1e±100 L. The rank
    is decided with the diagonal scaled to 1, so items of very low quality still count; where that matters,
    decomposing L is about ten times slower. A matrix resolves eigenvalues down to about 1e-14 of the largest
    and features to about 1e-28, so use `from_features` if you can. A size above the rank raises `InputError`.

    Args:
        L: a symmetric positive semidefinite matrix over M items. It is decomposed once, in O(M³), and a
            sample of k items then takes O(Mk + k³ log k).
        quality: one non-negative number an item, which replaces L_ij with quality_i · L_ij · quality_j.
    """

    def __init__(self, L: Any, *, quality: Any = None) -> None:
        if getattr(L, "ndim", 0) == 2:
            check_table("decomposing L", L.shape[0], L.shape[1], "use DPP.from_features")
        matrix = _matrix(L, "L")
        if matrix.shape[0] != matrix.shape[1]:
            raise InputError(f"L must be square, not {matrix.shape}; for features use DPP.from_features")
        single = np.asarray(L).dtype == np.float32
        precision = float(np.finfo(np.float32).eps) if single else EPSILON
        _check_symmetric(matrix, precision)
        found = spectrum.of_matrix(matrix, precision)
        self._start(found if quality is None else _weighted(found.factor, found.log_scale, quality))

    @classmethod
    def from_features(cls, B: Any, *, quality: Any = None) -> Self:
        """The DPP with L = B·Bᵀ, B being `(M, d)`, in O(Md²) and without forming L."""
        features = _matrix(B, "B")
        found = spectrum.of_features(features) if quality is None else _weighted(features, 0.0, quality)
        return cls.__new__(cls)._start(found)

    def _start(self, found: Spectrum, kept: Indices | None = None) -> Self:
        self._spectrum = found
        self._kept = np.empty(0, dtype=np.intp) if kept is None else kept
        self._table = sampling.log_polynomials(found.log_values, 0)
        return self

    def __len__(self) -> int:
        return len(self._spectrum.factor)

    def __repr__(self) -> str:
        return f"DPP(items={len(self)}, rank={self.rank}, kept={len(self._kept)})"

    @property
    def rank(self) -> int:
        """The numerical rank of L, which is the size of the largest possible sample."""
        return len(self._spectrum.log_values) + len(self._kept)

    @property
    def expected_size(self) -> float:
        """E|Y| = tr L(I + L)⁻¹."""
        return float(expit(self._spectrum.log_values).sum()) + len(self._kept)

    def given(self, keep: Any) -> Self:
        """This process conditioned on `keep`. Its samples include those items, and k counts them."""
        new = np.setdiff1d(self._items(keep, "keep"), self._kept)
        if len(new) == 0:
            return self
        if self._log_determinant(new) == -math.inf:
            raise InputError(
                f"the items {new.tolist()} in keep have probability 0 together: their block of L is singular "
                f"(L has rank {self.rank})"
            )
        factor = self._spectrum.factor
        complement = np.linalg.qr(factor[new].T, mode="complete")[0][:, len(new) :]
        residuals = factor @ complement
        residuals[_lengths(residuals) <= _DEPENDENT * _lengths(factor)] = 0.0
        found = spectrum.of_features(residuals, self._spectrum.log_scale)
        return type(self).__new__(type(self))._start(found, np.union1d(self._kept, new))

    @serial_blas()
    def sample(self, k: int | None = None, seed: int | np.random.Generator | None = 0) -> Indices:
        """The sorted items of one exact sample, of size `k` if given. Pass a Generator to draw a series."""
        rng = seeded(seed)
        log_values = self._spectrum.log_values
        if k is None:
            chosen = np.flatnonzero(rng.random(len(log_values)) < expit(log_values))
        else:
            free = self._free(k)
            chosen = sampling.choose_eigenvectors(self._polynomials(free), free, rng)
        items = sampling.sample_projection(self._spectrum.vectors[chosen], rng)
        return np.sort(np.concatenate([self._kept, items]))

    def greedy(self, k: int | None = None) -> Indices:
        """Items in the order that each most increases det L_Y: `k` of them, or until none increases it.

        This approximates the most probable subset. Ties go to the lower index.
        """
        factor = self._spectrum.factor
        free = len(self._spectrum.log_values) if k is None else self._free(k)
        basis = np.empty((free, factor.shape[1]))
        gains = np.einsum("ij,ij->i", factor, factor)
        last_exact = gains.copy()
        chosen = self._kept.tolist()
        for step in range(free):
            # Subtraction has cancelled most of these gains' digits, so take them afresh.
            stale = np.flatnonzero(gains < 1e-5 * last_exact)
            residuals = factor[stale] - (factor[stale] @ basis[:step].T) @ basis[:step]
            gains[stale] = last_exact[stale] = np.einsum("ij,ij->i", residuals, residuals)
            gains[chosen] = last_exact[chosen] = -np.inf
            item = int(np.argmax(gains >= gains.max() * (1 - _TIED)))
            if k is None and math.log(gains[item]) + self._spectrum.log_scale <= _TIED:
                break
            direction = factor[item]
            for _ in range(2):
                direction = direction - (basis[:step] @ direction) @ basis[:step]
            basis[step] = direction / np.linalg.norm(direction)
            gains -= (factor @ basis[step]) ** 2
            chosen.append(item)
        return np.array(chosen, dtype=np.intp)

    def marginals(self, k: int | None = None) -> Floats:
        """Pr(i ∈ Y) for every item, under the k-DPP if `k` is given."""
        found = self._spectrum
        if k is None:
            shares = expit(found.log_values)
        else:
            shares = sampling.eigenvector_marginals(found.log_values, self._free(k))
        probabilities = np.einsum("i,ij,ij->j", shares, found.vectors, found.vectors)
        probabilities[self._kept] = 1.0
        return np.minimum(probabilities, 1.0)

    def marginal_kernel(self, items: Any = None) -> Floats:
        """P = L(I + L)⁻¹, or its block on `items`. Pr(A ⊆ Y) = det P_A."""
        rows = np.arange(len(self)) if items is None else self._items(items, "items")
        check_table("the marginal kernel", len(rows), len(rows), "name fewer items")
        vectors = self._spectrum.vectors[:, rows]
        return (vectors.T * expit(self._spectrum.log_values)) @ vectors + np.diag(np.isin(rows, self._kept))

    def size_probabilities(self) -> Floats:
        """Pr(|Y| = k) for k from 0 to the rank."""
        probabilities = np.eye(1, len(self._kept) + 1, len(self._kept))[0]
        for log_value in self._spectrum.log_values:
            probabilities = np.convolve(probabilities, expit([-log_value, log_value]))
        return probabilities

    def log_probability(self, subset: Any, k: int | None = None) -> float:
        """log P(Y = subset), under the k-DPP if `k` is given; -inf for an impossible subset."""
        items = self._items(subset, "subset")
        if k is None:
            normaliser = np.logaddexp(0.0, self._spectrum.log_values).sum()
        else:
            free = self._free(k)
            normaliser = self._polynomials(free)[free, -1]
        if k not in (None, len(items)) or not np.isin(self._kept, items).all():
            return -math.inf
        return self._log_determinant(np.setdiff1d(items, self._kept)) - float(normaliser)

    def _log_determinant(self, items: Indices) -> float:
        if len(items) > len(self._spectrum.log_values):
            return -math.inf
        rows = self._spectrum.factor[items]
        heights = np.abs(np.diagonal(np.linalg.qr(rows.T, mode="r")))
        if np.any(heights <= _DEPENDENT * _lengths(rows)):
            return -math.inf
        return float(2 * np.log(heights).sum() + len(items) * self._spectrum.log_scale)

    def _polynomials(self, degree: int) -> Floats:
        table = self._table
        if len(table) <= degree:
            table = self._table = sampling.log_polynomials(self._spectrum.log_values, degree)
        return table

    def _free(self, k: int) -> int:
        """How many items a sample of size `k` has besides the kept ones."""
        if isinstance(k, bool) or not isinstance(k, Integral) or k < 0:
            raise InputError(f"k must be a whole number, 0 or more, not {k!r}")
        if k < len(self._kept):
            raise InputError(f"k = {k} is less than the {len(self._kept)} kept items")
        if k > self.rank:
            raise InputError(
                f"k = {k} is above the numerical rank of L, {self.rank} (of {len(self)} items): "
                "every subset of that size has determinant 0"
            )
        return int(k) - len(self._kept)

    def _items(self, given: Any, name: str) -> Indices:
        items = check_rows(given, len(self), name)
        values, counts = np.unique(items, return_counts=True)
        if np.any(counts > 1):
            raise InputError(f"{name} has item {values[counts.argmax()]} more than once")
        return items


def _lengths(rows: Floats) -> Floats:
    return np.abs(rows).max(axis=1, initial=0.0)


def _matrix(given: Any, name: str) -> Floats:
    array = check_numbers(given, name)
    if array.ndim != 2 or array.size == 0:
        raise InputError(f"{name} must be a 2-D array that is not empty, but has shape {array.shape}")
    return array


def _check_symmetric(matrix: Floats, precision: float) -> None:
    differences = matrix - matrix.T
    row, column = np.unravel_index(differences.argmax(), matrix.shape)
    if differences[row, column] > max(1e-10, 32 * precision) * np.abs(matrix.diagonal()).max():
        raise InputError(
            f"L is not symmetric: L[{row}, {column}] is {matrix[row, column]:.12g} "
            f"and L[{column}, {row}] is {matrix[column, row]:.12g}"
        )


def _weighted(features: Floats, log_scale: float, quality: Any) -> Spectrum:
    scores = check_per_row(quality, len(features), "quality")
    refuse_where(scores < 0, scores, "quality", "quality scores cannot be negative")
    largest = float(scores.max()) or 1.0
    return spectrum.of_features(features * (scores / largest)[:, None], log_scale + 2 * math.log(largest))
