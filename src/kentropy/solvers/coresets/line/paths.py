"""Shortest paths over links. The link of rank r joins atom r to atom r + 1, and atom 0 is the left end."""

from typing import NamedTuple, Self

import numpy as np

from kentropy.runtime.arrays import Floats, Indices, Mask
from kentropy.runtime.jit import jit
from kentropy.solvers.coresets.line.chain import Line
from kentropy.solvers.coresets.line.relaxation import relax
from kentropy.solvers.proofs.allowance import Allowance

# The counted work of listing, sorting and following one link.
LISTING_WORK = 150.0


class Links(NamedTuple):
    """In order of rank."""

    ranks: Indices
    tails: Indices
    heads: Indices

    def take(self, which: Mask | Indices) -> Self:
        return type(self)(self.ranks[which], self.tails[which], self.heads[which])

    def nodes(self) -> tuple[Indices, Indices, Indices]:
        """Number the (rank, point) pairs in order. Returns each one's point, and each link's two numbers."""
        size = int(self.heads.max()) + 1
        keys = np.concatenate([self.ranks * size + self.tails, (self.ranks + 1) * size + self.heads])
        distinct, numbers = _numbered(keys)
        return distinct % size, numbers[: len(self.ranks)], numbers[len(self.ranks) :]


def _numbered(keys: Indices) -> tuple[Indices, Indices]:
    """The distinct keys, and each key's place among them. A table is quicker than sorting, if it is small."""
    if keys.max() > 16 * len(keys):
        return np.unique(keys, return_inverse=True)
    seen = np.zeros(keys.max() + 1, bool)
    seen[keys] = True
    return np.flatnonzero(seen), (np.cumsum(seen) - 1)[keys]


def least_costs(
    line: Line, tails: Indices, heads: Indices, slack: float, allowance: Allowance
) -> Floats | None:
    """The costs of `relax`, worked out once for each pair. A tail that is not before its head costs 0."""
    apart, costs, size = tails < heads, np.zeros(len(tails)), len(line.masses)
    allowance.spent += LISTING_WORK * len(tails)
    pairs, places = _numbered(tails[apart] * size + heads[apart])
    if (relaxed := relax(line, pairs // size, pairs % size, np.zeros(len(pairs)), slack, allowance)) is None:
        return None
    costs[apart] = relaxed.costs[places]
    return costs


def shortest(links: Links, costs: Floats) -> tuple[Floats, Indices]:
    """The cost of the best path through each link, and the atoms of the best path of all."""
    points, tails, heads = links.nodes()
    before, after = np.full((2, len(points)), np.inf)
    previous = np.zeros(len(points), np.intp)
    _follow(tails, heads, costs, before, after, previous)
    return before[tails] + costs + after[heads], points[trace(previous)]


def trace(previous: Indices) -> Indices:
    """The nodes strictly between the first and the last, from the one that leads to each."""
    path = [previous[-1]]
    while path[-1]:
        path.append(previous[path[-1]])
    return np.array(path[-2::-1], np.intp)


@jit
def _follow(
    tails: Indices, heads: Indices, costs: Floats, before: Floats, after: Floats, previous: Indices
) -> None:
    before[0] = after[-1] = 0.0
    for link in range(len(costs)):
        if before[tails[link]] + costs[link] < before[heads[link]]:
            before[heads[link]], previous[heads[link]] = before[tails[link]] + costs[link], tails[link]
    for link in range(len(costs) - 1, -1, -1):
        after[tails[link]] = min(after[tails[link]], costs[link] + after[heads[link]])
