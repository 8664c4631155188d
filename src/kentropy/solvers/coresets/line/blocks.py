"""The first stage of a proof: which links can lie on a path that beats the best coreset known.

Atoms are placed in blocks of points, which are halved until each is one point. A link costs no less than
any link that it contains, so the facing points of two blocks bound every link between them.
"""

from typing import NamedTuple

import numpy as np

from kentropy.progress import track
from kentropy.runtime.arrays import Floats, Indices
from kentropy.solvers.coresets.line.chain import Chain
from kentropy.solvers.coresets.line.incumbent import Incumbent
from kentropy.solvers.coresets.line.paths import Links, least_costs, shortest
from kentropy.solvers.proofs.allowance import Allowance

# Halving makes four links of each, and each takes about 100 bytes.
_MOST_LINKS = 2_000_000


class Survivors(NamedTuple):
    """The links left, if the stage was finished, and by how much each may exceed its least cost."""

    bound: float
    links: Links | None = None
    rooms: Floats | None = None


def narrow(chain: Chain, best: Incumbent, slack: float, allowance: Allowance) -> Survivors:
    """A lower bound on D_K, and the links that it does not exclude. `slack` is what one link may lose."""
    # Links name a block by the place of its first point in `sites`. Each end is a block of its own.
    sites = chain.sites
    count, ranks, bound = len(sites) - 2, np.arange(chain.n + 1), 0.0
    links = Links(ranks, np.minimum(ranks, 1), np.where(ranks < chain.n, 1, count + 1))
    size = 1 << count.bit_length()
    with track("Proving", 2 * count) as advance:
        while size > 1:
            if len(links.ranks) > _MOST_LINKS or allowance.used_up():
                return Survivors(bound)
            size //= 2
            links = _halved(links, size, chain)
            tails, heads = sites[_last(links.tails, size, count)], sites[links.heads]
            if (costs := least_costs(chain.line, tails, heads, slack * size, allowance)) is None:
                return Survivors(bound)
            through, path = shortest(links, costs)
            bound = max(bound, float(through.min()))
            if size == 1:
                best.offer(sites[path])
            links, through = links.take(through <= best.ceiling), through[through <= best.ceiling]
            advance(count // size)
    return Survivors(
        bound, Links(links.ranks, sites[links.tails], sites[links.heads]), best.ceiling - through
    )


def _last(blocks: Indices, size: int, count: int) -> Indices:
    return np.where((blocks == 0) | (blocks > count), blocks, np.minimum(blocks + size - 1, count))


def _halved(links: Links, size: int, chain: Chain) -> Links:
    """The links between the halves, now of `size`, that leave room for every other atom and kept point."""
    sites = chain.sites
    count, ranks = len(sites) - 2, links.ranks[:, None]

    def halves(blocks: Indices, atom: Indices) -> tuple[Indices, Indices, Indices]:
        first = np.column_stack([blocks, blocks + size])
        last = _last(first, size, count)
        real = (last >= atom) & (first <= count - chain.n + atom) & (first <= count)
        return first, last, np.where((atom == 0) | (atom > chain.n), [True, False], real)

    (tails, last_tails, real_tails), (heads, last_heads, real_heads) = (
        halves(links.tails, ranks),
        halves(links.heads, ranks + 1),
    )
    possible = real_tails[:, :, None] & real_heads[:, None] & (tails[:, :, None] < last_heads[:, None])
    link, tail, head = np.nonzero(possible)
    halved = Links(links.ranks[link], tails[link, tail], heads[link, head])
    return halved.take(~chain.skips_kept(sites[last_tails[link, tail]], sites[halved.heads]))
