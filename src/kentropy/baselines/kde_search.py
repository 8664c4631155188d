"""Local search for the rows of a smoothed coreset."""

import math
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from kentropy.arrays import Floats
from kentropy.baselines.mixture import BandwidthRule, Mixture, Sample, log_bumps, log_mix, refit

# Pairs of point and candidate that one sweep of swaps may score.
_SWEEP_PAIRS = 1 << 19
_ROUNDS = 12
_TOLERANCE = 1e-4
# Past this many points, or 64 an atom, the rows are chosen on a random part of them.
_SEARCH_POINTS = 8192


def search(sample: Sample, n: int, rule: BandwidthRule, rng: np.random.Generator) -> Mixture:
    """Alternate moving atoms to their centres, swapping them for other rows, and refitting."""
    count, limit = len(sample.points), max(_SEARCH_POINTS, 64 * n)
    if n == count:
        widths = np.full(n, rule.floor) if rule.fixed is None else rule.fixed
        return Mixture(np.arange(n), sample.masses, widths)
    if count > limit:
        part = rng.choice(count, limit, replace=False, p=sample.masses)
        # Drawn by mass, so each point counts for its mass over its chance of being drawn.
        masses = sample.masses[part] / -np.expm1(-limit * sample.masses[part])
        part_rule = rule if rule.fixed is None else replace(rule, fixed=rule.fixed[part])
        found = search(Sample(sample.points[part], masses / masses.sum()), n, part_rule, rng)
        return replace(found, rows=part[found.rows], log_likelihood=-math.inf)
    best = refit(sample, _spread_out(sample, n, rule, rng), rule, _TOLERANCE, 4)
    for _ in range(_ROUNDS):
        before = best.log_likelihood
        for move in _centred, _swapped:
            trial = refit(sample, move(sample, best, rule, rng), rule, _TOLERANCE, 4)
            if trial.log_likelihood > best.log_likelihood:
                best = trial
        if best.log_likelihood - before < 10 * _TOLERANCE:
            break
    return best


def _spread_out(sample: Sample, n: int, rule: BandwidthRule, rng: np.random.Generator) -> Mixture:
    """Greedy k-means++ seeding."""
    count = len(sample.points)
    rows = np.empty(n, dtype=np.intp)
    nearest, chances = np.full(count, np.inf), sample.masses
    for place in range(n):
        cumulative = chances.cumsum()
        trials = cumulative.searchsorted(rng.random(4) * cumulative[-1], side="right")
        options = np.minimum(sample.squares(trials), nearest)
        winner = np.argmin(options @ sample.masses)
        rows[place], nearest = trials[winner], options[winner]
        chances = sample.masses * nearest
    width = max(math.sqrt(chances.sum() / sample.dimension), rule.floor)
    return Mixture(rows, np.full(n, 1 / n), np.full(n, width) if rule.fixed is None else rule.fixed[rows])


def _centred(sample: Sample, mixture: Mixture, rule: BandwidthRule, rng: np.random.Generator) -> Mixture:
    """Each atom moved to the free row nearest to the mean of the points that it explains."""
    bumps = log_bumps(sample.squares(mixture.rows), mixture.bandwidths, sample.dimension)
    shares = log_mix(bumps, mixture.weights)[1] * sample.masses
    centres = shares @ sample.points / shares.sum(axis=1, keepdims=True)
    rows = mixture.rows.copy()
    for atom, row in enumerate(cdist(centres, sample.points, "sqeuclidean").argmin(axis=1)):
        if row not in rows:
            rows[atom] = row
    return Mixture(rows, mixture.weights, mixture.bandwidths if rule.fixed is None else rule.fixed[rows])


def _swapped(sample: Sample, mixture: Mixture, rule: BandwidthRule, rng: np.random.Generator) -> Mixture:
    """Each atom in turn replaced by the best of some random rows, if that raises the likelihood."""
    count, n = len(sample.points), len(mixture.rows)
    rows, bandwidths = mixture.rows.copy(), mixture.bandwidths.copy()
    # An atom whose weight has withered needs some to show what it could do elsewhere.
    weights = np.maximum(mixture.weights, 0.25 / n)
    weights /= weights.sum()
    terms = log_bumps(sample.squares(rows), bandwidths, sample.dimension) + np.log(weights)[:, None]
    later = np.full((n + 1, count), -np.inf)
    for atom in range(n - 1, 0, -1):
        later[atom] = _log_add(later[atom + 1], terms[atom])
    earlier = np.full(count, -np.inf)
    pool = rng.choice(count, min(count, max(8, _SWEEP_PAIRS // (count * n))), replace=False)
    squares = sample.squares(pool)
    for atom in range(n):
        others = np.logaddexp(earlier, later[atom + 1])
        widths = np.full(len(pool), bandwidths[atom]) if rule.fixed is None else rule.fixed[pool]
        options = log_bumps(squares, widths, sample.dimension) + math.log(weights[atom])
        values = _log_add(others, options) @ sample.masses
        values[(pool[:, None] == rows).any(axis=1)] = -np.inf
        winner = values.argmax()
        if values[winner] > _log_add(others, terms[atom]) @ sample.masses + 1e-9:
            rows[atom], bandwidths[atom], terms[atom] = pool[winner], widths[winner], options[winner]
        earlier = _log_add(earlier, terms[atom])
    return Mixture(rows, weights, bandwidths)


def _log_add(first: Floats, second: Floats) -> Floats:
    """`np.logaddexp` for a finite `second`, from functions that NumPy vectorises."""
    return np.maximum(first, second) + np.log(1 + np.exp(-np.minimum(np.abs(first - second), 40.0)))
