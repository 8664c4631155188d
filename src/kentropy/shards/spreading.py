"""The second pass for a diverse set: a pool of rows that are far apart, from every piece.

Each piece gives a farthest-point sample, and every other row of it is nearer to one of those than they
are to each other. So the pool has a near neighbour of any row that a diverse set could want.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from kentropy.kernels.base import Kernel
from kentropy.runtime.arrays import Indices
from kentropy.shards.rows import Rows
from kentropy.solvers.diversity.farthest import farthest_sample
from kentropy.solvers.pools import lowest_in_cells

# A piece gives N rows and this many more, up to three times N.
_SPARE_ROWS = 1000
# In few dimensions, picks gain from a fine choice. So a pool also has evenly spaced rows, up to this many
# rows or values. Its far-apart rows are at least a quarter as many, and are cut back to that.
POOL_ROWS, POOL_CELLS = 1 << 17, 1 << 22


@dataclass(frozen=True)
class Spreading:
    """`quotas` has each group's picks. `others` are the kept rows, and any objects to be unlike."""

    kernel: Kernel
    quotas: Indices
    others: Any
    total_rows: int
    width: int

    @property
    def _most(self) -> int:
        return min(POOL_ROWS, POOL_CELLS // self.width)

    def of_shard(self, pieces: Iterable[Rows]) -> Rows | None:
        n, sizes = int(self.quotas.sum()), []
        least = n + min(3 * n, _SPARE_ROWS)

        def owed(size: int) -> int:
            return max(least, self._most // 4 * size // self.total_rows)

        def thinned(rows: Rows) -> Rows:
            sizes.append(len(rows))
            return self._thinned(rows, owed(len(rows)))

        part = self.merged(map(thinned, _batches(pieces, 4 * least)))
        # On a cluster the shards are reduced side by side, and only their merge is not.
        return self._thinned(part, 2 * owed(sum(sizes))) if part and len(sizes) > 2 else part

    def merged(self, parts: Iterable[Rows | None]) -> Rows | None:
        """Of the shards' parts, in order."""
        held: list[Rows] = []
        size, least = 0, 2 * (int(self.quotas.sum()) + _SPARE_ROWS)
        for rows in filter(None, parts):
            held.append(rows)
            size += len(rows)
            if size > self._most + max(self._most, 4 * least):
                held = [self._thinned(Rows.joined(held), max(self._most // 4, least))]
                size = len(held[0])
        return Rows.joined(held) if held else None

    def _thinned(self, rows: Rows, count: int) -> Rows:
        """About `count` rows that are far apart, shared among the groups, and the best near each."""
        sizes = np.bincount(rows.groups, minlength=len(self.quotas))
        quotas = np.minimum(sizes, -(-self.quotas * count // self.quotas.sum()))
        if (quotas == sizes).all() or not quotas.any():
            return rows.take(np.flatnonzero(quotas[rows.groups]))
        kept = len(self.others)
        space = self.kernel.space(np.concatenate([rows.objects, self.others]) if kept else rows.objects)
        groups = np.append(rows.groups, np.full(kept, len(quotas)))
        picks = farthest_sample(space, len(rows) + np.arange(kept), groups, np.append(quotas, kept)).rows[
            kept:
        ]
        if np.ptp(rows.quality):
            cells = space.take(slice(0, len(rows))).nearest(space.take(picks))[0]
            nearby = lowest_in_cells(-rows.quality, cells, np.ones(len(picks), np.intp))
            picks = np.concatenate([picks, nearby, lowest_in_cells(-rows.quality, rows.groups, quotas)])
        stride = 1 + self.total_rows // self._most
        return rows.take(np.union1d(picks, np.flatnonzero(rows.positions % stride == 0)))


def _batches(pieces: Iterable[Rows], least: int) -> Iterator[Rows]:
    held: list[Rows] = []
    for rows in pieces:
        held.append(rows)
        if sum(map(len, held)) >= least:
            yield Rows.joined(held)
            held = []
    if held:
        yield Rows.joined(held)
