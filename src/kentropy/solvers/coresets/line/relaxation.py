"""The least that a link can cost when it chooses its own two levels.

The best common level has a closed form, which leaves a function of the step alone: convex terms plus
concave ones. Weights that are not negative keep the step within the link's length of -rise.
"""

import math
from typing import NamedTuple

import numpy as np

from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.jit import jit
from kentropy.runtime.threads import parallel_map, spans
from kentropy.solvers.coresets.line.chain import Line
from kentropy.solvers.coresets.line.links import (
    Factor,
    Link,
    blend,
    concave_terms,
    link_between,
    new_cover,
    psi,
    softplus,
)
from kentropy.solvers.proofs.allowance import Allowance

_NEWTON_STEPS = 4
# Pieces between looks at the work spent. More keep the threads busier.
_BATCH = 32
# Past these a link's bound stays valid, but may be looser than was asked.
_MOST_PROBES, _MOST_DEPTH = 200, 48
# Counted work: to fill or probe one point, for a link apart from its points, and in one piece.
FILL_WORK, PROBE_WORK, LINK_WORK, _PIECE_WORK = 30.0, 10.0, 200.0, 5e6


class Relaxed(NamedTuple):
    """For each link, a lower bound on its cost, and the (low, high) that hold all that is within its room."""

    costs: Floats
    steps: Floats
    tail_levels: Floats
    head_levels: Floats


class _Probe(NamedTuple):
    step: float
    concave: float
    convex: float
    concave_slope: float
    convex_slope: float


def relax(
    line: Line, tails: Indices, heads: Indices, rooms: Floats, slack: float, allowance: Allowance
) -> Relaxed | None:
    """Bounds within `slack` of each least cost, or None if the allowance ends.

    An infinite slack gives quick estimates in place of bounds.
    """
    relaxed = Relaxed(np.empty(len(tails)), *np.empty((3, len(tails), 2)))
    pieces = np.cumsum(LINK_WORK + FILL_WORK * (heads - tails)) // _PIECE_WORK
    cuts = [0, *(np.flatnonzero(np.diff(pieces)) + 1).tolist(), len(tails)]

    def relax_piece(piece: int) -> float:
        if allowance.out_of_time():
            return math.nan
        return float(_relax(line, tails, heads, rooms, slack, cuts[piece], cuts[piece + 1], relaxed))

    for batch in spans(len(cuts) - 1, _BATCH):
        work = sum(parallel_map(relax_piece, range(batch.start, batch.stop)))
        if math.isnan(work):
            return None
        allowance.spent += work
        if allowance.used_up():
            return None
    return relaxed


@jit
def _relax(
    line: Line,
    tails: Indices,
    heads: Indices,
    rooms: Floats,
    slack: float,
    start: int,
    stop: int,
    out: Relaxed,
) -> float:
    cover, pending, work = new_cover(line), np.empty((_MOST_DEPTH, 5)), 0.0
    for at in range(start, stop):
        link = link_between(line, tails[at], heads[at], cover)
        # At step 0 the best common level is `level`, and moving it by x costs `weight`·ψ(x).
        log_own = max(link.tail.log, link.head.log) + softplus(-abs(link.tail.log - link.head.log))
        level = softplus(np.log(-link.drift) - log_own)
        weight = Factor(link.tail.value + link.head.value - link.drift, log_own + level)
        least, low, high, probes = 0.0, 0.0, 0.0, 0
        if link.length < math.inf:
            least, low, high, probes = _least_over_steps(link, weight.value, cover, rooms[at], slack, pending)
        out.costs[at] = link.base - psi(weight, -level) + least
        excess = rooms[at] / weight.value
        up, down = level + math.sqrt(2 * excess), level - excess - math.sqrt(2 * excess)
        at_low, at_high = blend(link.rise, low)[0], blend(link.rise, high)[0]
        out.steps[at, 0], out.steps[at, 1] = low, high
        out.tail_levels[at, 0], out.tail_levels[at, 1] = down - at_high, up - at_low
        out.head_levels[at, 0], out.head_levels[at, 1] = down + (low - at_low), up + (high - at_high)
        work += LINK_WORK * (1 + probes / 3) + (heads[at] - tails[at]) * (FILL_WORK + probes * PROBE_WORK)
    return work


