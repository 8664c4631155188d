"""Branch and bound for the Laplace kernel on a line: each of n ordered slots has a range of sorted rows."""

import math
from typing import NamedTuple

import numpy as np

from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.jit import jit
from kentropy.solvers.diversity.exact_units import MARGIN, Units
from kentropy.solvers.diversity.line_relaxation import CURVATURE, TABLE_ROWS, Ruler, measure, relax
from kentropy.solvers.proofs.driver import State, Visit
from kentropy.solvers.proofs.ties import Window, comes_before


class Line(NamedTuple):
    """Ascending positions, the row at each place, and the places of the kept rows."""

    positions: Floats
    rows: Indices
    kept: Indices


class LineTree:
    """A state holds each slot's first place, its last place, and a position to start the relaxation from."""

    def __init__(self, units: Units, positions: Floats) -> None:
        problem, order = units.problem, np.argsort(positions, kind="stable")
        self._n, self._positions = problem.n, np.asarray(positions, np.float64)
        self._line = Line(self._positions[order], order, np.flatnonzero(np.isin(order, problem.keep)))
        self._ruler = Ruler(problem.kernel.length, units.shift, MARGIN if units.shift else 0.0, units.wide)

    def value(self, rows: Indices) -> float:
        points = np.sort(self._positions[rows])
        return measure(self._ruler, points, points, np.empty((TABLE_ROWS, self._n)))[0]

    def root(self) -> State:
        slots, positions = np.arange(self._n), self._line.positions
        return np.array(
            [slots, slots + len(positions) - self._n, np.linspace(positions[0], positions[-1], self._n)]
        )

    def explore(self, state: State, window: Window, work: float) -> Visit:
        n = self._n
        depth = 4 * n + 32
        ranges, points, bounds = np.empty((depth, 2, n), np.intp), np.empty((depth, n)), np.empty(depth)
        ranges[0], points[0], bounds[0] = state[:2], state[2], -math.inf
        rows, table = np.empty(n, np.intp), np.empty((TABLE_ROWS + 2 + n, n))
        count, value, spent = _explore(
            self._line,
            self._ruler,
            self._spacing(window.high),
            ranges,
            points,
            bounds,
            window,
            work,
            rows,
            table,
        )
        states = np.concatenate([ranges[:count], points[:count, None]], axis=1)
        found = None if math.isnan(value) else (value, np.sort(rows))
        return Visit(states, bounds[:count], -0.25 * np.arange(count), found, spent)

    def _spacing(self, high: float) -> float:
        """Two points any closer would score more than `high` by themselves."""
        ruler = self._ruler
        if ruler.wide or high > 1:
            return 0.0
        exponent = ruler.shift - ruler.margin - math.log(max(math.expm1(high), 1e-300) / 2)
        return (1 - 1e-12) * max(exponent, 0.0) * ruler.scale


@jit
def _first_beyond(positions: Floats, first: int, last: int, origin: float, distance: float) -> int:
    """The first place from `first` to `last` that is `distance` or more past `origin`, or else `last + 1`."""
    last += 1
    while first < last:
        middle = (first + last) // 2
        if positions[middle] - origin >= distance:
            last = middle
        else:
            first = middle + 1
    return first


@jit
def _tighten(line: Line, spacing: float, first: Indices, last: Indices) -> tuple[bool, int, int]:
    """Keep the slots in order, apart, and able to hold the kept rows.

    Returns whether that is possible, and a slot and place to split at if a kept row has no slot yet.
    """
    positions, n = line.positions, len(first)
    changed, slot, place = True, -1, -1
    while changed:
        changed, slot = False, -1
        for i in range(n - 1):
            first[i + 1] = max(first[i + 1], first[i] + 1)
            if first[i] > last[i] or first[i + 1] > last[i + 1]:
                return False, -1, -1
            if positions[first[i + 1]] - positions[first[i]] < spacing:
                first[i + 1] = _first_beyond(
                    positions, first[i + 1], last[i + 1], positions[first[i]], spacing
                )
        for i in range(n - 1, -1, -1):
            if i < n - 1:
                last[i] = min(last[i], last[i + 1] - 1)
                if first[i] <= last[i] and positions[last[i + 1]] - positions[last[i]] < spacing:
                    last[i] = (
                        _first_beyond(
                            positions,
                            first[i],
                            last[i],
                            positions[last[i + 1]],
                            np.nextafter(-spacing, np.inf),
                        )
                        - 1
                    )
            if first[i] > last[i]:
                return False, -1, -1
        for kept in line.kept:
            earliest, latest = 0, n - 1
            while earliest < n and last[earliest] < kept:
                earliest += 1
            while latest >= 0 and first[latest] > kept:
                latest -= 1
            if earliest > latest:
                return False, -1, -1
            changed = changed or last[earliest] > kept or first[latest] < kept
            last[earliest] = first[latest] = kept
            if earliest < latest:
                slot, place = (earliest + latest) // 2, kept - 1
    return True, slot, place


