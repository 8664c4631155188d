"""The second pass for a coreset: a weighted sample that agrees with the data wherever that was counted.

Rows far from the rest are drawn more often, and weighted down. The pass also adds up the mass of each group,
the mass nearest to each of a few centres, and `Moments`. The sample's weights are then calibrated to those.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from kentropy.kernels.base import Kernel, Space
from kentropy.runtime.arrays import Floats, Indices, tally
from kentropy.runtime.threads import serial_blas
from kentropy.shards.moments import Moments
from kentropy.shards.rows import Rows
from kentropy.shards.survey import uniforms
from kentropy.shards.whole import Whole

# A pool has this many rows for each pick, within these limits, and never fewer than the least.
POOL_ROWS_A_PICK, LEAST_ROWS_A_PICK, POOL_ROWS, POOL_CELLS = 512, 8, 1 << 17, 1 << 23
# However wide the rows, it has this many for each pick, up to the second number.
_WIDE_ROWS_A_PICK, _WIDE_ROWS = 64, 1 << 14
# A second sample, which no solver sees, judges the picks.
JUDGE_ROWS = 1 << 16
POOL, JUDGE = 0, 1
_CENTRES, _LEARNT_FROM, _LEAST_IN_GROUP = 256, 8192, 64
# Calibration changes no weight by more than this factor in a round.
_ROUNDS, _MOST_CHANGE = 3, 8.0


class Draw(NamedTuple):
    """Rows with their own weights. A row is in the POOL or the JUDGE if that `luck` is below its chance."""

    rows: Rows
    cells: Indices
    chances: Floats
    luck: Floats
    cell_masses: Floats
    group_masses: Floats
    moments: Floats


@dataclass(frozen=True)
class Sampling:
    """A row's chance is its weight times `rates` times its `_importance`, or times its group's floor."""

    kernel: Kernel
    centres: Space
    usual_distance: float
    moments: Moments
    rates: Floats
    floors: Floats
    starts: Indices
    seed: int

    @classmethod
    def of(cls, whole: Whole, quotas: Indices, seed: int) -> Self:
        """With quotas of zero, only the judge is drawn."""
        sample, n = whole.sample, int(quotas.sum())
        space, shares = whole.kernel.space(sample.objects), sample.masses / sample.masses.sum()
        typical = np.random.default_rng(0).choice(len(sample), _LEARNT_FROM, p=shares)
        centres = space.take(np.unique(typical[:_CENTRES]))
        distances = space.nearest(centres)[1]
        reach = distances.max() or 1.0
        usual = reach * np.sqrt(np.sum(shares * np.square(distances / reach))) or 1e-290
        most = POOL_CELLS // max(8, whole.width)
        least = max(LEAST_ROWS_A_PICK * n, min(_WIDE_ROWS_A_PICK * n, _WIDE_ROWS))
        pool = n and max(min(max(POOL_ROWS_A_PICK * n, POOL_ROWS), most), least)
        claims = sample.masses / whole.counts * _importance(distances, usual)
        rates = np.array(
            [_rate(claims, whole.counts, size, len(whole)) for size in (pool, min(JUDGE_ROWS, most))]
        )
        owed = np.maximum(LEAST_ROWS_A_PICK * quotas, _LEAST_IN_GROUP) * (quotas > 0)
        floors = owed / np.where(whole.group_masses > 0, whole.group_masses, np.inf)
        moments = Moments.learn(space.take(typical), centres)
        return cls(whole.kernel, centres, usual, moments, rates, floors, whole.starts, seed)

    def of_shard(self, pieces: Iterable[Rows]) -> Draw | None:
        return self.merged(map(self._of_piece, pieces))

    def merged(self, parts: Iterable[Draw | None]) -> Draw | None:
        """Of the shards' parts, in order."""
        if not (draws := [draw for draw in parts if draw is not None]):
            return None
        rows, cells, chances, luck, *totals = zip(*draws, strict=True)
        sums = (np.sum(total, axis=0) for total in totals)
        return Draw(Rows.joined(rows), np.concatenate(cells), np.vstack(chances), np.vstack(luck), *sums)

    def _of_piece(self, rows: Rows) -> Draw:
        space = self.kernel.space(rows.objects)
        cells, distances = space.nearest(self.centres)
        with np.errstate(over="ignore", invalid="ignore"):
            chances = np.outer(_importance(distances, self.usual_distance), self.rates)
            chances[:, POOL] = np.maximum(chances[:, POOL], self.floors[rows.groups])
            chances = np.minimum(np.nan_to_num(chances * rows.masses[:, None]), 1.0)
        shard = int(np.searchsorted(self.starts, rows.positions[0], side="right")) - 1
        first, offsets = int(rows.positions[0] - self.starts[shard]), rows.positions - rows.positions[0]
        luck = uniforms(self.seed + 1, shard, 2 * first, 2 * offsets[-1] + 2).reshape(-1, 2)[offsets]
        drawn = np.flatnonzero((luck < chances).any(axis=1))
        return Draw(
            rows.take(drawn),
            cells[drawn],
            chances[drawn],
            luck[drawn],
            tally(cells, rows.masses, len(self.centres)),
            tally(rows.groups, rows.masses, len(self.floors)),
            self.moments.totals(space, rows.masses),
        )

    def calibrated(
        self, draw: Draw, which: int, windows: tuple[tuple[float, float], ...] = ((0, 1),)
    ) -> Rows:
        """The POOL or the JUDGE. `windows` on luck over chance thin it, but for its certain rows."""
        chances, luck = draw.chances[:, which], draw.luck[:, which]
        inside = np.any([(low * chances <= luck) & (luck < high * chances) for low, high in windows], axis=0)
        chances = np.where(chances < 1, chances * sum(high - low for low, high in windows), 1.0)
        drawn = np.flatnonzero(inside | (chances == 1))
        rows = draw.rows.take(drawn)
        return replace(rows, masses=self._weights(rows, draw.cells[drawn], chances[drawn], draw))

    @serial_blas(scipy=False)
    def _weights(self, rows: Rows, cells: Indices, chances: Floats, totals: Draw) -> Floats:
        """The part of a weight that stands for other rows is raked, and regressed on the moments."""
        space, own = self.kernel.space(rows.objects), rows.masses
        extra: Floats = own * (1 / chances - 1)
        if not extra.any():
            return own
        extra = _raked(_raked(extra, own, cells, totals.cell_masses), own, rows.groups, totals.group_masses)
        solve = self.moments.regression(space, extra)
        for _ in range(_ROUNDS):
            changes = solve(totals.moments - self.moments.totals(space, own + extra))
            extra = extra * np.clip(1 + changes, 1 / _MOST_CHANGE, _MOST_CHANGE)
            extra = _raked(extra, own, rows.groups, totals.group_masses)
        return own + extra


def _importance(distances: Floats, usual: float) -> Floats:
    with np.errstate(over="ignore"):
        return 1 + np.square(np.minimum(distances / usual, 1e50))


def _rate(claims: Floats, counts: Floats, size: int, rows: int) -> float:
    """The factor on the claims at which about `size` rows are drawn, each claim being made `counts` times."""
    if size >= rows:
        return np.inf
    rate = size / np.sum(counts * claims)
    for _ in range(20 if size else 0):
        rate *= size / np.sum(counts * np.minimum(1, rate * claims))
    return float(rate)


def _raked(extra: Floats, own: Floats, classes: Indices, totals: Floats) -> Floats:
    owed = np.maximum(totals - tally(classes, own, len(totals)), 0.0)
    held = tally(classes, extra, len(totals))
    return extra * np.divide(owed, held, out=np.ones(len(totals)), where=held > 0)[classes]
