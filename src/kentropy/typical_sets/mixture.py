"""A Gaussian mixture, grown by splitting components. Rows set aside choose its size and smoothing."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from kentropy.arrays import Floats
from kentropy.threads import serial_blas, spans
from kentropy.typical_sets.columns import ColumnMap, prepare, robust_mean

_DOUBLINGS = 5
_ROUNDS = 8
_ADDED_VARIANCES = (1e-4, 1e-3, 1e-2, 0.03, 0.1, 0.3, 1.0)
# Components × rows × columns² in one round, past which the mixture stops growing.
_MOST_WORK = 5e9
# Whitened coordinates held at a time: few enough to stay in a core's cache.
_BLOCK_ENTRIES = 1 << 16


@dataclass(frozen=True)
class Gaussians:
    """Weighted components, each with its covariance plus `added_variance` along every axis."""

    weights: Floats
    means: Floats
    covariances: Floats
    added_variance: float

    @classmethod
    def of(cls, rows: Floats, shares: Floats, added_variance: float) -> Self:
        """From each component's share of each row. Small components lean on the pooled covariance."""
        # A component of one or two rows would only hide them.
        counts, dimension = shares.sum(axis=1), rows.shape[1]
        if (small := counts < min(3, counts.max())).any():
            shares, counts = shares[~small], counts[~small]
        means, scatters = shares @ rows / counts[:, None], np.empty((len(shares), dimension, dimension))
        for mean, share, scatter in zip(means, shares, scatters, strict=True):
            members = np.flatnonzero(share > 1e-6)
            centred = rows.take(members, axis=0) - mean
            np.matmul(centred.T * share[members], centred, out=scatter)
        prior_rows = 2 + dimension / 2
        scatters += prior_rows * scatters.sum(axis=0) / counts.sum()
        return cls(
            counts / counts.sum(), means, scatters / (counts + prior_rows)[:, None, None], added_variance
        )

    @cached_property
    def _whitenings(self) -> tuple[Floats, Floats]:
        """All components' affine whitenings in one matrix, and the log of each one's weighted height."""
        smoothed = self.covariances + self.added_variance * np.eye(self.means.shape[1])
        linear = np.linalg.inv(np.linalg.cholesky(smoothed))
        heights = np.log(linear.diagonal(axis1=1, axis2=2) / np.sqrt(2 * np.pi)).sum(axis=1)
        affine = np.concatenate([linear, -linear @ self.means[:, :, None]], axis=2)
        return np.sqrt(0.5) * affine.reshape(self.means.size, -1), (np.log(self.weights) + heights)[:, None]

    def explain(self, rows: Floats) -> tuple[Floats, Floats]:
        """Each row's log-density, and each component's share of each row."""
        (whitenings, heights), terms = self._whitenings, np.empty((len(self.weights), len(rows)))
        extended = np.column_stack([rows, np.ones(len(rows))])
        for span in spans(len(rows), max(256, _BLOCK_ENTRIES // len(whitenings))):
            whitened = (whitenings @ extended[span].T).reshape(*self.means.shape, -1)
            terms[:, span] = heights - np.einsum("kij,kij->kj", whitened, whitened)
        peaks = terms.max(axis=0)
        terms -= peaks
        # The floor keeps exp off its slow path for results that underflow.
        shares = np.exp(np.maximum(terms, -100.0, out=terms), out=terms)
        totals = shares.sum(axis=0)
        shares /= totals
        return peaks + np.log(totals), shares

    def refined(self, rows: Floats) -> Self:
        """After one round of expectation-maximisation."""
        return self.of(rows, self.explain(rows)[1], self.added_variance)

    def doubled(self, rows: Floats) -> Self:
        """With each component cut across its longest axis, and refitted."""
        shares, axes = self.explain(rows)[1], np.linalg.eigh(self.covariances)[1][:, :, -1]
        ahead = axes @ rows.T > (axes * self.means).sum(axis=1, keepdims=True)
        larger = self.of(rows, np.vstack([shares * ahead, shares * ~ahead]), self.added_variance)
        for _ in range(_ROUNDS):
            larger = larger.refined(rows)
        return larger


@dataclass(frozen=True)
class Mixture:
    """A density with full-covariance Gaussian components over mapped columns."""

    columns: ColumnMap
    gaussians: Gaussians

    @classmethod
    def fit(cls, X: ArrayLike, *, seed: int = 0) -> Self:
        """Double the components for as long as that raises the likelihood of a fifth of the rows."""
        columns, training, validation = prepare(X, np.random.default_rng(seed))

        def smoothed(gaussians: Gaussians) -> tuple[float, Gaussians]:
            options = (replace(gaussians, added_variance=added) for added in _ADDED_VARIANCES)
            scored = ((robust_mean(option.explain(validation)[0]), option) for option in options)
            return max(scored, key=lambda pair: pair[0])

        with serial_blas(scipy=False):
            quality, best = smoothed(Gaussians.of(training, np.ones((1, len(training))), 0.0))
            for _ in range(_DOUBLINGS):
                if 2 * len(best.weights) * training.size * training.shape[1] > _MOST_WORK:
                    break
                larger_quality, larger = smoothed(best.doubled(training))
                if larger_quality <= quality:
                    break
                quality, best = larger_quality, larger
            return cls(columns, best.refined(np.vstack([training, validation])))

    def score_samples(self, X: ArrayLike) -> Floats:
        """The natural log-density of each row."""
        return self.columns.log_densities(X, lambda mapped: self.gaussians.explain(mapped)[0])
