"""Blocks of rows as objects: the hours of a day, or the scans of a sample.

    d(A, B) = mean d(a, b) − ½ mean d(a, a′) − ½ mean d(b, b′)

That is half the energy distance between their rows, and the rows' own distance for units of one row. It needs
only distances, so it suits every kernel. At a wide scale, a coreset of units matches the data's rows.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from kentropy.kernels.base import Space
from kentropy.kernels.sequences import first_equal
from kentropy.runtime.arrays import Floats, Indices, tally
from kentropy.runtime.jit import VECTOR_SUMS, jit
from kentropy.runtime.threads import spans

# The units share this many rows, but each may have between these numbers. A larger one is sampled.
_ROWS_IN_ALL, _ROWS_EACH = 1 << 17, (32, 256)
# So many distances between rows stay in a core's cache until they are summed.
_BLOCK_ENTRIES = 1 << 16


@dataclass(frozen=True, eq=False)
class UnitSpace(Space):
    """Unit u is the `sizes[u]` entries of `members` and `shares` from `starts[u]` on."""

    rows: Space
    members: Indices  # positions in `rows`
    shares: Floats  # each member's part of its unit's mass
    ceiling: float  # what an infinite distance between rows counts as
    starts: Indices
    sizes: Indices
    kinds: Indices  # equal for units that are copies
    spreads: Floats  # mean d(a, a′)

    @classmethod
    def of(cls, rows: Space, codes: Indices, masses: Floats, ceiling: float) -> Self:
        """`codes` numbers each row's unit from 0. Every unit must have some mass."""
        order = np.argsort(codes, kind="stable")
        order = order[masses[order] > 0]
        most = int(np.clip(_ROWS_IN_ALL // (codes.max() + 1), *_ROWS_EACH))
        blocks = [
            _sampled(block, most) for block in np.split(order, np.cumsum(np.bincount(codes[order]))[:-1])
        ]
        members, sizes = np.concatenate(blocks), np.array([len(block) for block in blocks])
        shares = masses[members] / tally(codes[members], masses[members], len(blocks))[codes[members]]
        starts, copies = np.cumsum(sizes) - sizes, rows.first_copies()
        parts = list(zip(blocks, np.split(shares, starts[1:]), strict=True))
        kinds = first_equal(
            tuple(sorted(zip(copies[block].tolist(), own.tolist(), strict=True))) for block, own in parts
        )
        spreads = [_spread(rows.take(block), own, ceiling) for block, own in parts]
        return cls(rows, members, shares, ceiling, starts, sizes, kinds, np.array(spreads))

    def __len__(self) -> int:
        return len(self.sizes)

    def take(self, rows: Indices | slice) -> Self:
        starts, sizes = self.starts[rows], self.sizes[rows]
        return replace(self, starts=starts, sizes=sizes, kinds=self.kinds[rows], spreads=self.spreads[rows])

    def distances(self, other: Self) -> Floats:
        (rows, shares, owners), (columns, other_shares, _) = self._laid_out, other._laid_out
        block, edges = np.zeros((len(self), len(other))), np.append(0, np.cumsum(other.sizes))
        for span in spans(len(rows), max(16, _BLOCK_ENTRIES // len(columns))):
            between = rows.take(span).distances(columns)
            _add_means(between, self.ceiling, shares[span], owners[span], other_shares, edges, block)
        block -= (self.spreads[:, None] + other.spreads) / 2
        block[self.kinds[:, None] == other.kinds] = 0.0
        return np.maximum(block, 0.0, out=block)

    def first_copies(self) -> Indices:
        return first_equal(self.kinds.tolist())

    def pair_cost(self) -> float:
        return (self.rows.pair_cost() + 0.5) * float(self.sizes.mean()) ** 2

    @cached_property
    def _laid_out(self) -> tuple[Space, Floats, Indices]:
        """The units' rows end to end, with the share and the unit of each."""
        owners = np.repeat(np.arange(len(self)), self.sizes)
        entries = (self.starts + self.sizes - np.cumsum(self.sizes))[owners] + np.arange(len(owners))
        return self.rows.take(self.members[entries]), self.shares[entries], owners


@jit(fastmath=VECTOR_SUMS)
def _add_means(
    between: Floats,
    ceiling: float,
    shares: Floats,
    owners: Indices,
    other_shares: Floats,
    edges: Indices,
    block: Floats,
) -> None:
    """Add the weighted distances to the `block` of units. Each unit's rows are summed before its columns."""
    sums = np.zeros(between.shape[1])
    for row in range(len(between)):
        share = shares[row]
        for column in range(len(sums)):
            distance = between[row, column]
            sums[column] += share * (ceiling if distance == np.inf else distance)
        if row + 1 == len(between) or owners[row + 1] != owners[row]:
            for unit in range(len(edges) - 1):
                total = 0.0
                for column in range(edges[unit], edges[unit + 1]):
                    total += other_shares[column] * sums[column]
                    sums[column] = 0.0
                block[owners[row], unit] += total


def _sampled(block: Indices, most: int) -> Indices:
    if len(block) <= most:
        return block
    # One from each of equal runs, at a random place so that no period in the rows is missed.
    places = np.arange(most + 1) * len(block) // most
    return block[np.random.default_rng(0).integers(places[:-1], places[1:])]


def _spread(rows: Space, shares: Floats, ceiling: float) -> float:
    return float(np.einsum("i,ij,j", shares, _finite(rows.distances(rows), ceiling), shares))


def _finite(distances: Floats, ceiling: float) -> Floats:
    distances[distances == np.inf] = ceiling
    return distances
