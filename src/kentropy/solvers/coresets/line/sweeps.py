"""Shortest paths over the corners of cells of levels, which bound every level in between.

Along one level, a link's concave terms lie above their chord. So does each exponential, once its values at
the corners of a cell of width h are shrunk by exp(-h²/8) (Hoeffding's lemma). A path's cost is therefore at
least a multilinear blend of its shrunk costs at the corners, and so at least the least of them.
"""

import math
from typing import NamedTuple

import numpy as np

from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.jit import jit
from kentropy.solvers.coresets.line.chain import Line
from kentropy.solvers.coresets.line.links import Factor, Link, concave_terms, link_between, new_cover, psi
from kentropy.solvers.coresets.line.relaxation import FILL_WORK, LINK_WORK, PROBE_WORK

# The concave terms are read from the chords of a table, unless it would need more knots than this.
_MOST_KNOTS = 512
# Counted work for a pair of corners.
_PAIR_WORK = 8.0


class Graph(NamedTuple):
    """Links between numbered nodes, each an atom of one rank at one point, and the nodes' corners."""

    tails: Indices
    heads: Indices
    steps: Floats  # the (low, high) that each link allows
    points: Indices  # of each node
    starts: Indices  # of each node's corners, which are in order of level
    levels: Floats
    widths: Floats  # of the wider cell at each corner
    prices: Floats  # what a unit of weight earns at each point: a multiplier of w ≥ 0


class Marks(NamedTuple):
    """What the sweeps leave at each corner. The backward one sees only paths under the ceiling."""

    before: Floats  # the least cost from the left end
    after: Floats
    previous: Indices
    incoming: Floats  # the greatest curvature of a link that arrives
    outgoing: Floats
    steps: Floats  # for each link, the (low, high) that it still needs


class Course(NamedTuple):
    backward: bool
    ceiling: float
    slack: float  # what the table of a link's concave terms may lose


class _Scratch(NamedTuple):
    cover: Floats
    knots: Floats  # of the table; NaN until needed
    head_terms: Floats
    head_curvatures: Floats


@jit
def sweep(
    line: Line, graph: Graph, marks: Marks, course: Course, link: int, work: float
) -> tuple[int, float]:
    """Follow links from `link` on, until `work` is spent. Returns the next link and the work spent."""
    size, spent = len(graph.levels), 0.0
    scratch = _Scratch(new_cover(line), np.empty(_MOST_KNOTS + 2), np.empty(size), np.empty(size))
    while spent < work and 0 <= link < len(graph.tails):
        spent += _follow(line, graph, marks, course, link, scratch)
        link += -1 if course.backward else 1
    return link, spent


@jit(no_cpython_wrapper=True, _nrt=False)
def _follow(line: Line, graph: Graph, marks: Marks, course: Course, link: int, scratch: _Scratch) -> float:
    """Try each pair of the link's corners whose cells hold a step that it allows. Returns the work spent."""
    levels, widths, before, after = graph.levels, graph.widths, marks.before, marks.after
    tail, head = graph.tails[link], graph.heads[link]
    corners, first, stop = (
        range(graph.starts[tail], graph.starts[tail + 1]),
        graph.starts[head],
        graph.starts[head + 1],
    )
    while course.backward and first < stop and after[first] == math.inf:
        first += 1
    while course.backward and first < stop and after[stop - 1] == math.inf:
        stop -= 1
    if first == stop or not len(corners):
        return 0.0
    left, right = graph.points[tail], graph.points[head]
    terms = link_between(line, left, right, scratch.cover)
    tail_price, head_price = _prices(terms.length, graph.prices[left], graph.prices[right])
    widest = 0.0
    for corner in corners:
        widest = max(widest, widths[corner])
    for other in range(first, stop):
        widest = max(widest, widths[other])
        scratch.head_terms[other], scratch.head_curvatures[other] = _own_terms(
            terms.head, head_price, line.log_typical[right], levels[other], widths[other]
        )
    low, high = graph.steps[link, 0], graph.steps[link, 1]
    least = max(low - 2 * widest, levels[first] - levels[corners.stop - 1])
    most = min(high + 2 * widest, levels[stop - 1] - levels[corners.start])
    density, pairs, probes = _clear_table(terms, scratch.knots, most - least, course.slack), 0, 0

    for corner in corners:
        if before[corner] == math.inf:
            continue
        level, width = levels[corner], widths[corner]
        at_tail, tail_curvature = _own_terms(terms.tail, tail_price, line.log_typical[left], level, width)
        at_tail += terms.base + terms.drift * level
        while first < stop and levels[first] - level < least:
            first += 1
        for other in range(first, stop):
            step, reach = levels[other] - level, width + widths[other]
            if step > most:
                break
            if step + reach < low or step - reach > high or (course.backward and after[other] == math.inf):
                continue
            concave, probed = _look_up(terms, scratch, least, density, step)
            shrink = (width * width + widths[other] * widths[other]) / 8
            cost = at_tail + scratch.head_terms[other] + concave
            cost += _shrunk(terms.forward, step, shrink) + _shrunk(terms.backward, -step, shrink)
            pairs, probes = pairs + 1, probes + probed
            if not course.backward:
                if before[corner] + cost < before[other]:
                    before[other], marks.previous[other] = before[corner] + cost, corner
            elif before[corner] + cost + after[other] <= course.ceiling:
                after[corner] = min(after[corner], cost + after[other])
                # Far outside the steps allowed, a steep exponential is no reason to split a cell.
                inside = min(max(step, low - 1), high + 1)
                curvature = _curvature(terms.forward, inside) + _curvature(terms.backward, -inside)
                marks.outgoing[corner] = max(marks.outgoing[corner], curvature + tail_curvature)
                marks.incoming[other] = max(marks.incoming[other], curvature + scratch.head_curvatures[other])
                marks.steps[link, 0] = min(marks.steps[link, 0], max(step - reach, low))
                marks.steps[link, 1] = max(marks.steps[link, 1], min(step + reach, high))
    row_work = (right - left) * (FILL_WORK + PROBE_WORK * probes)
    return float(LINK_WORK + _PAIR_WORK * (pairs + 3 * len(corners)) + row_work)