@jit(no_cpython_wrapper=True, _nrt=False)
def _probe(link: Link, weight: float, cover: Floats, step: float) -> _Probe:
    concave, concave_slope = concave_terms(link, cover, step)
    blended, share = blend(link.rise, step)
    forward, backward = psi(link.forward, step), psi(link.backward, -step)
    convex = forward + backward + weight * blended - link.head.value * step
    slope = forward - backward + (link.forward.value + link.backward.value) * step
    return _Probe(step, concave, convex, concave_slope, slope + weight * share - link.head.value)


@jit(no_cpython_wrapper=True, _nrt=False)
def _least_over_steps(
    link: Link, weight: float, cover: Floats, room: float, slack: float, pending: Floats
) -> tuple[float, float, float, int]:
    """A lower bound, the range of the steps that cost at most `room` more, and the count of probes."""
    lowest, highest = min(-link.length - link.rise, 0.0), max(link.length - link.rise, 0.0)
    least_curvature = 2 * math.exp((link.forward.log + link.backward.log) / 2) - link.mass / 4
    best, probes = _probe(link, weight, cover, 0.0), 1
    for _ in range(_NEWTON_STEPS):
        slope = best.concave_slope + best.convex_slope
        curvature = math.exp(link.forward.log + best.step) + math.exp(link.backward.log - best.step)
        move = min(max(-slope / (curvature + weight / 4 + 1e-300), -1.0), 1.0)
        if abs(move * slope) <= 1e-3 * min(slack, abs(link.base)):
            break
        trial = _probe(link, weight, cover, min(max(best.step + move, lowest), highest))
        probes += 1
        if trial.concave + trial.convex >= best.concave + best.convex:
            break
        best = trial
    value, slope = best.concave + best.convex, best.concave_slope + best.convex_slope
    if slack == math.inf:
        return value, lowest, highest, probes
    if slope * slope < 2 * slack * least_curvature:
        centre, radius = best.step - slope / least_curvature, math.sqrt(2 * room / least_curvature)
        bound = value - slope * slope / (2 * least_curvature)
        return bound, max(centre - radius, lowest), min(centre + radius, highest), probes

    # Go from left to right, halving each interval until its bound is close enough.
    left, depth = _probe(link, weight, cover, lowest), 2
    _store(pending, 0, _probe(link, weight, cover, highest))
    _store(pending, 1, best)
    bound, low, high = value, best.step, best.step
    while depth:
        top = depth - 1
        right = _Probe(pending[top, 0], pending[top, 1], pending[top, 2], pending[top, 3], pending[top, 4])
        value, floor = min(value, right.concave + right.convex), _floor_between(left, right)
        if floor < value - slack and probes < _MOST_PROBES and depth < _MOST_DEPTH:
            # Halving on this scale crosses a range of any size in a few probes.
            middle = math.sinh((math.asinh(left.step) + math.asinh(right.step)) / 2)
            _store(pending, depth, _probe(link, weight, cover, min(max(middle, left.step), right.step)))
            depth, probes = depth + 1, probes + 1
            continue
        if floor <= value + room:
            bound, low, high = min(bound, floor), min(low, left.step), max(high, right.step)
        left, depth = right, top
    return bound, low, high, probes + 2


@jit(no_cpython_wrapper=True, _nrt=False)
def _store(pending: Floats, depth: int, probe: _Probe) -> None:
    for field in range(len(probe)):
        pending[depth, field] = probe[field]


@jit(no_cpython_wrapper=True)
def _floor_between(left: _Probe, right: _Probe) -> float:
    """The concave terms lie above their chord, and the convex ones above their tangents at both ends."""
    width, floor = right.step - left.step, min(left.concave + left.convex, right.concave + right.convex)
    if width > 0:
        crossing = (left.convex - right.convex + right.convex_slope * width) / (
            right.convex_slope - left.convex_slope
        )
        crossing = min(crossing, width) if crossing > 0 else 0.0
        tangent = min(
            left.convex + left.convex_slope * crossing, right.convex - right.convex_slope * (width - crossing)
        )
        floor = min(floor, tangent + left.concave + (right.concave - left.concave) * crossing / width)
    return floor - 1e-15 * (abs(left.concave) + abs(left.convex) + abs(right.concave) + abs(right.convex))
