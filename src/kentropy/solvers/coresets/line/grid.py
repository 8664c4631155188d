"""The second stage of a proof: neighbouring links must agree on a level, to within a cell.

Cells and links that lie on no path under the ceiling are dropped, and the other cells are split. What the
bound loses falls as the square of their width.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from kentropy.runtime.arrays import Floats, Indices, Mask
from kentropy.solvers.coresets.line.chain import Line
from kentropy.solvers.coresets.line.paths import Links, trace
from kentropy.solvers.coresets.line.relaxation import Relaxed
from kentropy.solvers.coresets.line.sweeps import Course, Graph, Marks, sweep
from kentropy.solvers.proofs.allowance import Allowance

# More parts take fewer rounds, but split cells that one more round would have dropped.
_MOST_PARTS = 4
# Counted work between looks at the allowance, and for a round apart from its sweeps.
_PIECE_WORK, _ROUND_WORK = 2e7, 2e5


class Cells(NamedTuple):
    """Intervals of levels, in order of node and then of level."""

    nodes: Indices
    lows: Floats
    highs: Floats


class Path(NamedTuple):
    """The best path over the corners. Its cost is a lower bound, and infinite if there is no path."""

    cost: float
    corners: Indices
    points: Indices
    levels: Floats


@dataclass(frozen=True)
class Grid:
    """The paths and levels that are still open. `points`, `tails`, `heads` and `steps` are as in `Graph`."""

    line: Line
    points: Indices
    tails: Indices
    heads: Indices
    steps: Floats
    cells: Cells

    @classmethod
    def over(cls, line: Line, links: Links, relaxed: Relaxed) -> Self:
        """One cell a node, holding the levels that suit some link on each side."""
        points, tails, heads = links.nodes()
        atoms, positions = points[1:-1], line.positions
        # τ_q is at most 1, and at least K to the farthest point.
        farthest = np.maximum(positions[atoms] - positions[1], positions[-2] - positions[atoms]) / line.scale
        lows, highs = np.pad(-farthest - line.log_typical[atoms], 1), np.pad(-line.log_typical[atoms], 1)
        for nodes, levels in ((tails, relaxed.tail_levels), (heads, relaxed.head_levels)):
            least, most = np.full(len(points), np.inf), np.full(len(points), -np.inf)
            np.minimum.at(least, nodes, levels[:, 0])
            np.maximum.at(most, nodes, levels[:, 1])
            lows[1:-1], highs[1:-1] = np.maximum(lows, least)[1:-1], np.minimum(highs, most)[1:-1]
        to_end = (tails == 0) | (heads == len(points) - 1)
        steps = np.where(to_end[:, None], [-np.inf, np.inf], relaxed.steps)
        nodes = np.flatnonzero(lows <= highs)
        cells = Cells(nodes, lows[nodes], highs[nodes])
        return cls(
            line,
            points,
            tails,
            heads,
            steps,
            _split(cells, np.where(cells.lows < cells.highs, _MOST_PARTS, 1)),
        )

    def skips(self, point: int) -> Mask:
        return np.asarray((self.points[self.tails] < point) & (point < self.points[self.heads]))

    def through(self, point: int) -> Self:
        """The paths that have an atom at `point`."""
        return self._with_links(~self.skips(point))

    def avoiding(self, point: int) -> Self:
        return self._with_links(self.points[self.heads] != point)

    def _with_links(self, which: Mask) -> Self:
        return replace(self, tails=self.tails[which], heads=self.heads[which], steps=self.steps[which])


class Round:
    """The sweeps over one grid. `slack` is about what the bound may lose at each atom."""

    def __init__(self, grid: Grid, prices: Floats, slack: float, allowance: Allowance) -> None:
        self._grid, self._slack, self._allowance = grid, slack, allowance
        cells = grid.cells
        nodes, levels = np.repeat(cells.nodes, 2), np.column_stack([cells.lows, cells.highs]).ravel()
        fresh = np.append(True, (nodes[1:] != nodes[:-1]) | (levels[1:] != levels[:-1]))
        self._nodes, self._corners = nodes[fresh], (np.cumsum(fresh) - 1).reshape(-1, 2)
        widths = np.maximum.reduceat(np.repeat(cells.highs - cells.lows, 2), np.flatnonzero(fresh))
        starts = np.searchsorted(self._nodes, np.arange(len(grid.points) + 1))
        self._graph = Graph(
            grid.tails, grid.heads, grid.steps, grid.points, starts, levels[fresh], widths, prices
        )
        before, after = np.full((2, len(widths)), np.inf)
        before[0] = after[-1] = 0.0
        incoming, outgoing = np.zeros((2, len(widths)))
        no_steps = np.tile([np.inf, -np.inf], (len(grid.tails), 1))
        self._marks = Marks(before, after, np.zeros(len(widths), np.intp), incoming, outgoing, no_steps)
        allowance.spent += _ROUND_WORK + 100 * len(widths)

    def best_path(self) -> Path | None:
        """None if the allowance runs out."""
        if not self._sweep(False, np.inf):
            return None
        corners = trace(self._marks.previous)
        points = self._grid.points[self._nodes[corners]]
        return Path(float(self._marks.before[-1]), corners, points, self._graph.levels[corners])

    def prune(self, ceiling: float) -> bool:
        """Mark what lies on a path under the ceiling, after `best_path`. False if the allowance runs out."""
        return self._sweep(True, ceiling)

    def loss(self, path: Path) -> float:
        """About the most by which the bound understates the path's cost, after `prune`."""
        curvatures = self._marks.incoming[path.corners] + self._marks.outgoing[path.corners]
        shrinks = np.minimum(self._graph.widths[path.corners] ** 2 / 8, 1.0)
        return float(np.sum(curvatures * shrinks + self._slack / 4))

    def refined(self, slack: float) -> Grid:
        """What `prune` marked, with cells split towards a loss of `slack` at each corner."""
        marks, cells = self._marks, self._grid.cells
        live = np.isfinite(marks.after)[self._corners].any(axis=1)
        cells = Cells(cells.nodes[live], cells.lows[live], cells.highs[live])
        with np.errstate(over="ignore", invalid="ignore"):
            curvatures = (marks.incoming + marks.outgoing)[self._corners[live]].max(axis=1)
            parts = np.ceil((cells.highs - cells.lows) * np.sqrt(curvatures / (8 * slack)))
        # A corner cannot lose more than its exponentials, however wide its cells are.
        parts[curvatures <= slack] = 1
        cells = _split(cells, np.nan_to_num(parts).clip(1, _MOST_PARTS).astype(np.intp))
        grid = replace(self._grid, steps=marks.steps, cells=cells)
        return grid._with_links(marks.steps[:, 0] <= marks.steps[:, 1])

    def _sweep(self, backward: bool, ceiling: float) -> bool:
        count, course = len(self._grid.tails), Course(backward, ceiling, self._slack / 4)
        link = count - 1 if backward else 0
        while 0 <= link < count:
            if self._allowance.used_up():
                return False
            link, spent = sweep(self._grid.line, self._graph, self._marks, course, link, _PIECE_WORK)
            self._allowance.spent += spent
        return True


def _split(cells: Cells, parts: Indices) -> Cells:
    """Equal parts, which meet exactly and keep the outer edges."""
    lows, highs = np.repeat(cells.lows, parts), np.repeat(cells.highs, parts)
    places = np.arange(len(lows)) - np.repeat(np.cumsum(parts) - parts, parts)
    lows = np.minimum(lows + (highs - lows) * places / np.repeat(parts, parts), highs)
    inner = np.flatnonzero(places)
    highs[inner - 1] = lows[inner]
    return Cells(np.repeat(cells.nodes, parts), lows, highs)
