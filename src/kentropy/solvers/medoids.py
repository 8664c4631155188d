"""k-medoids by eager swaps (the FasterPAM rule of Schubert and Rousseeuw), with no large distance matrix."""

from typing import NamedTuple

import numpy as np

from kentropy.kernels.base import BLOCK_ENTRIES, Space
from kentropy.kernels.matrix import tabulated_if_costly
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.jit import jit
from kentropy.runtime.threads import parallel_map, spans
from kentropy.solvers.seeding import random_part, spread_rows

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
    swaps = Swaps(tabulated_if_costly(space.take(order).coarse(length)), masses, length)
    swaps.start(spread_rows(swaps.distances, masses, n, swaps.far, rng))
    for _ in range(_PASSES):
        if not swaps.sweep(np.arange(count)):
            break
    return order[swaps.rows]


class Cover(NamedTuple):
    """How the medoids cover the rows. A last medoid, far from everything, gives each row a second-nearest."""

    table: Floats  # distances, (rows, medoids + 1)
    masses: Floats
    owners: Indices  # each row's nearest medoid
    first: Floats  # the distance to it
    second: Floats  # and to the next
    losses: Floats  # what removing each medoid would add to the mean distance


class Swaps:
    """Medoids, each of which may give way to a row of its own group."""

    def __init__(self, space: Space, masses: Floats, length: float, groups: Indices | None = None) -> None:
        self.space, self.masses, self.length = space, masses, length
        self.groups = np.zeros(len(space), np.intp) if groups is None else groups
        self.far = 4 * float(self.distances(np.arange(1)).max())

    def distances(self, rows: Indices) -> Floats:
        block = self.space.take(rows).distances(self.space)
        if block.max() == np.inf:
            block[block == np.inf] = _FAR * self.length
        return block

    def start(self, rows: Indices, kept: int = 0) -> None:
        """The first `kept` of `rows` stay."""
        count, n = len(self.space), len(rows)
        self.rows, self.open_to = rows, np.where(np.arange(n) < kept, -1, self.groups[rows])
        table = np.full((count, n + 1), self.far)

        def fill(span: slice) -> None:
            table[:, span] = self.distances(rows[span]).T

        parallel_map(fill, spans(n, BLOCK_ENTRIES // count))
        owners, (first, second) = np.empty(count, np.intp), np.empty((2, count))
        self.cover = Cover(table, self.masses, owners, first, second, np.empty(n + 1))
        _rank(self.cover, np.full(count, -1.0))

    def sweep(self, candidates: Indices) -> float:
        """Make each candidate's best swap if that helps. Returns the share of the mean distance saved."""
        cover, before = self.cover, float(self.cover.first @ self.masses)

        def promising(span: slice) -> tuple[Indices, Floats]:
            block = self.distances(candidates[span])
            changes = _changes(block, self.groups[candidates[span]], self.open_to, cover)[0]
            found = np.argsort(changes, kind="stable")[: np.count_nonzero(changes < -_LEAST_GAIN * before)]
            return candidates[span][found], block[found]

        pieces, saved = spans(len(candidates), BLOCK_ENTRIES // 2 // len(self.space)), 0.0
        for batch in spans(len(pieces), 4):
            for rows, block in parallel_map(promising, pieces[batch]):
                saved += _swap(block, rows, self.groups[rows], self.rows, self.open_to, cover, before)
        return saved / before if saved else 0.0


@jit(unrolls=False)
def _swap(
    block: Floats,
    candidates: Indices,
    groups: Indices,
    rows: Indices,
    open_to: Indices,
    cover: Cover,
    cost: float,
) -> float:
    saved, moved = 0.0, np.empty(block.shape[1])
    for place in range(len(candidates)):
        changes, leavers = _changes(block[place : place + 1], groups[place : place + 1], open_to, cover)
        is_new = True
        for row in rows:
            is_new &= row != candidates[place]
        if is_new and changes[0] < -_LEAST_GAIN * cost:
            saved, rows[leavers[0]] = saved - changes[0], candidates[place]
            for row in range(len(moved)):
                moved[row] = min(cover.table[row, leavers[0]], block[place, row])
                cover.table[row, leavers[0]] = block[place, row]
            _rank(cover, moved)
    return saved


@jit(allocates=False, unrolls=False)
def _rank(cover: Cover, moved: Floats) -> None:
    """Each row's two nearest medoids, where a change at distance `moved` matters, and each medoid's worth."""
    table, masses, owners, first, second, losses = cover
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


@jit(unrolls=False)
def _changes(block: Floats, groups: Indices, open_to: Indices, cover: Cover) -> tuple[Floats, Indices]:
    """For each candidate, its best swap's change in total distance, and the medoid that would leave."""
    _, masses, owners, first, second, losses = cover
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
        leaver, least = 0, np.inf
        for medoid in range(len(open_to)):
            if open_to[medoid] == groups[candidate] and removal[medoid] < least:
                leaver, least = medoid, removal[medoid]
        changes[candidate], leavers[candidate] = gain + least, leaver
    return changes, leavers
