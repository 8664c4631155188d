"""A small invertible flow with an exact Jacobian, trained in NumPy."""

from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from kentropy.arrays import Floats
from kentropy.threads import serial_blas
from kentropy.typical_sets.columns import ColumnMap, as_rows, prepare, robust_mean
from kentropy.typical_sets.coupling import Coupling

_LAYER_PAIRS = 3
_HIDDEN_WIDTH = 48
_BATCH_ROWS = 128
_LEARNING_RATE = 2e-3
_WEIGHT_DECAY = 1.0
_STEPS_BETWEEN_CHECKS = 25
_PATIENCE = 6


@dataclass(frozen=True)
class Flow:
    """A column map, a whitening and affine couplings, which carry the data to a standard Gaussian."""

    columns: ColumnMap
    mean: Floats
    whitening: Floats
    layers: list[Coupling]

    @classmethod
    def fit(cls, X: ArrayLike, *, seed: int = 0, steps: int = 1000) -> Self:
        """Maximum likelihood by Adam, for at most `steps`, stopped early by a fifth of the rows."""
        random = np.random.default_rng(seed)
        columns, training, validation = prepare(X, random)
        layers = []
        for _ in range(_LAYER_PAIRS):
            first, second = np.array_split(random.permutation(training.shape[1]), 2)
            layers += [
                Coupling(*halves, _HIDDEN_WIDTH, random) for halves in ((first, second), (second, first))
            ]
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
        latent, log_jacobians = _couple(self.layers, (mapped - self.mean) @ self.whitening)
        return latent, log_jacobians + self._log_whitening

    @cached_property
    def _log_whitening(self) -> float:
        return float(np.linalg.slogdet(self.whitening)[1])

    def inverse(self, latent: ArrayLike) -> Floats:
        """The rows with these images. Standard Gaussian input gives samples."""
        rows = as_rows(latent, len(self.mean))
        for layer in reversed(self.layers):
            rows = layer.inverse(rows)
        return self.columns.inverse(np.linalg.solve(self.whitening, rows.T).T + self.mean)

    def score_samples(self, X: ArrayLike) -> Floats:
        """The natural log-density of each row."""
        return self.columns.log_densities(X, lambda mapped: _log_densities(*self._from_mapped(mapped)))


def loss_gradients(layers: list[Coupling], rows: Floats) -> list[Floats]:
    """The gradient of the rows' total negative log-likelihood in each parameter of each layer."""
    backward_passes = []
    for layer in layers:
        rows, _, backward = layer.forward(rows)
        backward_passes.append(backward)
    by_rows, gradients = rows, list[Floats]()
    for backward in reversed(backward_passes):
        by_rows, by_parameters = backward(by_rows)
        gradients = by_parameters + gradients
    return gradients


def _whitening(rows: Floats) -> tuple[Floats, Floats]:
    """The mean and the symmetric inverse root of the covariance, smoothed more as rows get scarce."""
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(rows.T)))
    smoothing = 1e-4 + 0.3 * min(1.0, rows.shape[1] / len(rows)) ** 2
    return rows.mean(axis=0), (axes / np.sqrt(variances + smoothing)) @ axes.T


def _couple(layers: list[Coupling], rows: Floats) -> tuple[Floats, Floats]:
    total = np.zeros(len(rows))
    for layer in layers:
        rows, log_jacobians, _ = layer.forward(rows)
        total += log_jacobians
    return rows, total


def _log_densities(latent: Floats, log_jacobians: Floats) -> Floats:
    return log_jacobians - 0.5 * (latent**2 + np.log(2 * np.pi)).sum(axis=1)


def _train(
    layers: list[Coupling], training: Floats, validation: Floats, steps: int, random: np.random.Generator
) -> list[Coupling]:
    def quality() -> float:
        return robust_mean(_log_densities(*_couple(layers, validation[:1000])))

    parameters = [parameter for layer in layers for parameter in layer.parameters]
    moments = [(np.zeros_like(parameter), np.zeros_like(parameter)) for parameter in parameters]
    best, best_quality, best_step = deepcopy(layers), quality(), 0
    for step in range(1, steps + 1):
        gradients = loss_gradients(layers, training[random.integers(len(training), size=_BATCH_ROWS)])
        rate = _LEARNING_RATE * np.sqrt(1 - 0.99**step) / (1 - 0.9**step)
        for parameter, gradient, (mean, square) in zip(parameters, gradients, moments, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            parameter -= rate * (mean / (np.sqrt(square) + 1e-8) + _WEIGHT_DECAY * parameter)
        if step % _STEPS_BETWEEN_CHECKS == 0:
            if (current := quality()) > best_quality:
                best, best_quality, best_step = deepcopy(layers), current, step
            elif step - best_step >= _PATIENCE * _STEPS_BETWEEN_CHECKS:
                break
    return best
