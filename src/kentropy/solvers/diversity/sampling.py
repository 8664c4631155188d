"""Farthest-point picks under quotas: straight from a small space, or from shortlists of a large one."""

from contextlib import suppress

import numpy as np

from kentropy.kernels.base import BLOCK_ENTRIES, Space
from kentropy.progress import track
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.threads import OutOfTimeError, interruptible, parallel_map, spans
from kentropy.solvers.effort import Effort

# Rows catch up with this many picks at a time, and drop out as soon as they cannot be next.
_PICKS_A_STEP = 512
_LEAST_SHORTLIST, _MOST_SHORTLIST = 256, 4096
# Distances in float32 that differ by less are ties.
_ROUNDING = 1e-6


def extend(
    space: Space,
    nearest: Floats,
    groups: Indices,
    needed: Indices,
    floor: float = 0.0,
    step: int | None = None,
) -> tuple[Indices, Floats]:
    """Pick, `step` at a time, until no group needs more or no row is `floor` from the picks.

    `nearest` is each row's distance from the rows chosen so far, or negative if it is one. It is used up, and
    `needed` is counted down. Returns the picks and each one's distance from the rows before it.
    """
    rows, radii = np.empty(0, np.intp), np.empty(0)
    while True:
        if not needed.all():
            nearest[needed[groups] == 0] = -1.0
        count = min(int(needed.sum()), int(np.count_nonzero(nearest >= floor)), step or len(space))
        if count == 0:
            return rows, radii
        latest, reached = space.farthest_points(
            nearest, count if np.count_nonzero(needed) == 1 else min(count, 32)
        )
        sure = max(1, np.count_nonzero(reached >= floor * (1 - _ROUNDING)))
        for taken, group in enumerate(groups[latest[:sure]].tolist(), 1):
            needed[group] -= 1
            if needed[group] == 0:
                sure = taken
                break
        rows, radii = np.concatenate([rows, latest[:sure]]), np.concatenate([radii, reached[:sure]])
        if needed.any():
            np.minimum(nearest, space.nearest(space.take(latest[:sure]))[1], out=nearest)
            nearest[latest[:sure]] = -1.0


class LazySample:
    """A farthest-point sample that measures a row against the picks only while the row could be next.

    `bounds` is each row's distance from the first `seen` picks, and so no less than that from all of them.
    It is negative for rows that may not be picked.
    """

    def __init__(self, space: Space, keep: Indices, groups: Indices, needed: Indices) -> None:
        self.space, self.groups, self.needed = space, groups, needed
        self.rows, self.radii = keep, np.full(len(keep), np.inf)
        self.bounds, self.seen = np.where(needed[groups] > 0, np.inf, -1.0), np.zeros(len(space), np.intp)
        self.bounds[keep] = -1.0
        affordable = int(np.sqrt(1e8 / space.pair_cost()))
        self.size = int(np.clip(min(len(space) // 32, affordable), _LEAST_SHORTLIST, _MOST_SHORTLIST))

    def complete(self, effort: Effort) -> tuple[Indices, Floats]:
        """All the rows, and each pick's distance from those before it: infinite if time ran out first."""
        if not len(self.rows):
            self._pick_among(np.array([self.bounds.argmax()]), 0.0)
        window = 2 * self.size
        with (
            suppress(OutOfTimeError),
            interruptible(effort.out_of_time),
            track("Spreading", self.needed.sum()) as advance,
        ):
            while self.needed.any() and not effort.out_of_time():
                before = len(self.rows)
                rows, floor = self._highest(np.flatnonzero(self.bounds >= 0), window, 0.0)
                rows = self._catch_up(rows, floor)
                window = window * 2 if len(rows) < self.size / 2 else max(2 * self.size, window * 3 // 4)
                if len(rows):
                    self._pick_among(*self._highest(rows, self.size, floor))
                advance(len(self.rows) - before)
        if self.needed.any():
            self._draw_the_rest()
        return self.rows, self.radii

    def _highest(self, rows: Indices, count: int, floor: float) -> tuple[Indices, float]:
        """At most `count` of the rows, and a distance that no other exceeds. Ties go to the first."""
        if len(rows) <= count:
            return rows, floor
        bounds = self.bounds[rows]
        floor = np.partition(bounds, -count)[-count]
        wanted = bounds > floor
        wanted[np.flatnonzero(bounds == floor)[: count - np.count_nonzero(wanted)]] = True
        return rows[wanted], floor

    def _catch_up(self, rows: Indices, floor: float) -> Indices:
        """Those of the rows that are at least `floor` from every pick."""
        seen = self.seen[rows]
        for span in spans(len(self.rows), _PICKS_A_STEP):
            if len(places := np.flatnonzero(seen < span.stop)):
                behind, picks = rows[places], self.rows[max(span.start, seen[places].min()) : span.stop]
                bounds = np.minimum(
                    self.bounds[behind], distances_from(self.space, behind, self.space.take(picks))
                )
                self.bounds[behind], self.seen[behind] = bounds, span.stop
                seen[places] = np.where(bounds < floor, len(self.rows), span.stop)
        return rows[self.bounds[rows] >= floor]

    def _pick_among(self, rows: Indices, floor: float) -> None:
        # An interruption must leave the count of what is needed as it was.
        needed = self.needed.copy()
        places, radii = extend(
            self.space.take(rows), self.bounds[rows], self.groups[rows], needed, floor, self.size // 16
        )
        self.rows, self.radii = np.append(self.rows, rows[places]), np.append(self.radii, radii)
        self.bounds[rows[places]] = -1.0
        if np.count_nonzero(needed) < np.count_nonzero(self.needed):
            self.bounds[needed[self.groups] == 0] = -1.0
        self.needed = needed

    def _draw_the_rest(self) -> None:
        """Draw rows with chances that rise with their bounds: the very highest tend to lie side by side."""
        rows = np.flatnonzero(self.bounds >= 0)
        logs = np.log(np.clip(self.bounds[rows], 1e-300, 1e300))
        # The fewer picks there are so far, the less their distances say about where the rest should go.
        power = 4 * len(self.rows) / (len(self.rows) + self.needed.sum())
        rows = rows[np.argsort(-power * logs - np.random.default_rng(0).gumbel(size=len(rows)))]
        rows = rows[np.argsort(self.groups[rows], kind="stable")]
        rows = rows[ranks_in_runs(self.groups[rows]) < self.needed[self.groups[rows]]]
        self.rows, self.radii = np.append(self.rows, rows), np.append(self.radii, np.full(len(rows), np.inf))


def distances_from(space: Space, rows: Indices, picks: Space) -> Floats:
    """From each of `rows` to the nearest of `picks`, on all threads, copying only a few rows at a time."""

    def look(span: slice) -> Floats:
        part = space.take(rows[span])
        return np.min([tile.distances(part).min(axis=0) for tile in tiles], axis=0)

    tiles = [picks.take(span) for span in spans(len(picks), _PICKS_A_STEP)]
    size = min(8192, BLOCK_ENTRIES // 2 // len(tiles[0]) // 32 * 32)
    return np.concatenate(parallel_map(look, spans(len(rows), size))).astype(float)


def ranks_in_runs(labels: Indices) -> Indices:
    """For sorted labels, how many equal ones come before each."""
    return np.arange(len(labels)) - np.searchsorted(labels, labels)
