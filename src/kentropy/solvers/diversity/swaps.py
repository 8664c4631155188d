"""The jitted parts of the diversity search: rating every row, and annealed swaps within a pool."""

import math
from typing import NamedTuple

import numpy as np

from kentropy.kernels.profile import similarity
from kentropy.runtime import simd
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.jit import INNER, VECTOR_SUMS, jit

# More than the rounding error that running sums of K gather, so that the filter stays a lower bound.
_SLACK = 1e-13


@jit
def crowding(distances: Floats, rate: float, power: int, summed: bool) -> Floats:
    """Four numbers for each column of an (atoms, rows) block, whose width is a whole number of vectors.

    They are its nearest atom, -log K to the nearest and to the second nearest, and the sum of K over all but
    the nearest in units of the second's (1 unless `summed`).
    """
    atoms, rows = distances.shape
    found = np.empty((4, rows), distances.dtype)
    for start in range(0, rows, simd.lanes(distances)):
        nearest = total = simd.splat(distances, 0.0)
        first = second = simd.splat(distances, 1e30)
        for atom in range(atoms):
            exponent = simd.load(distances, atom * rows + start) * rate
            if power == 2:
                exponent = exponent * exponent * 0.5
            simd.store(distances, atom * rows + start, exponent)
            nearest = simd.if_less(exponent, first, atom, nearest)
            first, second = simd.minimum(first, exponent), simd.minimum(second, simd.maximum(first, exponent))
        for atom in range(atoms if summed else 0):
            beyond = simd.maximum(simd.load(distances, atom * rows + start) - second, 0.0)
            total = total + similarity(beyond, 1.0, 1, False)
        simd.store(found, start, nearest)
        simd.store(found, rows + start, first)
        simd.store(found, 2 * rows + start, second)
        simd.store(found, 3 * rows + start, simd.maximum(total - 1.0, 1.0))
    return found


class Pool(NamedTuple):
    """Candidates for some of the slots, the rest of the selection being held still."""

    between: Floats  # K
    background: Floats  # the sum of K to the rows held still
    costs: Floats  # what a candidate adds to the held rows' log d, less its quality
    groups: Indices
    ceiling: float  # running sums count no K as more than this, so that tiny ones survive in them
    limit: float  # no swap may make a pair more similar than this


@jit
def step_cost(candidates: int, slots: int) -> int:
    """Rough nanoseconds to filter a pool for one slot."""
    return candidates + 3 * slots + 50


@jit
def anneal(pool: Pool, chosen: Indices, noise: Floats, heat: float, budget: float) -> None:
    """Lower Σ log d + cost over `chosen` with about `budget` nanoseconds of work; leave the best state seen.

    Each slot in turn takes the candidate of least score plus `noise` times the temperature. With Gumbel
    noise that is Gibbs sampling. The temperature falls from `heat`, and then descent runs to a standstill.
    """
    between, size, slots = pool.between, len(pool.groups), len(chosen)
    ceiling, slack = pool.ceiling, _SLACK * pool.ceiling
    crowd, barred, bounds, shares = np.zeros(size), np.zeros(size), np.empty(size), np.empty(slots)
    for row in chosen:
        barred[row] = np.inf
        for other in range(size):
            crowd[other] += min(between[row, other], ceiling)
    best, change, best_change = chosen.copy(), 0.0, 0.0
    work, step, idle = 0.0, 0, 0
    while idle < slots and work < 2 * budget:
        temperature = heat * 0.03 ** (work / budget) if work < budget else 0.0
        slot = step % slots
        old, offset = chosen[slot], step * 7919 % (len(noise) - size)
        step += 1
        least, most = 1.0, 0.0
        for other in range(slots):
            row = chosen[other]
            shares[other] = 1 / max(1.0, 1 - ceiling + pool.background[row] + crowd[row] - between[old, row])
            if other != slot:
                least, most = min(least, shares[other]), max(most, shares[other])
        current = _score(pool, chosen, shares, slot, old)
        anchor = max(0.0, pool.background[old] + crowd[old] - ceiling - slack)
        level, group, jitter = math.log1p(anchor), pool.groups[old], noise[offset:]
        for row in range(size):
            near = max(0.0, crowd[row] - min(between[old, row], ceiling) - slack)
            count = near + pool.background[row]
            bound = level + (count - anchor) / (1 + count) + least * near * (1 - min(most, near) / 2)
            bound += pool.costs[row] - pool.costs[old] + temperature * jitter[row] + barred[row]
            bounds[row] = bound if pool.groups[row] == group else np.inf
        new, lowest, gain = old, current * (1 - 1e-12) + temperature * jitter[old], 0.0
        for row in range(size):
            if bounds[row] < lowest:
                score = _score(pool, chosen, shares, slot, row) + (pool.costs[row] - pool.costs[old])
                work += slots + 20
                if score + temperature * jitter[row] < lowest and _is_clear(pool, chosen, slot, row):
                    new, lowest, gain = row, score + temperature * jitter[row], current - score
        work += step_cost(size, slots)
        idle = idle + 1 if new == old and temperature == 0 else 0
        if new != old:
            chosen[slot], barred[old], barred[new] = new, 0.0, np.inf
            for row in range(size):
                crowd[row] += min(between[new, row], ceiling) - min(between[old, row], ceiling)
            change -= gain
            if change < best_change or (heat == 0 and gain > 0):
                best_change = change
                for other in range(slots):
                    best[other] = chosen[other]
    for slot in range(slots):
        chosen[slot] = best[slot]


@jit(**INNER)
def _is_clear(pool: Pool, chosen: Indices, slot: int, row: int) -> bool:
    for other in range(len(chosen) if pool.limit < 1 else 0):
        if other != slot and pool.between[row, chosen[other]] > pool.limit:
            return False
    return True


@jit(fastmath=VECTOR_SUMS, **INNER)
def _score(pool: Pool, chosen: Indices, shares: Floats, slot: int, row: int) -> float:
    """What `row` adds to Σ log d in `slot`, the others having 1 / d = `shares`. Nothing here cancels."""
    similar = pool.between[row]
    count, first, second = pool.background[row], 0.0, 0.0
    for other in range(len(chosen)):
        near = similar[np.uintp(chosen[other])] * (other != slot)
        count += near
        first += near * shares[other]
        second += (near * shares[other]) ** 2
    if first < 1e-4:
        return math.log1p(count) + first - second / 2
    product = 1.0
    for other in range(len(chosen)):
        product *= 1 + similar[np.uintp(chosen[other])] * (other != slot) * shares[other]
    return math.log1p(count) + np.log(product)
