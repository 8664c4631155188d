"""The smoothed coreset with the highest likelihood, over every support, with a bound that proves it."""

import heapq
import math
from itertools import chain, combinations

import numpy as np

from kentropy.baselines.kde.mixture import BandwidthRule, Mixture, Tally, log_bumps, log_mix, refit
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.threads import spans

_GAP = 1e-7
_STEPS = 3000
_BANDWIDTHS_TRIED = 200


def enumeration_work(count: int, n: int) -> int:
    """Bump values in one pass over all supports."""
    return math.comb(count, n) * n * count


def best_mixture(sample: Tally, n: int, rule: BandwidthRule) -> tuple[Mixture, float]:
    """The best mixture with fixed bandwidths or one fitted one, and how much higher any other could score."""
    count = len(sample.points)
    supports = np.fromiter(chain.from_iterable(combinations(range(count), n)), np.intp).reshape(-1, n)
    squares = sample.squares(np.arange(count))
    if rule.fixed is not None:
        best, ceiling = _best_support(sample, squares, supports, rule.fixed)
    else:
        best, ceiling = _best_bandwidth(sample, squares, supports, rule)
    return best, max(ceiling - best.log_likelihood, 0.0)


def _best_support(
    sample: Tally, squares: Floats, supports: Indices, bandwidths: Floats
) -> tuple[Mixture, float]:
    """Fit all supports at once, dropping each when it can no longer win.

    The likelihood is concave in the weights, so no weights beat the present ones by more than the log of the
    largest factor by which a step of expectation-maximisation grows a weight.
    """
    n = supports.shape[1]
    bumps = log_bumps(squares, bandwidths, sample.dimension)
    best, ceiling = Mixture(supports[0], np.full(n, 1 / n), bandwidths[supports[0]]), -math.inf
    for span in spans(len(supports), (1 << 19) // (n * len(squares))):
        rows = supports[span]
        weights = np.full(rows.shape, 1 / n)
        for step in range(_STEPS):
            log_density, shares = log_mix(bumps[rows], weights)
            values, updated = log_density @ sample.masses, shares @ sample.masses
            first = int(np.argmax(values >= values.max() - 1e-12))
            if values[first] > best.log_likelihood + 1e-12:
                best = Mixture(rows[first], weights[first], bandwidths[rows[first]], float(values[first]))
            bounds = values + np.log((updated / weights).max(axis=1))
            alive = (bounds > best.log_likelihood + _GAP) & (step < _STEPS - 1)
            ceiling = max(ceiling, float(bounds[~alive].max(initial=-np.inf)))
            if not alive.any():
                break
            rows, weights = rows[alive], np.maximum(updated[alive], 1e-100)
    return best, ceiling


def _best_bandwidth(
    sample: Tally, squares: Floats, supports: Indices, rule: BandwidthRule
) -> tuple[Mixture, float]:
    """Branch and bound on the precision t = 1/h².

    The best log-likelihood at t is (d/2)·log t plus a convex function of t, and that lies below its chords.
    """
    count, n, half = len(squares), supports.shape[1], sample.dimension / 2
    best = Mixture(supports[0], np.ones(n), np.ones(n))
    convex_part: dict[float, float] = {}

    def visit(precision: float) -> None:
        nonlocal best
        found, ceiling = _best_support(sample, squares, supports, np.full(count, precision**-0.5))
        convex_part[precision] = ceiling - half * math.log(precision)
        best = max(best, refit(sample, found, rule, 1e-13), key=lambda mixture: mixture.log_likelihood)

    def interval(low: float, high: float) -> tuple[float, float, float]:
        slope = (convex_part[high] - convex_part[low]) / (high - low) if high > low else 0.0
        peak = min(max(-half / slope, low), high) if slope < 0 else high
        return -(convex_part[low] + slope * (peak - low) + half * math.log(peak)), low, high

    # At a stationary h, d·h² is a mean squared distance from the points to atoms: these two bracket it.
    neighbours = np.where(np.eye(count, dtype=bool), squares.max(), squares).min(axis=1)
    least = np.sort(sample.masses * neighbours)[: count - n].sum()
    low, high = (1 / max(total / sample.dimension, rule.floor**2) for total in (squares.max(), least))
    visit(low)
    visit(high)
    pending = [interval(low, high)]
    while -pending[0][0] > best.log_likelihood + 10 * _GAP and len(convex_part) < _BANDWIDTHS_TRIED:
        _, low, high = pending[0]
        middle = math.sqrt(low) * math.sqrt(high)
        if not low < middle < high:
            break
        visit(middle)
        heapq.heapreplace(pending, interval(low, middle))
        heapq.heappush(pending, interval(middle, high))
    return best, -pending[0][0]