@jit(no_cpython_wrapper=True)
def _prices(length: float, at_tail: float, at_head: float) -> tuple[float, float]:
    """The link's part of -Σ price·w, as factors of τ_q at its tail and head: K⁻¹ is tridiagonal."""
    traded, own = (at_head - at_tail) / (2 * math.sinh(length)), math.tanh(length / 2) / 2
    return traded - own * at_tail, -traded - own * at_head


@jit(no_cpython_wrapper=True, _nrt=False)
def _clear_table(terms: Link, knots: Floats, extent: float, slack: float) -> float:
    """The knots to a unit of step, or 0 for no table. The terms curve by at most a quarter of the mass."""
    needed = 1 + extent * math.sqrt(terms.mass / (32 * slack))
    if not (extent > 0 and needed < _MOST_KNOTS):
        return 0.0
    for knot in range(int(needed) + 2):
        knots[knot] = np.nan
    return int(needed) / extent


@jit(no_cpython_wrapper=True, _nrt=False, forceinline=True)
def _look_up(terms: Link, scratch: _Scratch, origin: float, density: float, step: float) -> tuple[float, int]:
    """At most the concave terms at `step`, and how many times they were worked out for it."""
    if not density:
        return concave_terms(terms, scratch.cover, step)[0], 1
    knots, place, probes = scratch.knots, (step - origin) * density, 0
    knot = int(place)
    for near in range(knot, knot + 2):
        if math.isnan(knots[near]):
            knots[near] = concave_terms(terms, scratch.cover, origin + near / density)[0]
            probes += 1
    return knots[knot] + (place - knot) * (knots[knot + 1] - knots[knot]), probes


@jit(no_cpython_wrapper=True, forceinline=True)
def _shrunk(factor: Factor, x: float, shrink: float) -> float:
    """The factor times ψ(x), with its exponential shrunk by exp(-shrink)."""
    if shrink > 1:
        return math.exp(factor.log + x - shrink) - factor.value * (1 + x)
    return psi(factor, x - shrink) - factor.value * shrink


@jit(no_cpython_wrapper=True, forceinline=True)
def _curvature(factor: Factor, x: float) -> float:
    """Just over the factor times eˣ."""
    return factor.value * (1 + x + x * x) if abs(x) < 0.5 else math.exp(factor.log + x)


@jit(no_cpython_wrapper=True)
def _own_terms(
    factor: Factor, price: float, log_typical: float, level: float, width: float
) -> tuple[float, float]:
    """The shrunk terms in one level alone, with `price` times τ_q, and their curvature."""
    shrink = width * width / 8
    value, curvature = _shrunk(factor, level, shrink), _curvature(factor, level)
    if price:
        priced = price * math.exp(log_typical + level)
        value += priced * math.exp(-shrink) if price > 0 else priced
        curvature += max(priced, 0.0)
    return value, curvature