@jit
def _earliest_rows(line: Line, first: Indices, last: Indices, rows: Indices) -> tuple[int, int]:
    """Fill `rows` with each slot's lowest row. Returns the lowest open one's slot and place."""
    slot, slot_place = -1, -1
    for i in range(len(first)):
        best = first[i]
        for place in range(first[i] + 1, last[i] + 1):
            if line.rows[place] < line.rows[best]:
                best = place
        if first[i] < last[i] and (slot < 0 or line.rows[best] < line.rows[slot_place]):
            slot, slot_place = i, best
        rows[i] = line.rows[best]
    return slot, slot_place


@jit
def _costliest_rounding(
    positions: Floats, first: Indices, last: Indices, points: Floats, curvature: Floats
) -> tuple[int, int]:
    """The open slot that loses most by moving to a row, and the last place at or before its point."""
    slot, slot_place, most = -1, -1, 0.0
    for i in range(len(first)):
        if first[i] < last[i]:
            place = _first_beyond(positions, first[i] + 1, last[i] - 1, points[i], 0.0) - 1
            loss = curvature[i] * (points[i] - positions[place]) * (positions[place + 1] - points[i])
            if slot < 0 or loss > most:
                slot, slot_place, most = i, place, loss
    return slot, slot_place


@jit
def _explore(
    line: Line,
    ruler: Ruler,
    spacing: float,
    ranges: Indices,
    points: Floats,
    bounds: Floats,
    window: Window,
    work: float,
    rows: Indices,
    table: Floats,
) -> tuple[int, float, float]:
    """Depth first over the stack in `ranges`, `points` and `bounds`.

    Returns the stack's height, the value of a find (put in `rows`) or NaN, and the work spent.
    """
    positions, n = line.positions, len(rows)
    lows, highs, hessian = table[TABLE_ROWS], table[TABLE_ROWS + 1], table[TABLE_ROWS + 2 :]
    height, spent = 1, 0.0
    while 0 < height < len(bounds) and spent < work:
        height -= 1
        first, last, point = ranges[height, 0], ranges[height, 1], points[height]
        spent += 50 + n * (40 + len(line.kept))
        possible, slot, place = _tighten(line, spacing, first, last)
        if not possible:
            continue
        width = 0
        for i in range(n):
            lows[i], highs[i] = positions[first[i]], positions[last[i]]
            width += last[i] - first[i]
        bound = measure(ruler, lows, highs, table)[0]
        if width and bound <= window.high:
            tangent, steps = relax(ruler, point, lows, highs, window.high, table, hessian)
            spent += (steps + 0.5) * n * (40 + 3 * n + 0.03 * n * n)
            bound = max(bound, bounds[height])
            if tangent > bound:
                bound = tangent
        if bound > window.high:
            continue
        toward = np.nan
        if not width or bound >= window.low:
            spent += width
            tied_slot, tied_place = _earliest_rows(line, first, last, rows)
            if bound >= window.low and not comes_before(rows, window.rows):
                continue
            if not width:
                return height, bound, spent
            if slot < 0:
                slot, place, toward = tied_slot, max(tied_place - 1, first[tied_slot]), positions[tied_place]
        if slot < 0:
            slot, place = _costliest_rounding(positions, first, last, point, table[CURVATURE])
        if math.isnan(toward):
            toward = point[slot]
        for i in range(n):
            ranges[height + 1, 0, i], ranges[height + 1, 1, i], points[height + 1, i] = (
                first[i],
                last[i],
                point[i],
            )
        bounds[height] = bounds[height + 1] = bound
        lower_first = int(toward - positions[place] <= positions[place + 1] - toward)
        ranges[height + lower_first, 1, slot] = place
        ranges[height + 1 - lower_first, 0, slot] = place + 1
        height += 2
    return height, np.nan, spent
