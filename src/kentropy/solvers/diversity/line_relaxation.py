"""On a line, the value of n ordered points is a convex function of their positions. See docs/proofs.md.

K factorises into the similarities of consecutive points, so the value and its gradient cost O(n).
"""

import math
from typing import NamedTuple

from kentropy.runtime.arrays import Floats
from kentropy.runtime.jit import VECTOR_SUMS, jit

# Rows of the table of n columns that these functions share.
GAPS, LINKS, LEFT, RIGHT, INVERSES, GRADIENT, CURVATURE, STEP, TRIAL, FREE, BEFORE, AFTER = range(12)
TABLE_ROWS = 12
# A lower exponent could overflow. No subset worth finding comes near it.
_LEAST_GAP = -1.0
# Far from the minimum the tangent bound is a small difference of large numbers, which are rounded.
_ROUNDING = 4e-15


class Ruler(NamedTuple):
    """Consecutive points a distance apart have similarity exp(-((distance / scale - shift) + margin))."""

    scale: float
    shift: float
    margin: float
    wide: bool


@jit
def measure(ruler: Ruler, starts: Floats, ends: Floats, table: Floats) -> tuple[float, bool]:
    """The value when gap i runs from `starts[i]` to `ends[i + 1]`, and False if only a lower bound."""
    n, exact = len(starts), True
    table[LEFT, 0] = table[RIGHT, n - 1] = 0.0
    for i in range(n - 1):
        gap = ((ends[i + 1] - starts[i]) / ruler.scale - ruler.shift) + ruler.margin
        exact = exact and gap >= _LEAST_GAP
        table[GAPS, i] = max(gap, _LEAST_GAP)
        table[LINKS, i] = math.exp(-table[GAPS, i])
        table[LEFT, i + 1] = table[LINKS, i] * (1 + table[LEFT, i])
    for i in range(n - 2, -1, -1):
        table[RIGHT, i] = table[LINKS, i] * (1 + table[RIGHT, i + 1])
    value = 0.0
    if not ruler.wide:
        for i in range(n):
            value += math.log1p(table[LEFT, i] + table[RIGHT, i])
        return value, exact
    # The same recurrences for K - 1, which keeps its precision when K is nearly 1.
    table[BEFORE, 0] = after = 0.0
    for i in range(n - 1):
        table[BEFORE, i + 1] = (i + 1) * math.expm1(-table[GAPS, i]) + table[LINKS, i] * table[BEFORE, i]
    for i in range(n - 1, -1, -1):
        value += math.log1p((table[BEFORE, i] + after) / n)
        if i:
            after = (n - i) * math.expm1(-table[GAPS, i - 1]) + table[LINKS, i - 1] * after
    return value, exact


@jit
def _tangent_drop(scale: float, points: Floats, lows: Floats, highs: Floats, table: Floats) -> float:
    """Fill the gradient at the points last measured, and return their tangent plane's fall in the box."""
    n = len(points)
    for i in range(n):
        table[INVERSES, i] = 1 / (1 + table[LEFT, i] + table[RIGHT, i])
        table[BEFORE, i] = table[INVERSES, i] + (table[LINKS, i - 1] * table[BEFORE, i - 1] if i else 0.0)
    after = right_push = drop = 0.0
    for i in range(n - 1, -1, -1):
        after += table[INVERSES, i]
        left_push = 0.0
        if i:
            crossing = table[BEFORE, i - 1] * (1 + table[RIGHT, i]) + (1 + table[LEFT, i - 1]) * after
            left_push = table[LINKS, i - 1] * crossing
            after *= table[LINKS, i - 1]
        slope = table[GRADIENT, i] = right_push - left_push
        doubt = _ROUNDING * (right_push + left_push)
        drop += max((slope + doubt) * (points[i] - lows[i]), (slope - doubt) * (points[i] - highs[i])) / scale
        right_push = left_push
    return drop


