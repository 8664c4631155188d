"""The part of D_K that lies between two consecutive atoms, the tail and the head. See docs/proofs.md.

An atom's level is log(τ_q / τ_p) there. With levels a at the tail and b at the head, the step s = b - a and
ψ(x) = eˣ - 1 - x, a link costs

    base + drift·a + tilt·s - Σ p log(1 - θ + θ·eˢ) + forward·ψ(s) + backward·ψ(-s) + tail·ψ(a) + head·ψ(b),

where the sum runs over the points in between, and θ is the head's share in covering each at equal levels.
That sum is the only term that is not convex. No term cancels another, however wide or narrow ℓ is.
"""

import math
from typing import NamedTuple

import numpy as np

from kentropy.runtime.arrays import Floats
from kentropy.runtime.jit import jit
from kentropy.solvers.coresets.line.chain import Line

# A link longer than this, in units of ℓ, is worked out in logs.
_LONG = 2.0
_SERIES = tuple(1 / math.factorial(order) for order in range(10, 1, -1))


class Factor(NamedTuple):
    """A coefficient of ψ, and its log for when it underflows."""

    value: float
    log: float


class Link(NamedTuple):
    base: float
    drift: float
    tilt: float
    forward: Factor
    backward: Factor
    tail: Factor
    head: Factor
    length: float  # in units of ℓ; infinite to an end
    rise: float  # of log τ_p, from tail to head
    mass: float  # of the points in between
    points: int  # how many they are


# The rows of `cover`, scratch with a column for each point in between.
_MASS, _SHARE, _LOGIT = range(3)


@jit(inline="always")
def new_cover(line: Line) -> Floats:
    return np.empty((3, len(line.masses)))


@jit(no_cpython_wrapper=True)
def softplus(x: float) -> float:
    return max(x, 0.0) + math.log1p(math.exp(-abs(x)))


@jit(no_cpython_wrapper=True, forceinline=True)
def psi(factor: Factor, x: float) -> float:
    """The factor times eˣ - 1 - x."""
    if abs(x) > 0.1:
        return math.exp(factor.log + x) - factor.value * (1 + x)
    series = 0.0
    for coefficient in _SERIES:
        series = series * x + coefficient
    return factor.value * x * x * series


@jit(no_cpython_wrapper=True)
def blend(logit: float, step: float) -> tuple[float, float]:
    """log(1 - θ + θ·eˢ) and its slope, from the logit of θ."""
    slope = 1 / (1 + math.exp(-logit - step))
    if abs(step) < 1:
        return math.log1p(math.expm1(step) / (1 + math.exp(-logit))), slope
    if logit > 0:
        return step + softplus(-logit - step) - softplus(-logit), slope
    return softplus(logit + step) - softplus(logit), slope


@jit(no_cpython_wrapper=True, _nrt=False)
def concave_terms(link: Link, cover: Floats, step: float) -> tuple[float, float]:
    """tilt·s - Σ p log(1 - θ + θ·eˢ), and its slope."""
    value, slope, growth = link.tilt * step, link.tilt, math.expm1(step)
    for point in range(link.points):
        if abs(step) < 1:
            gain = cover[_SHARE, point] * growth
            term, share = math.log1p(gain), (cover[_SHARE, point] + gain) / (1 + gain)
        else:
            term, share = blend(cover[_LOGIT, point], step)
        value -= cover[_MASS, point] * term
        slope -= cover[_MASS, point] * share
    return value, slope


@jit(no_cpython_wrapper=True)
def _factor(log: float) -> Factor:
    return Factor(math.exp(log), log)


@jit
def link_between(line: Line, tail: int, head: int, cover: Floats) -> Link:
    """The link's coefficients. Fills `cover`."""
    positions, logs = line.positions, line.log_typical
    length = (positions[head] - positions[tail]) / line.scale
    similarity, spread = math.exp(-length), -math.expm1(-2 * length)
    log_pull, log_own = -length - math.log(spread), math.log(math.tanh(length / 2) / 2)
    base = drift = tilt = mass = rise = 0.0
    count = 0
    if length == math.inf:
        atom = head if tail == 0 else tail
        for point in range(tail + 1, head):
            distance = abs(positions[point] - positions[atom]) / line.scale
            base += line.masses[point] * (logs[point] - logs[atom] + distance)
            drift += line.masses[point] * math.expm1(-distance)
        tilt = drift if tail == 0 else 0.0
    else:
        rise, count = logs[head] - logs[tail], head - tail - 1
    growth = math.expm1(rise)
    for place in range(count):
        point = tail + 1 + place
        behind = (positions[point] - positions[tail]) / line.scale
        ahead = (positions[head] - positions[point]) / line.scale
        from_tail, from_head = -math.expm1(-behind), -math.expm1(-ahead)
        # τ_q at the point is α times that at the tail plus β times that at the head.
        tail_part, head_part = from_head * (2 - from_head) / spread, from_tail * (2 - from_tail) / spread
        sag = from_tail * from_head / (1 + similarity)  # 1 - α - β
        if length < _LONG:
            alpha, beta = (1 - from_tail) * tail_part, (1 - from_head) * head_part
            odds = beta * (1 + growth) / alpha
            logit, share = math.log(odds), odds / (1 + odds)
            shortfall = logs[point] - logs[tail] - math.log1p(beta * growth - sag)
        else:
            beta = math.exp(-ahead) * head_part
            by_tail = logs[tail] - behind + math.log(tail_part)
            by_head = logs[head] - ahead + math.log(head_part)
            logit = by_head - by_tail
            share = 1 / (1 + math.exp(-logit))
            shortfall = logs[point] - max(by_tail, by_head) - softplus(-abs(logit))
        weight = line.masses[point]
        cover[_MASS, place], cover[_SHARE, place], cover[_LOGIT, place] = weight, share, logit
        base += weight * shortfall
        drift -= weight * sag
        tilt += weight * beta
        mass += weight
    forward, backward = _factor(log_pull + logs[head]), _factor(log_pull + logs[tail])
    at_tail, at_head = _factor(log_own + logs[tail]), _factor(log_own + logs[head])
    return Link(base, drift, tilt, forward, backward, at_tail, at_head, length, rise, mass, count)
