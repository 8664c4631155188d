"""Annealed swaps on the graph of near pairs, where K is so small that the redundancy is a sum over pairs.

Weights are K in units of that of the start's closest pair.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kentropy.kernels.base import Space
from kentropy.runtime.arrays import Floats, Indices, Mask
from kentropy.runtime.jit import INNER, jit
from kentropy.runtime.threads import parallel_map

Numbers = NDArray[np.int32]
Singles = NDArray[np.float32]

# A swap that costs this many temperatures is not considered.
_HOPELESS = 8.0
# Replacements from anywhere in its group that a chosen row tries on each visit.
_JUMPS = 8


class Graph(NamedTuple):
    """Row i has the neighbours `others[starts[i]:starts[i + 1]]`."""

    starts: Indices
    others: Numbers
    weights: Singles


class Limits(NamedTuple):
    settled: float  # a chosen row with less of a crowd has nothing to gain, and stays
    roomy: float  # a row with less of a crowd is an empty place, which any chosen row may move to
    heaviest: float  # no swap makes a pair of more weight


def near_pairs(space: Space, cutoff: float, weigh: Callable[[Floats], Floats]) -> Graph:
    """The rows nearer than `cutoff` to each other. `weigh` turns their distances into weights."""

    def look(rows: slice, one: Space, columns: slice, other: Space) -> tuple[Numbers, Numbers, Singles]:
        block = one.distances(other)
        places = np.flatnonzero(block < cutoff)
        first, second = np.divmod(places, len(other))
        first, second = (first + rows.start).astype(np.int32), (second + columns.start).astype(np.int32)
        once = first < second
        return first[once], second[once], weigh(block.ravel()[places[once]]).astype(np.float32)

    tiles = [pairs for *_, pairs in space.over_tile_pairs(look, "Finding near pairs")]
    ends = np.zeros(len(space), np.intp)
    for first, second, _ in tiles:
        _count(first, second, ends)
    starts = np.append(0, np.cumsum(ends))
    graph, ends = (
        Graph(starts, np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)),
        starts.copy(),
    )
    parallel_map(lambda pairs: _link(graph, *pairs, ends), tiles, threaded=False)
    return graph


@jit(allocates=False)
def _count(first: Numbers, second: Numbers, degrees: Indices) -> None:
    for pair in range(len(first)):
        degrees[first[pair]] += 1
        degrees[second[pair]] += 1


@jit(allocates=False)
def _link(graph: Graph, first: Numbers, second: Numbers, weights: Singles, ends: Indices) -> None:
    for pair in range(len(first)):
        for row, other in (first[pair], second[pair]), (second[pair], first[pair]):
            graph.others[ends[row]], graph.weights[ends[row]] = other, weights[pair]
            ends[row] += 1


@jit
def heaviest_pairs(graph: Graph, chosen: Mask) -> Floats:
    """For each row, its greatest weight to a chosen row."""
    found = np.zeros(len(chosen))
    for row in range(len(chosen)):
        for edge in range(graph.starts[row], graph.starts[row + 1] if chosen[row] else 0):
            found[graph.others[edge]] = max(found[graph.others[edge]], graph.weights[edge])
    return found


@jit(allocates=False)
def steepen(graph: Graph, chosen: Mask, crowd: Floats, knee: float, most: float) -> None:
    """Make the weights above `knee` rise as their cube, up to `most`."""
    for row in range(len(chosen)):
        for edge in range(graph.starts[row], graph.starts[row + 1]):
            weight = graph.weights[edge]
            if weight > knee:
                graph.weights[edge] = min(most, weight * (weight / knee) ** 2)
                if chosen[row]:
                    crowd[graph.others[edge]] += np.float64(graph.weights[edge]) - weight


@jit(allocates=False)
def add_weights(graph: Graph, rows: Indices, crowd: Floats) -> None:
    for row in rows:
        _spread(graph, row, 1.0, crowd)


@jit
def sweep(
    graph: Graph,
    chosen: Mask,
    crowd: Floats,
    groups: Indices,
    noise: Floats,
    drawn: int,
    temperature: float,
    limits: Limits,
) -> None:
    """Let each chosen row draw a replacement, from its neighbours and a few empty places.

    `crowd` is the sum of weights from each row to the chosen ones, and `groups` is sorted.
    `noise` holds numbers in [0, 1), and is read round and round from position `drawn`.
    """
    holes, firsts, count = np.empty(len(chosen), np.intp), np.zeros(groups[-1] + 2, np.intp), 0
    for row in range(len(chosen)):
        if not chosen[row] and crowd[row] < limits.roomy + temperature:
            holes[count] = row
            count += 1
        firsts[groups[row] + 1] = count
    for group in range(1, len(firsts)):
        firsts[group] = max(firsts[group], firsts[group - 1])
    for old in range(len(chosen)):
        if not chosen[old] or crowd[old] < limits.settled:
            continue
        group, start, stop = groups[old], graph.starts[old], graph.starts[old + 1]
        new, lowest = old, crowd[old] * (1 - 1e-6) + _jitter(noise, drawn, temperature)
        ceiling = crowd[old] + _HOPELESS * temperature
        drawn += 1
        for edge in range(np.uintp(start), np.uintp(stop)):
            other = np.uint32(graph.others[edge])
            score = crowd[other] - graph.weights[edge]
            if score < ceiling and not chosen[other] and groups[other] == group:
                score += _jitter(noise, drawn, temperature)
                drawn += 1
                if score < lowest:
                    new, lowest = graph.others[edge], score
        for _ in range(_JUMPS if firsts[group + 1] > firsts[group] else 0):
            hole = holes[firsts[group] + int(noise[drawn % len(noise)] * (firsts[group + 1] - firsts[group]))]
            drawn += 1
            if crowd[hole] < ceiling and not chosen[hole]:
                score = crowd[hole] + _jitter(noise, drawn, temperature)
                drawn += 1
                if score < lowest:
                    new, lowest = hole, score
        if new != old and (
            crowd[new] <= limits.heaviest or _is_clear(graph, chosen, old, new, limits.heaviest)
        ):
            chosen[old], chosen[new] = False, True
            _spread(graph, old, -1.0, crowd)
            _spread(graph, new, 1.0, crowd)


@jit(**INNER)
def _jitter(noise: Floats, drawn: int, temperature: float) -> float:
    """Gumbel noise, which makes the least score a Gibbs sample."""
    return temperature * np.log(1e-300 - np.log1p(-noise[drawn % len(noise)]))


@jit(**INNER)
def _is_clear(graph: Graph, chosen: Mask, old: int, new: int, limit: float) -> bool:
    for edge in range(graph.starts[new], graph.starts[new + 1]):
        if graph.weights[edge] > limit and chosen[graph.others[edge]] and graph.others[edge] != old:
            return False
    return True


@jit(**INNER)
def _spread(graph: Graph, row: int, sign: float, crowd: Floats) -> None:
    for edge in range(np.uintp(graph.starts[row]), np.uintp(graph.starts[row + 1])):
        crowd[np.uint32(graph.others[edge])] += sign * graph.weights[edge]