@jit
def _fill_hessian(table: Floats, hessian: Floats) -> None:
    """The upper triangle, with the diagonal in `table[CURVATURE]`."""
    n = len(hessian)
    below = above = 0.0
    for i in range(n):
        k = n - 1 - i
        table[CURVATURE, i] = 0.0
        table[BEFORE, i] = -below - (1 + 2 * table[LEFT, i]) * table[INVERSES, i] ** 2
        table[AFTER, k] = -above - (1 + 2 * table[RIGHT, k]) * table[INVERSES, k] ** 2
        if k:
            below = (below + table[INVERSES, i] ** 2) * table[LINKS, i] ** 2
            above = (above + table[INVERSES, k] ** 2) * table[LINKS, k - 1] ** 2
    for j in range(n):
        similarity, between, total = 1.0, table[BEFORE, j], 0.0
        for k in range(j + 1, n):
            similarity *= table[LINKS, k - 1]
            entry = hessian[j, k] = similarity * (between + table[AFTER, k])
            between += table[INVERSES, k] ** 2
            total += entry
            table[CURVATURE, k] -= entry
        table[CURVATURE, j] -= total


@jit(fastmath=VECTOR_SUMS)
def _newton_step(table: Floats, hessian: Floats) -> None:
    """Solve for the free points' step, in scales, by an LDL' factorisation kept in the lower triangle."""
    n = len(hessian)
    pivots, scaled, step = table[BEFORE], table[AFTER], table[STEP]
    for j in range(n):
        pivots[j] = step[j] = 0.0
        if not table[FREE, j]:
            for k in range(j):
                hessian[j, k] = 0.0
            continue
        # Moving every point alike changes nothing, so the matrix needs a nudge to be definite.
        pivot, rest = (1 + 1e-9) * table[CURVATURE, j], -table[GRADIENT, j]
        for k in range(j):
            entry = hessian[k, j]
            for m in range(k):
                entry -= scaled[m] * hessian[k, m]
            scaled[k], hessian[j, k] = entry, entry * pivots[k]
            pivot -= entry * hessian[j, k]
            rest -= hessian[j, k] * step[k]
        if pivot > 1e-300:
            pivots[j], step[j] = 1 / pivot, rest
    for j in range(n):
        step[j] *= pivots[j]
    for j in range(n - 1, -1, -1):
        for k in range(j):
            step[k] -= hessian[j, k] * step[j]


@jit
def relax(
    ruler: Ruler, points: Floats, lows: Floats, highs: Floats, high: float, table: Floats, hessian: Floats
) -> tuple[float, int]:
    """Move `points` towards the minimum in the box. Returns a bound on that minimum, and the steps taken.

    The bound is the tangent plane's at the final points, so it holds however well the descent went.
    """
    n, trial = len(points), table[TRIAL]
    for i in range(n):
        points[i] = min(max(points[i], lows[i]), highs[i])
        table[GRADIENT, i], table[CURVATURE, i] = 0.0, 1.0
    value, exact = measure(ruler, points, points, table)
    if not exact:
        return -math.inf, 0
    steps = 0
    while True:
        drop = _tangent_drop(ruler.scale, points, lows, highs, table)
        bound = value - drop - 10 * _ROUNDING * (abs(value) + drop)
        if bound > high or steps > 30 + 2 * n:
            return bound, steps
        _fill_hessian(table, hessian)
        if value - bound <= max(0.5 * (high - value), 3e-13 * abs(value)):
            return bound, steps
        for i in range(n):
            table[FREE, i] = points[i] > lows[i] if table[GRADIENT, i] > 0 else points[i] < highs[i]
        blocked, reach = True, 1.0
        while blocked:
            _newton_step(table, hessian)
            steps += 1
            blocked, reach = False, 1.0
            for i in range(n):
                if table[STEP, i]:
                    room = ((highs[i] if table[STEP, i] > 0 else lows[i]) - points[i]) / ruler.scale
                    reach = min(reach, (1 + 1e-9) * room / table[STEP, i])
                    if not room:
                        blocked, table[FREE, i] = True, 0.0
        # Try the whole step, clipped to the box; then as far as the first wall; then less.
        length = 1.0
        for _ in range(12):
            for i in range(n):
                trial[i] = min(max(points[i] + length * table[STEP, i] * ruler.scale, lows[i]), highs[i])
            lower, exact = measure(ruler, trial, trial, table)
            if exact and lower <= value + 1e-15 * abs(value):
                break
            length = min(0.3 * length, reach)
        else:
            return bound, steps
        moved = False
        for i in range(n):
            moved = moved or points[i] != trial[i]
            points[i] = trial[i]
        if not moved:
            return bound, steps
        value = lower
