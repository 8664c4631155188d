"""Local search for the rows of a smoothed coreset."""

import math
from dataclasses import replace

import numpy as np
from scipy.sparse import csc_array
from scipy.spatial.distance import cdist

from kentropy.arrays import Floats, Indices
from kentropy.baselines.mixture import BandwidthRule, Mixture, Sample, log_bumps, log_mix, refit

# Pairs of point and candidate that one sweep of swaps may score.
_SWEEP_PAIRS = 1 << 18
_RANGE = 650.0
_LLOYD_STEPS = 10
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
    """Greedy k-means++ seeding, then k-means. Free centres find central rows that moves between rows miss."""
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
    origin = sample.points[rows[0]]
    centres, points = sample.points[rows] - origin, sample.points - origin
    for _ in range(_LLOYD_STEPS):
        owners = ((centres**2).sum(axis=1) / 2 - points @ centres.T).argmin(axis=1)
        members = csc_array((sample.masses, owners, np.arange(count + 1)), shape=(n, count))
        totals = members.sum(axis=1)[:, None]
        np.divide(members @ points, totals, out=centres, where=totals > 0)
    rows = _snapped(sample, rows, centres + origin)
    width = max(math.sqrt(sample.squares(rows).min(axis=0) @ sample.masses / sample.dimension), rule.floor)
    return Mixture(rows, np.full(n, 1 / n), np.full(n, width) if rule.fixed is None else rule.fixed[rows])


def _snapped(sample: Sample, rows: Indices, centres: Floats) -> Indices:
    """For each centre the nearest row, or the present one if that is taken."""
    rows = rows.copy()
    for atom, row in enumerate(cdist(centres, sample.points, "sqeuclidean").argmin(axis=1)):
        if row not in rows:
            rows[atom] = row
    return rows


def _centred(sample: Sample, mixture: Mixture, rule: BandwidthRule, rng: np.random.Generator) -> Mixture:
    """Each atom moved to the free row nearest to the mean of the points that it explains."""
    bumps = log_bumps(sample.squares(mixture.rows), mixture.bandwidths, sample.dimension)
    shares = log_mix(bumps, mixture.weights)[1] * sample.masses
    centres = shares @ sample.points / shares.sum(axis=1, keepdims=True)
    rows = _snapped(sample, mixture.rows, centres)
    return Mixture(rows, mixture.weights, mixture.bandwidths if rule.fixed is None else rule.fixed[rows])


def _swapped(sample: Sample, mixture: Mixture, rule: BandwidthRule, rng: np.random.Generator) -> Mixture:
    """Each atom in turn replaced by the best of some random rows, if that raises the likelihood."""
    count, n = len(sample.points), len(mixture.rows)
    rows, bandwidths = mixture.rows.copy(), mixture.bandwidths.copy()
    # An atom whose weight has withered needs some to show what it could do elsewhere.
    weights = np.maximum(mixture.weights, 0.25 / n)
    weights /= weights.sum()
    terms = log_bumps(sample.squares(rows), bandwidths, sample.dimension) + np.log(weights)[:, None]
    peak = terms.max(axis=0)
    terms = _relative(terms, peak)
    # Sums before and after each atom, since taking its term from the total would cancel.
    earlier, later = np.full(count, math.exp(-_RANGE)), np.zeros((n, count))
    for atom in range(n - 1, 0, -1):
        later[atom - 1] = later[atom] + terms[atom]
    pool = _candidates(np.log(terms[0] + later[0]) + peak, rows, max(8, _SWEEP_PAIRS // (count * n)), rng)
    squares, free = sample.squares(pool), ~np.isin(pool, rows)
    widths: Floats = np.zeros(len(pool))
    bumps = squares
    for atom in range(n):
        wanted = np.full(len(pool), bandwidths[atom]) if rule.fixed is None else rule.fixed[pool]
        if not np.array_equal(wanted, widths):
            widths, bumps = wanted, _relative(log_bumps(squares, wanted, sample.dimension), peak)
        others, options = earlier + later[atom], bumps * weights[atom]
        values = np.where(free, np.log(others + options) @ sample.masses, -np.inf)
        winner = values.argmax()
        if values[winner] > np.log(others + terms[atom]) @ sample.masses + 1e-9:
            free[pool == rows[atom]], free[winner] = True, False
            rows[atom], bandwidths[atom], terms[atom] = pool[winner], widths[winner], options[winner]
        earlier += terms[atom]
    return Mixture(rows, weights, bandwidths)


def _candidates(log_density: Floats, rows: Indices, size: int, rng: np.random.Generator) -> Indices:
    """Random rows, favouring the dense ones: in many dimensions the few central rows make the best atoms."""
    ranks = np.empty(len(log_density))
    ranks[np.argsort(-log_density, kind="stable")] = np.arange(len(log_density))
    waits = rng.exponential(size=len(ranks)) * (ranks + size)
    waits[rows] = np.inf
    return np.argsort(waits)[:size]


def _relative(log_values: Floats, peak: Floats) -> Floats:
    """Values as multiples of exp(peak). Clipping can only spoil a proposal, which the caller then rejects."""
    return np.exp(np.clip(log_values - peak, -_RANGE, _RANGE))
