"""The definitions, in plain NumPy. A block of *exponents* E stands for the similarities K = exp(-E)."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError

_BLOCK_ENTRIES = 2_000_000


def euclidean(first: Floats, second: Floats) -> Floats:
    """From differences, in a unit that keeps their squares in range."""
    largest = max(np.abs(first).max(), np.abs(second).max())
    unit = 2.0 ** (math.frexp(largest)[1] - 1)
    return unit * cdist(first / unit, second / unit)


def log_typicality(exponents: Floats, weights: Floats) -> Floats:
    """log Σ_j w_j K_ij for positive weights: in logs where τ is tiny, and from 1 − K where it is near 1."""
    logs = np.log(weights) - exponents
    peak = np.nan_to_num(logs.max(axis=1), neginf=0.0)
    result = peak + np.log(np.exp(logs - peak[:, None]).sum(axis=1))
    near = result > -0.5
    result[near] = np.log1p(np.expm1(-exponents[near]) @ weights)
    return result


def equal(count: int) -> Floats:
    return np.full(count, 1 / count)


class Data:
    """Equally weighted objects, given by their coordinates or by all their distances."""

    def __init__(
        self, values: Any, power: int = 1, *, is_matrix: bool = False, metric: Any = euclidean
    ) -> None:
        self.values = np.asarray(values, dtype=float).reshape(len(values), -1)
        self.power, self.is_matrix, self.metric = power, is_matrix, metric
        self._entropies: dict[float, float] = {}

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Indices) -> "Data":
        values = self.values[np.ix_(rows, rows)] if self.is_matrix else self.values[rows]
        return Data(values, self.power, is_matrix=self.is_matrix, metric=self.metric)

    def distances(self, rows: Indices) -> Floats:
        """From every object to each of `rows`."""
        if self.is_matrix:
            return self.values[:, rows]
        return self._all[:, rows] if len(self) <= 1000 else self.metric(self.values, self.values[rows])

    def exponents(self, distances: Floats, scale: float) -> Floats:
        return (distances / scale) ** self.power / self.power

    def work(self, rows: int) -> float:
        """Rough nanoseconds to score `rows` against every object."""
        return len(self) * rows * (25.0 + (0 if self.is_matrix else self.values.shape[1]))

    def blocks(self) -> list[Indices]:
        """The rows, in groups whose distances to all objects fit in memory."""
        return np.array_split(np.arange(len(self)), min(len(self), 1 + len(self) ** 2 // _BLOCK_ENTRIES))

    def entropy(self, scale: float) -> float:
        if scale not in self._entropies:
            blocks = (self.exponents(self.distances(rows).T, scale) for rows in self.blocks())
            logs = np.concatenate([log_typicality(block, equal(len(self))) for block in blocks])
            self._entropies[scale] = -float(logs.mean())
        return self._entropies[scale]

    @cached_property
    def first_copies(self) -> Indices:
        """For each object, the first that is the same."""
        _, firsts, groups = np.unique(self.values + 0.0, axis=0, return_index=True, return_inverse=True)
        return firsts[groups.ravel()]

    @cached_property
    def distinct(self) -> Indices:
        return np.unique(self.first_copies)

    @cached_property
    def _all(self) -> Floats:
        return self.metric(self.values, self.values)


class Choice:
    """Weights q on `rows`, scored against the data p, or against `targets` if those are other objects."""

    def __init__(
        self, data: Data, rows: Any, weights: Any, scale: float, targets: Data | None = None
    ) -> None:
        if len(rows) > len(data):
            raise InputError(f"a selection has {len(rows)} rows of {len(data)}")
        self.data, self.rows, self.scale = data, np.asarray(rows), scale
        self.weights = equal(len(rows)) if weights is None else np.asarray(weights, dtype=float)
        self._targets = data if targets is None else targets
        self.distances = data.distances(self.rows)
        self._within = data.exponents(self.distances[self.rows], scale)
        across = self.distances if targets is None else data.metric(targets.values, data.values[self.rows])
        self._across = data.exponents(across, scale)
        self._used = self.weights > 0
        self._log_q_at_atoms = log_typicality(self._within[:, self._used], self.weights[self._used])
        self._log_p_at_atoms = log_typicality(self._across.T, equal(len(across)))
        self._log_q = log_typicality(self._across[:, self._used], self.weights[self._used])

    def _mean(self, values: Floats) -> float:
        return float(self.weights[self._used] @ values[self._used])

    @property
    def entropy(self) -> float:
        return -self._mean(self._log_q_at_atoms)

    @property
    def redundancy(self) -> float:
        """The Shannon entropy of the weights, less H_K."""
        others = np.exp(-self._within) * (1 - np.eye(len(self.rows)))
        return self._mean(np.log1p(others @ self.weights / self.weights))

    @property
    def cross_entropy(self) -> float:
        """1 − E_p log τ_q − E_q[τ_p / τ_q]."""
        return -float(self._log_q.mean()) - self._mean(np.expm1(self._log_p_at_atoms - self._log_q_at_atoms))

    @property
    def divergence(self) -> float:
        return self.cross_entropy - self._targets.entropy(self.scale)

    def _over_typicality(self, exponents: Floats) -> Floats:
        """K / τ_q, with each row's least exponent taken out first, since it may be huge."""
        scaled = np.exp(exponents[:, self._used].min(axis=1, keepdims=True) - exponents)
        return scaled / (scaled[:, self._used] @ self.weights[self._used])[:, None]

    @property
    def kkt_residual(self) -> float:
        """How far the gradient of C_K is from level on the weighted atoms, and no lower on the others.

        A row that is unrelated to every atom costs the same whatever the weights, and is left out.
        """
        related = np.isfinite(self._log_q)
        pull = self._over_typicality(self._across[related]).sum(axis=0) / len(related)
        ratios = np.exp(self._log_p_at_atoms - self._log_q_at_atoms)
        shares = self._over_typicality(self._within[self._used])
        gradient = (self.weights * ratios)[self._used] @ shares - pull - ratios
        excess = gradient - self._mean(gradient)
        return float(np.where(self._used, np.abs(excess), -excess).max())
