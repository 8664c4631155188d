"""A small invertible flow with an exact Jacobian."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from kentropy.runtime.arrays import Floats
from kentropy.runtime.threads import serial_blas
from kentropy.typical_sets.columns import ColumnMap, as_rows, prepare, robust_mean
from kentropy.typical_sets.coupling import Layers, adam_step, find_gradients

_LAYER_PAIRS = 3
_HIDDEN_WIDTH = 32
_BATCH_ROWS = 128
# The learning rate, which is lowered with fewer rows or more columns than these, since they overfit sooner.
_LEARNING_RATE, _MANY_ROWS, _FEW_COLUMNS = 2e-2, 1000, 10
_STEPS_BETWEEN_CHECKS = 25
_PATIENCE = 6


@dataclass(frozen=True)
class Flow:
    """A column map, a whitening and affine couplings, which carry the data to a standard Gaussian."""

    columns: ColumnMap
    mean: Floats
    whitening: Floats
    layers: Layers

    @classmethod
    def fit(cls, X: ArrayLike, *, seed: int = 0, steps: int = 250) -> Self:
        """Maximum likelihood by Adam, for at most `steps`, stopped early by a fifth of the rows."""
        random = np.random.default_rng(seed)
        columns, training, validation = prepare(X, random)
        layers = Layers.identity(training.shape[1], _LAYER_PAIRS, _HIDDEN_WIDTH, random)
        with serial_blas():
            mean, whitening = _whitening(training)
            training, validation = (training - mean) @ whitening, (validation - mean) @ whitening
            return cls(columns, mean, whitening, _train(layers, training, validation, steps, random))

    def forward(self, X: ArrayLike) -> tuple[Floats, Floats]:
        """Each row's image in the Gaussian, and log |det J| there."""
        mapped, log_jacobians = self.columns.forward(X)
        latent, further = self._from_mapped(mapped)
        return latent, log_jacobians + further

    def _from_mapped(self, mapped: Floats) -> tuple[Floats, Floats]:
        latent, log_jacobians = self.layers.apply((mapped - self.mean) @ self.whitening)
        return latent, log_jacobians + self._log_whitening

    @cached_property
    def _log_whitening(self) -> float:
        return float(np.linalg.slogdet(self.whitening)[1])

    def inverse(self, latent: ArrayLike) -> Floats:
        """The rows with these images. Standard Gaussian input gives samples."""
        rows = self.layers.apply(as_rows(latent, len(self.mean)), undo=True)[0]
        return self.columns.inverse(np.linalg.solve(self.whitening, rows.T).T + self.mean)

    def score_samples(self, X: ArrayLike) -> Floats:
        """The natural log-density of each row."""
        return self.columns.log_densities(X, lambda mapped: _log_densities(*self._from_mapped(mapped)))


def _whitening(rows: Floats) -> tuple[Floats, Floats]:
    """The mean and the symmetric inverse root of the covariance, smoothed more as rows get scarce."""
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(rows.T)))
    smoothing = 1e-4 + 0.3 * min(1.0, rows.shape[1] / len(rows)) ** 2
    return rows.mean(axis=0), (axes / np.sqrt(variances + smoothing)) @ axes.T


def _log_densities(latent: Floats, log_jacobians: Floats) -> Floats:
    return log_jacobians - 0.5 * (latent**2 + np.log(2 * np.pi)).sum(axis=1)


def _train(
    layers: Layers, training: Floats, validation: Floats, steps: int, random: np.random.Generator
) -> Layers:
    """Trains in float32, at a rate that falls to zero. The layers returned, the best seen, are float64."""

    def quality() -> float:
        return robust_mean(_log_densities(*layers.apply(validation[:1000])))

    layers, gradients = layers.copy_as(np.float32), layers.copy_as(np.float32)
    workspace = layers.workspace(len(layers.orders), _BATCH_ROWS)
    parameters = [
        (weights.reshape(-1), gradient.reshape(-1), np.zeros((2, weights.size), np.float32))
        for weights, gradient in zip(layers[1:], gradients[1:], strict=True)
    ]
    columns = np.array(training.T, np.float32, order="C")
    rate = (
        _LEARNING_RATE * min(1.0, len(training) / _MANY_ROWS) * min(1.0, (_FEW_COLUMNS / len(columns)) ** 0.5)
    )
    best, best_quality, best_step = layers.copy_as(np.float64), quality(), 0
    for step, batch in enumerate(random.integers(len(training), size=(steps, _BATCH_ROWS)), 1):
        find_gradients(columns.take(batch, axis=1), layers, workspace, gradients)
        for parameter in parameters:
            adam_step(*parameter, step, rate * (1 - (step - 1) / steps))
        if step % _STEPS_BETWEEN_CHECKS == 0 or step == steps:
            if (current := quality()) > best_quality:
                best, best_quality, best_step = layers.copy_as(np.float64), current, step
            elif step - best_step >= _PATIENCE * _STEPS_BETWEEN_CHECKS:
                break
    return best
