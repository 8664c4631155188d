"""Scores many selections from one data set, computing what they share once."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.spatial.distance import cdist

from kentropy.api.selection import Selection
from kentropy.baselines.kde.mixture import log_bumps, log_mix
from kentropy.kernels.base import Kernel, Space
from kentropy.runtime.arrays import Floats, Indices
from kentropy.scoring.distribution import Distribution

_RIDGE = 0.1


@dataclass(frozen=True)
class Data:
    """The rows to select from, and rows to test on. All but the first two fields may be None."""

    objects: Any
    kernel: Kernel
    held_out: Any = None
    points: Floats | None = None
    labels: Any = None
    held_out_labels: Any = None


class Scorer:
    """Gives NaN for a measure that the data cannot support."""

    def __init__(self, data: Data) -> None:
        self._data = data
        self._space = data.kernel.space(data.objects)
        self._distances = self._space.distances(self._space)
        # A kernel that learns from its objects, such as TF-IDF, is asked for a comparable pair.
        self._pair = None if data.held_out is None else data.kernel.spaces(data.objects, data.held_out)
        self._at_scale: dict[float, _AtScale] = {}
        self._scale_free: dict[bytes, dict[str, float]] = {}

    def score(self, rows: Indices, weights: Floats, scale: float) -> dict[str, float]:
        """Every measure. H_K is that of the rows with equal weights, as the diversity task defines it."""
        if scale not in self._at_scale:
            kernel = self._data.kernel.with_scale(scale)
            self._at_scale[scale] = _AtScale(self._space, self._pair, kernel)
        key = rows.tobytes() + weights.tobytes()
        if key not in self._scale_free:
            chosen = Selection(self._space, self._data.kernel, rows)
            self._scale_free[key] = {
                "closest_pair": chosen.closest_pair if len(rows) > 1 else math.nan,
                "coverage_radius": float(self._distances[rows].min(axis=0).max()),
                "held_out_log_likelihood": self._log_likelihood(rows, weights),
                "energy_distance": self._energy_distance(rows, weights),
                "wasserstein": self._wasserstein(rows, weights),
                "accuracy": self._accuracy(rows, weights),
            }
        return self._at_scale[scale].score(rows, weights) | self._scale_free[key]

    @cached_property
    def _mean_distances(self) -> Floats:
        return self._distances.mean(axis=1)

    def _energy_distance(self, rows: Indices, weights: Floats) -> float:
        means = self._mean_distances
        if np.isinf(means).any():
            return math.nan
        return float(
            2 * means[rows] @ weights - means.mean() - weights @ self._distances[rows][:, rows] @ weights
        )

    def _wasserstein(self, rows: Indices, weights: Floats) -> float:
        line = self._space.line()
        if line is None:
            return math.nan
        order = np.argsort(line)
        excess = np.bincount(rows, weights, len(line)) - 1 / len(line)
        return float(np.abs(excess[order].cumsum()[:-1]) @ np.diff(line[order]))

    def _log_likelihood(self, rows: Indices, weights: Floats) -> float:
        """Gaussian bumps on the atoms, with the one bandwidth that best explains the rows not chosen."""
        points = self._data.points
        if points is None or self._data.held_out is None:
            return math.nan
        squares = self._distances[rows][:, self._distances[rows].min(axis=0) > 0] ** 2
        if squares.size == 0:
            return math.nan
        dimension = points.shape[1]

        def loss(log_width: float, squares: Floats) -> float:
            bumps = log_bumps(squares, np.full(len(rows), math.exp(log_width)), dimension)
            return -float(log_mix(bumps, weights)[0].mean())

        least = 0.5 * math.log(squares.min(axis=0).mean() / dimension)
        best = minimize_scalar(loss, bounds=(least, least + 2), args=(squares,), options={"xatol": 0.005})
        return -loss(best.x, cdist(points[rows], self._data.held_out, "sqeuclidean"))

    def _accuracy(self, rows: Indices, weights: Floats) -> float:
        """Weighted kernel ridge classification, trained on the selection at the data's default scale."""
        data = self._data
        if self._pair is None or data.labels is None or data.held_out_labels is None:
            return math.nan
        atoms, roots = self._pair[0].take(rows), np.sqrt(weights * len(rows))
        classes, codes = np.unique(data.labels[rows], return_inverse=True)
        system = roots[:, None] * data.kernel.block(atoms, atoms) * roots + _RIDGE * np.eye(len(rows))
        coefficients = roots[:, None] * np.linalg.solve(system, roots[:, None] * np.eye(len(classes))[codes])
        votes = data.kernel.block(self._pair[1], atoms) @ coefficients
        return float(np.mean(classes[votes.argmax(axis=1)] == data.held_out_labels))


class _AtScale:
    """The measures that depend on ℓ."""

    def __init__(self, space: Space, pair: tuple[Space, Space] | None, kernel: Kernel) -> None:
        self._space, self._kernel = space, kernel
        targets = {"divergence": (space, space)} | ({"held_out_divergence": pair} if pair else {})
        self._targets = {
            name: (source, Distribution.on(target), Distribution.on(target).entropy(kernel))
            for name, (source, target) in targets.items()
        }
        # The MMD is summed from 1 − K, which keeps its digits at a large ℓ.
        self._unlike = space.self_sums(np.full(len(space), 1 / len(space)), kernel, complement=True)

    def score(self, rows: Indices, weights: Floats) -> dict[str, float]:
        atoms = self._space.take(rows)
        within = weights @ self._kernel.similarities(atoms.distances(atoms), complement=True) @ weights
        squared_mmd = 2 * self._unlike[rows] @ weights - self._unlike.mean() - within
        scores = {
            "entropy": Distribution.on(atoms).entropy(self._kernel),
            "held_out_divergence": math.nan,
            "mmd": math.sqrt(max(squared_mmd, 0.0)),
        }
        for name, (source, target, entropy) in self._targets.items():
            chosen = Distribution.on(source.take(rows), weights)
            scores[name] = target.cross_entropy(chosen, self._kernel) - entropy
        return scores
