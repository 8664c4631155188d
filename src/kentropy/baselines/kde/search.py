"""Local search for the rows of a smoothed coreset."""

import math
from dataclasses import replace

import numpy as np
from scipy.sparse import csc_array

from kentropy.baselines.kde.mixture import DEEPEST, BandwidthRule, Mixture, Tally, explain, log_bumps, refit
from kentropy.baselines.limits import check_table
from kentropy.kernels.euclidean import EuclideanSpace
from kentropy.runtime.arrays import Floats, Indices
from kentropy.solvers.seeding import random_part, spread_rows

# Pairs of point and candidate that one sweep of swaps may score.
_SWEEP_PAIRS = 1 << 18
# With more pairs of point and atom than this, a sweep tries only some of the atoms, and there are fewer.
_FEW_PAIRS = 1 << 16
# The most rounds, and the gain below which a round is the last.
_THOROUGH, _BRISK = (12, 1e-3), (8, 3e-3)
_LLOYD_STEPS = 10
_TOLERANCE = 1e-4
# Past this many points, or 64 an atom, the rows are chosen on a random part of them.
_SEARCH_POINTS = 8192


def search(sample: Tally, n: int, rule: BandwidthRule, rng: np.random.Generator) -> Mixture:
    """Alternate moving atoms to their centres, swapping them for other rows, and refitting."""
    count, limit = len(sample.points), max(_SEARCH_POINTS, 64 * n)
    if n == count:
        widths = np.full(n, rule.floor) if rule.fixed is None else rule.fixed
        return Mixture(np.arange(n), sample.masses, widths)
    check_table("the smoothed coreset", 2 * n, min(count, limit))
    if count > limit:
        part, masses = random_part(sample.masses, limit, rng)
        part_rule = rule if rule.fixed is None else replace(rule, fixed=rule.fixed[part])
        found = search(Tally(sample.points[part], masses / masses.sum()), n, part_rule, rng)
        return replace(found, rows=part[found.rows], log_likelihood=-math.inf)
    best = refit(sample, _spread_out(sample, n, rule, rng), rule, _TOLERANCE, 4)
    rounds, least_gain = _THOROUGH if count * n <= _FEW_PAIRS else _BRISK
    for _ in range(rounds):
        before = best.log_likelihood
        for move in _centred, _swapped:
            trial = refit(sample, move(sample, best, rule, rng), rule, _TOLERANCE, 2)
            if trial.log_likelihood > best.log_likelihood:
                best = trial
        if best.log_likelihood - before < least_gain:
            break
    return best


def _spread_out(sample: Tally, n: int, rule: BandwidthRule, rng: np.random.Generator) -> Mixture:
    """Greedy k-means++ seeding, then k-means. Free centres find central rows that moves between rows miss."""
    count, space = len(sample.points), sample.space
    ceiling = 4 * float(space.take(slice(0, 1)).distances(space).max()) ** 2
    rows = spread_rows(
        lambda rows: np.square(space.take(rows).distances(space)), sample.masses, n, ceiling, rng
    )
    coarse = space.coarse(_spread(sample, rows))
    centres = coarse.points[rows]
    for _ in range(_LLOYD_STEPS):
        owners = coarse.nearest(EuclideanSpace(centres))[0]
        members = csc_array((sample.masses, owners, np.arange(count + 1)), shape=(n, count))
        totals = np.bincount(owners, sample.masses, n)[:, None]
        np.divide(members @ coarse.points, totals, out=centres, where=totals > 0)
    rows = _snapped(coarse, rows, centres)
    widths = np.full(n, max(_spread(sample, rows), rule.floor)) if rule.fixed is None else rule.fixed[rows]
    return Mixture(rows, np.full(n, 1 / n), widths)


def _spread(sample: Tally, rows: Indices) -> float:
    """The root mean squared distance, per coordinate, to the nearest of `rows`."""
    distances = sample.space.nearest(sample.space.take(rows))[1]
    return math.sqrt(np.square(distances) @ sample.masses / sample.dimension)


def _snapped(space: EuclideanSpace, rows: Indices, centres: Floats) -> Indices:
    """For each centre the nearest row, or the present one if that is taken."""
    moved = rows.tolist()
    for atom, row in enumerate(EuclideanSpace(centres).nearest(space)[0].tolist()):
        if row not in moved:
            moved[atom] = row
    return np.array(moved)


def _centred(sample: Tally, mixture: Mixture, rule: BandwidthRule, rng: np.random.Generator) -> Mixture:
    """Each atom moved to the free row nearest to the mean of the points that it explains."""
    shares = np.empty((len(mixture.rows), len(sample.points)))
    weights = explain(sample, mixture, shares).weights
    centres = shares @ (sample.masses[:, None] * sample.points) / weights[:, None]
    rows = _snapped(sample.space, mixture.rows, centres)
    return Mixture(rows, weights, mixture.bandwidths if rule.fixed is None else rule.fixed[rows])


def _swapped(sample: Tally, mixture: Mixture, rule: BandwidthRule, rng: np.random.Generator) -> Mixture:
    """Each atom in turn replaced by the best of some random rows, if that raises the likelihood."""
    count, n = len(sample.points), len(mixture.rows)
    # An atom whose weight has withered needs some to show what it could do elsewhere.
    weights = np.maximum(mixture.weights, 0.25 / n)
    weights /= weights.sum()
    rows, terms = mixture.rows.copy(), np.empty((n, count))
    log_density = explain(sample, replace(mixture, weights=weights), terms).log_density
    candidates = _candidates(log_density, rows, max(16, _SWEEP_PAIRS // (count * n)), rng)
    squares, tried = sample.squares(candidates), np.ones(n, dtype=bool)
    if count * n > _FEW_PAIRS:
        # Besides the lightest, which are the cheapest to move, some at random.
        tried[rng.permutation(np.argsort(weights, kind="stable")[n // 16 :])[max(4, n // 8) :]] = False
    # `terms` are the weighted bumps as multiples of the density. They are summed before and after each atom,
    # since taking its term from the total would cancel.
    earlier, later = np.zeros(count), np.zeros((n, count))
    for atom in range(n - 1, 0, -1):
        later[atom - 1] = later[atom] + terms[atom]
    for atom in range(n):
        if tried[atom]:
            widths = mixture.bandwidths[[atom]] if rule.fixed is None else rule.fixed[candidates]
            bumps = log_bumps(squares, widths, sample.dimension) + (math.log(weights[atom]) - log_density)
            # Clipping can only spoil a proposal, which the search then rejects.
            options, others = np.exp(bumps.clip(-DEEPEST, DEEPEST)), earlier + later[atom]
            values = np.log(others + options) @ sample.masses
            values[(candidates[:, None] == rows).any(axis=1)] = -np.inf
            if values[best := values.argmax()] > np.log(others + terms[atom]) @ sample.masses + 1e-9:
                rows[atom], terms[atom] = candidates[best], options[best]
        earlier += terms[atom]
    return Mixture(rows, weights, mixture.bandwidths if rule.fixed is None else rule.fixed[rows])


def _candidates(log_density: Floats, rows: Indices, size: int, rng: np.random.Generator) -> Indices:
    """Random rows, favouring the dense ones: in many dimensions the few central rows make the best atoms."""
    ranks = np.empty(len(log_density))
    ranks[np.argsort(-log_density, kind="stable")] = np.arange(len(log_density))
    waits = rng.exponential(size=len(ranks)) * (ranks + size)
    waits[rows] = np.inf
    return np.argsort(waits)[:size]
