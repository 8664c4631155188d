"""Bandwidths chosen by the likelihood of rows that took no part in choosing the atoms."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar

from kentropy.baselines.kde.mixture import BandwidthRule, Mixture, Tally, explain, log_bumps, log_mix
from kentropy.baselines.kde.search import search
from kentropy.runtime.arrays import Floats, Indices

# How many of its own points an atom needs before their spread counts as much as the shared bandwidth.
_PRIOR_POINTS = (math.inf, 32.0, 8.0, 2.0, 0.5)
# This many held-out points settle a bandwidth, so large samples need only the first folds.
_HELD_OUT_POINTS = 2000


@dataclass(frozen=True)
class Smoothing:
    """A shared bandwidth, and the weight, in points, that it has against each atom's own spread."""

    shared: float
    prior_points: float
    floor: float

    def bandwidths(self, weights: Floats, spread: Floats, count: int) -> Floats:
        trust = count / self.prior_points
        return np.maximum(np.sqrt((self.shared**2 + trust * spread) / (1 + trust * weights)), self.floor)


@dataclass(frozen=True)
class _Fold:
    mixture: Mixture
    spread: Floats
    count: int
    held_out_squares: Floats
    held_out_masses: Floats


def cross_validate(
    sample: Tally, n: int, per_atom: bool, floor: float, folds: int, rng: np.random.Generator
) -> Smoothing:
    """Choose atoms and weights without each fold, then the smoothing under which the folds are likeliest."""
    count = len(sample.points)
    parts = np.array_split(rng.permutation(count), min(folds, count))
    fits = [
        _fit_without(sample, part, n, rng) for part in parts[: math.ceil(_HELD_OUT_POINTS / len(parts[0]))]
    ]

    def loss(log_shared: float, prior_points: float) -> float:
        smoothing, total = Smoothing(math.exp(log_shared), prior_points, floor), 0.0
        for fold in fits:
            widths = smoothing.bandwidths(fold.mixture.weights, fold.spread, fold.count)
            bumps = log_bumps(fold.held_out_squares, widths, sample.dimension)
            total -= float(log_mix(bumps, fold.mixture.weights)[0] @ fold.held_out_masses)
        return total

    # The best shared d·h² lies between the mean squared distances to the nearest and to the farthest atom.
    mass = sum(fold.held_out_masses.sum() for fold in fits) * sample.dimension
    low, high = (
        0.5 * math.log(sum(pick(f.held_out_squares, axis=0) @ f.held_out_masses for f in fits) / mass)
        for pick in (np.min, np.max)
    )
    grid = np.linspace(low - (2.0 if per_atom else 0.1), high + 0.1, 12 if per_atom else 8)
    step, options = grid[1] - grid[0], []
    for prior_points in _PRIOR_POINTS if per_atom else _PRIOR_POINTS[:1]:
        centre = min(grid, key=lambda value: loss(value, prior_points))
        found = minimize_scalar(
            loss, bounds=(centre - step, centre + step), args=(prior_points,), options={"xatol": 1e-3}
        )
        options.append((found.fun, Smoothing(max(math.exp(found.x), floor), prior_points, floor)))
    return min(options, key=lambda option: option[0])[1]


def _fit_without(sample: Tally, held_out: Indices, n: int, rng: np.random.Generator) -> _Fold:
    kept = np.setdiff1d(np.arange(len(sample.points)), held_out)
    training = sample.take(kept)
    if n < len(kept):
        mixture = search(training, n, BandwidthRule(), rng)
        spread = explain(training, mixture).scatter
    else:
        mixture = Mixture(np.arange(len(kept)), training.masses, np.ones(len(kept)))
        spread = np.zeros(len(kept))
    held_out = held_out[:_HELD_OUT_POINTS]
    squares = sample.squares(kept[mixture.rows], held_out)
    return _Fold(mixture, spread, len(kept), squares, sample.masses[held_out])
