"""Shortest paths over the corners of cells of levels, which bound every level in between.

Along one level, a link's concave terms lie above their chord. So does each exponential, once its values at
the corners of a cell of width h are shrunk by exp(-h²/8) (Hoeffding's lemma). A path's cost is therefore at
least a multilinear blend of its shrunk costs at the corners, and so at least the least of them.
"""

import math
from typing import NamedTuple

import numpy as np

from kentropy.arrays import Floats, Indices
from kentropy.coresets.line.chain import Line
from kentropy.coresets.line.links import Factor, concave_terms, link_between, new_cover, psi
from kentropy.coresets.line.relaxation import FILL_WORK, LINK_WORK, PROBE_WORK
from kentropy.jit import jit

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


@jit
def sweep(
    line: Line,
    graph: Graph,
    marks: Marks,
    link: int,
    backward: bool,
    ceiling: float,
    slack: float,
    work: float,
) -> tuple[int, float]:
    """Follow links from `link` on, until `work` is spent. Returns the next link and the work spent.

    The table of a link's concave terms may lose `slack`.
    """
    cover, knots, at_heads = new_cover(line), np.empty(_MOST_KNOTS + 2), np.empty((2, len(graph.levels)))
    levels, widths, before, after = graph.levels, graph.widths, marks.before, marks.after
    spent, direction = 0.0, -1 if backward else 1
    link -= direction
    while spent < work and 0 <= link + direction < len(graph.tails):
        link += direction
        tail, head = graph.tails[link], graph.heads[link]
        first, stop = graph.starts[head], graph.starts[head + 1]
        while backward and first < stop and before[first] + after[first] > ceiling:
            first += 1
        while backward and first < stop and before[stop - 1] + after[stop - 1] > ceiling:
            stop -= 1
        corners = range(graph.starts[tail], graph.starts[tail + 1])
        if first == stop or not len(corners):
            continue
        left, right = graph.points[tail], graph.points[head]
        terms = link_between(line, left, right, cover)
        # An atom's weight is linear in τ_q there and at its two neighbours.
        pull, own = 0.5 / math.sinh(terms.length), math.tanh(terms.length / 2) / 2
        traded = pull * (graph.prices[right] - graph.prices[left])
        tail_price, head_price = traded - own * graph.prices[left], -traded - own * graph.prices[right]
        head_width = tail_width = 0.0
        for corner in range(first, stop):
            at_heads[0, corner], at_heads[1, corner] = _own_terms(
                terms.head, head_price, line.log_typical[right], levels[corner], widths[corner]
            )
            head_width = max(head_width, widths[corner])
        for corner in corners:
            tail_width = max(tail_width, widths[corner])

        low, high = graph.steps[link, 0], graph.steps[link, 1]
        origin = max(low - tail_width - head_width, levels[first] - levels[corners.stop - 1])
        extent = min(high + tail_width + head_width, levels[stop - 1] - levels[corners.start]) - origin
        # The concave terms curve by at most a quarter of the mass.
        needed = 1 + extent * math.sqrt(terms.mass / (32 * slack))
        tabled = extent > 0 and needed < _MOST_KNOTS
        density = int(needed) / extent if tabled else 0.0
        for knot in range(int(needed) + 2 if tabled else 0):
            knots[knot] = np.nan
        pairs = probes = 0
        for corner in corners:
            if before[corner] == math.inf:
                continue
            level, width = levels[corner], widths[corner]
            at_tail, tail_curvature = _own_terms(terms.tail, tail_price, line.log_typical[left], level, width)
            at_tail += terms.base + terms.drift * level
            while first < stop and levels[first] - level < low - tail_width - head_width:
                first += 1
            for other in range(first, stop):
                step, reach = levels[other] - level, width + widths[other]
                if step > high + width + head_width:
                    break
                if step + reach < low or step - reach > high:
                    continue
                if backward and before[other] + after[other] > ceiling:
                    continue
                if tabled:
                    place = max((step - origin) * density, 0.0)
                    knot = int(place)
                    for near in range(knot, knot + 2):
                        if math.isnan(knots[near]):
                            knots[near] = concave_terms(terms, cover, origin + near / density)[0]
                            probes += 1
                    concave = knots[knot] + (place - knot) * (knots[knot + 1] - knots[knot])
                else:
                    concave = concave_terms(terms, cover, step)[0]
                    probes += 1
                shrink = (width * width + widths[other] * widths[other]) / 8
                cost = at_tail + at_heads[0, other] + concave
                cost += _shrunk(terms.forward, step, shrink) + _shrunk(terms.backward, -step, shrink)
                pairs += 1
                if not backward:
                    if before[corner] + cost < before[other]:
                        before[other], marks.previous[other] = before[corner] + cost, corner
                elif before[corner] + cost + after[other] <= ceiling:
                    after[corner] = min(after[corner], cost + after[other])
                    # Far outside the steps allowed, a steep exponential is no reason to split a cell.
                    inside = min(max(step, low - 1), high + 1)
                    curvature = _curvature(terms.forward, inside) + _curvature(terms.backward, -inside)
                    marks.outgoing[corner] = max(marks.outgoing[corner], curvature + tail_curvature)
                    marks.incoming[other] = max(marks.incoming[other], curvature + at_heads[1, other])
                    marks.steps[link, 0] = min(marks.steps[link, 0], max(step - reach, low))
                    marks.steps[link, 1] = max(marks.steps[link, 1], min(step + reach, high))
        spent += LINK_WORK + _PAIR_WORK * (pairs + 3 * len(corners))
        spent += (right - left) * (FILL_WORK + PROBE_WORK * probes)
    return link + direction, spent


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
