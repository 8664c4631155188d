"""Scores many selections from one sample against its held-out rows, computing what they share once."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.spatial.distance import cdist
from scipy.stats import wasserstein_distance

from kentropy.baselines.kde.mixture import log_bumps, log_mix
from kentropy.kernels.base import Kernel
from kentropy.runtime.arrays import Floats, Indices
from kentropy.scoring.distribution import Distribution
from kentropy.scoring.probes import Probes

_RIDGE = 0.1


@dataclass(frozen=True)
class Split:
    """Objects to select from and others to test on. Coordinates and labels, if any, are pairs likewise."""

    objects: Any
    held_out: Any
    points: tuple[Floats, Floats] | None = None
    labels: tuple[Any, Any] | None = None


class Scorer:
    """Each measure is the method of its name, and gives NaN if the data cannot support it.

    One kernel judges every selection, whatever ℓ chose it, so that all of them can be ranked together.
    """

    def __init__(self, split: Split, kernel: Kernel) -> None:
        self._split, self._kernel = split, kernel
        # A kernel that learns from its objects, such as TF-IDF, is asked for a comparable pair.
        self._space, self._held_out = kernel.spaces(split.objects, split.held_out)
        self._within, self._across = (self._space.distances(each) for each in (self._space, self._held_out))

    def cell_masses(self, rows: Indices) -> Floats:
        """The share of the sample that is nearest to each of the rows."""
        return np.bincount(self._within[rows].argmin(axis=0), minlength=len(rows)) / len(self._space)

    def energy_distance(self, rows: Indices, weights: Floats) -> float:
        blocks = self._across[rows], self._within[np.ix_(rows, rows)]
        if not all(np.isfinite(block).all() for block in (*blocks, self._held_out_means[0])):
            return math.nan
        return _discrepancy(weights, *blocks, self._held_out_means[0])

    def mmd(self, rows: Indices, weights: Floats) -> float:
        """Summed from 1 − K, which keeps its digits at a large ℓ."""
        across, within = map(self._unlike, (self._across[rows], self._within[np.ix_(rows, rows)]))
        return math.sqrt(max(_discrepancy(weights, across, within, self._held_out_means[1]), 0.0))

    def held_out_divergence(self, rows: Indices, weights: Floats) -> float:
        chosen = Distribution.on(self._space.take(rows), weights)
        return Distribution.on(self._held_out).cross_entropy(chosen, self._kernel) - self._held_out_entropy

    def probe_error(self, rows: Indices, weights: Floats) -> float:
        """The geometric mean over the families of probes, in standard deviations of a probe."""
        if self._probes is None:
            return math.nan
        errors = list(self._probes.errors(rows, weights, size=1).values())
        return float(np.prod(errors) ** (1 / len(errors))) if errors else math.nan

    def wasserstein(self, rows: Indices, weights: Floats) -> float:
        points = self._split.points
        if points is None or points[0].shape[1] > 1:
            return math.nan
        return float(wasserstein_distance(points[1][:, 0], points[0][rows, 0], None, weights))

    def perplexity(self, rows: Indices, weights: Floats) -> float:
        """exp(−mean log-density / d) under Gaussian bumps, whose bandwidth best fits the other rows."""
        if self._split.points is None:
            return math.nan
        points, held_out = self._split.points
        squares = self._within[rows][:, self._within[rows].min(axis=0) > 0] ** 2
        if squares.size == 0:
            return math.nan
        dimension = points.shape[1]

        def loss(log_width: float, squares: Floats) -> float:
            bumps = log_bumps(squares, np.full(len(rows), math.exp(log_width)), dimension)
            return -float(log_mix(bumps, weights)[0].mean())

        least = 0.5 * math.log(squares.min(axis=0).mean() / dimension)
        best = minimize_scalar(loss, bounds=(least, least + 2), args=(squares,), options={"xatol": 0.005})
        with np.errstate(over="ignore"):
            return float(np.exp(loss(best.x, cdist(points[rows], held_out, "sqeuclidean")) / dimension))

    def accuracy(self, rows: Indices, weights: Floats) -> float:
        """Weighted kernel ridge classification, trained on the selection."""
        if self._split.labels is None:
            return math.nan
        labels, truth = self._split.labels
        classes, codes = np.unique(labels[rows], return_inverse=True)
        roots = np.sqrt(weights * len(rows))[:, None]
        system = roots * self._kernel.similarities(self._within[np.ix_(rows, rows)]) * roots.T
        fitted = roots * np.linalg.solve(
            system + _RIDGE * np.eye(len(rows)), roots * np.eye(len(classes))[codes]
        )
        votes = self._kernel.similarities(self._across[rows]).T @ fitted
        return float(np.mean(classes[votes.argmax(axis=1)] == truth))

    def quantisation(self, rows: Indices, weights: Floats) -> float:
        return float(self._across[rows].min(axis=0).mean())

    def coverage_radius(self, rows: Indices, weights: Floats) -> float:
        return float(self._across[rows].min(axis=0).max())

    def effective_count(self, rows: Indices, weights: Floats) -> float:
        """Of the rows with equal weights, as the diversity task defines it."""
        return math.exp(Distribution.on(self._space.take(rows)).entropy(self._kernel))

    def closest_pair(self, rows: Indices, weights: Floats) -> float:
        pairs = self._within[np.ix_(rows, rows)][np.triu_indices(len(rows), 1)]
        return float(pairs.min()) if len(pairs) else math.nan

    def _unlike(self, distances: Floats) -> Floats:
        return self._kernel.similarities(distances, complement=True)

    @cached_property
    def _held_out_means(self) -> tuple[float, float]:
        """The mean distance between held-out rows, and the mean of 1 − K."""
        distances = self._held_out.distances(self._held_out)
        return float(distances.mean()), float(self._unlike(distances).mean())

    @cached_property
    def _held_out_entropy(self) -> float:
        return Distribution.on(self._held_out).entropy(self._kernel)

    @cached_property
    def _probes(self) -> Probes | None:
        """On both parts, with all the mass on the held-out one."""
        if self._split.points is None:
            return None
        masses = np.repeat([0.0, 1.0], [len(self._space), len(self._held_out)])
        return Probes(np.vstack(self._split.points), masses)


def _discrepancy(weights: Floats, across: Floats, within: Floats, among_held_out: float) -> float:
    return float(2 * weights @ across.mean(axis=1) - among_held_out - weights @ within @ weights)
