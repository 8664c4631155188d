"""k-medoids by eager swaps (the FasterPAM rule of Schubert and Rousseeuw), with no large distance matrix."""

import numpy as np

from kentropy.arrays import Floats, Indices
from kentropy.baselines.starts import random_part, spread_rows
from kentropy.jit import jit
from kentropy.kernels.base import BLOCK_ENTRIES, Space
from kentropy.kernels.matrix import tabulated_if_costly
from kentropy.threads import parallel_map, spans

# Past this many rows, or 16 a medoid, the swaps see a random part of them.
_SEARCH_ROWS = 1 << 14
_PASSES = 30
# A swap must lower the total distance by this share of it, which rounding alone cannot do.
_LEAST_GAIN = 1e-9
# Objects that have nothing in common are infinitely far apart; count that as this many scales.
_FAR = 1e3


def rows_seen(count: int, n: int) -> int:
    return min(count, max(_SEARCH_ROWS, 16 * n))


def medoids(space: Space, masses: Floats, n: int, length: float, rng: np.random.Generator) -> Indices:
    """`n` of the distinct rows of `space` for which no swap lowers the mean distance to the nearest."""
    order, count = rng.permutation(len(space)), rows_seen(len(space), n)
    order, masses = random_part(masses, count, rng) if count < len(space) else (order, masses[order])
    space = tabulated_if_costly(space.take(order).coarse(length))

    def distances(rows: Indices | slice) -> Floats:
        block = space.take(rows).distances(space)
        if block.max() == np.inf:
            block[block == np.inf] = _FAR * length
        return block

    # A medoid that is far from everything and never swapped gives every row a second-nearest.
    far = 4 * float(distances(slice(0, 1)).max())
    rows, table = spread_rows(distances, masses, n, far, rng), np.full((count, n + 1), far)
    for span in spans(n, BLOCK_ENTRIES // count):
        table[:, span] = distances(rows[span]).T
    owners, first, second = np.empty(count, dtype=np.intp), np.empty(count), np.empty(count)
    losses = np.empty(n + 1)
    _rank(table, masses, np.full(count, -1.0), owners, first, second, losses)

    pieces = spans(count, max(1, BLOCK_ENTRIES // 2 // count))
    rounds = [pieces[span] for span in spans(len(pieces), 4)]

    def promising(span: slice) -> tuple[Indices, Floats]:
        block = distances(span)
        found = np.flatnonzero(_changes(block, masses, owners, first, second, losses)[0] < -least)
        return found + span.start, block[found]

    quiet = 0
    for turn in range(_PASSES * len(rounds)):
        least = _LEAST_GAIN * float(first @ masses)
        quiet += 1
        for candidates, block in parallel_map(promising, rounds[turn % len(rounds)]):
            for place, candidate in enumerate(candidates):
                change, leaver = _changes(block[place : place + 1], masses, owners, first, second, losses)
                if change[0] < -least and candidate not in rows:
                    moved = np.minimum(table[:, leaver[0]], block[place])
                    rows[leaver[0]], table[:, leaver[0]] = candidate, block[place]
                    _rank(table, masses, moved, owners, first, second, losses)
                    quiet = 0
        if quiet >= len(rounds):
            break
    return order[rows]


@jit
def _rank(
    table: Floats,
    masses: Floats,
    moved: Floats,
    owners: Indices,
    first: Floats,
    second: Floats,
    losses: Floats,
) -> None:
    """Each row's two nearest medoids, where a change at distance `moved` matters, and each medoid's worth."""
    for medoid in range(len(losses)):
        losses[medoid] = 0.0
    for row in range(len(table)):
        if moved[row] < 0 or moved[row] <= second[row]:
            owner, best, runner_up = 0, np.inf, np.inf
            for medoid in range(table.shape[1]):
                distance = table[row, medoid]
                if distance < best:
                    owner, best, runner_up = medoid, distance, best
                elif distance < runner_up:
                    runner_up = distance
            owners[row], first[row], second[row] = owner, best, runner_up
        losses[owners[row]] += masses[row] * (second[row] - first[row])


@jit
def _changes(
    block: Floats, masses: Floats, owners: Indices, first: Floats, second: Floats, losses: Floats
) -> tuple[Floats, Indices]:
    """For each candidate, its best swap's change in total distance, and the medoid that would leave."""
    changes, leavers = np.empty(len(block)), np.empty(len(block), np.intp)
    removal = np.empty(len(losses))
    closer = np.empty(block.shape[1], np.intp)
    for candidate in range(len(block)):
        for medoid in range(len(losses)):
            removal[medoid] = losses[medoid]
        # Few rows are affected, and listing them without a branch avoids a misprediction for each.
        found = 0
        for row in range(block.shape[1]):
            closer[found] = row
            found += block[candidate, row] < second[row]
        gain = 0.0
        for place in range(found):
            row = closer[place]
            distance = block[candidate, row]
            gain += masses[row] * min(distance - first[row], 0.0)
            removal[owners[row]] += masses[row] * (max(distance, first[row]) - second[row])
        leaver = 0
        for medoid in range(len(losses) - 1):
            if removal[medoid] < removal[leaver]:
                leaver = medoid
        changes[candidate], leavers[candidate] = gain + removal[leaver], leaver
    return changes, leavers
