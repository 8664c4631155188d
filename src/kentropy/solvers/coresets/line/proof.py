"""Proves the rows and weights of a coreset on the line optimal, or bounds how far off they are."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kentropy.progress import track
from kentropy.runtime.arrays import Floats
from kentropy.runtime.threads import serial_blas
from kentropy.solvers.coresets.line.blocks import narrow
from kentropy.solvers.coresets.line.chain import Chain, Line
from kentropy.solvers.coresets.line.grid import Grid, Path, Round
from kentropy.solvers.coresets.line.incumbent import Incumbent
from kentropy.solvers.coresets.line.relaxation import relax
from kentropy.solvers.coresets.weights import MANY_ATOMS
from kentropy.solvers.problems import CoresetProblem, Solution
from kentropy.solvers.proofs.allowance import Allowance

# The share of D_K that the first stage may lose by not minimising each link exactly.
_FIRST_STAGE_LOSS = 1e-3
# Each round aims at this share of the last one's gap. A smaller one takes fewer, but larger, rounds.
_ROUND_SHARE = 1 / 8
# Limits on memory, and on the rounds of one branch that has reached the limits of float64.
_MOST_CELLS, _MOST_ROUNDS = 8_000_000, 100
_USUAL_ROUNDS = 10
# Counted work for choosing among tied supports.
_TIE_WORK = 3e8
# The most distinct rows for a proof that was asked for, and for an automatic one.
MOST_POINTS, _MOST_AUTOMATIC_POINTS = 5000, 1200
# Without a time limit, a proof ends with its gap after this much counted work.
_MOST_WORK = 6e11


class _Branch(NamedTuple):
    """Without `prices` of its own, a branch uses those of the best coreset known."""

    bound: float
    grid: Grid
    slack: float
    prices: Floats | None = None


def is_worth_trying(chain: Chain, allowance: Allowance) -> bool:
    """Each pair of allowed points is a link, which costs a pass over the points between them."""
    most = _MOST_AUTOMATIC_POINTS if allowance.automatic else MOST_POINTS
    return allowance.most_work == np.inf or int(chain.allowed.sum()) ** 2 * (chain.end - 1) <= most**3


def prove_on_line(
    problem: CoresetProblem,
    chain: Chain,
    seed: Solution,
    search: Callable[[], Solution],
    allowance: Allowance,
) -> Solution:
    """A coreset with its gap. It is exhaustive if the gap was closed. If not, `search` gets a turn."""
    allowance.stop_at(_MOST_WORK)
    with serial_blas(scipy=chain.n > MANY_ATOMS):
        best = Incumbent(problem, chain, seed, allowance)
        bound = 0.0 if best.closes(0.0) else _bound(chain, best, allowance)
        if not best.closes(bound) and not allowance.out_of_time():
            best.adopt(search())
    leader = best.leader()
    gap = max(leader.divergence - bound, 0.0) + best.rounding
    return replace(leader.solution, exhaustive=best.closes(bound), gap=gap)


def _bound(chain: Chain, best: Incumbent, allowance: Allowance) -> float:
    """A lower bound on D_K. Better coresets found on the way go to `best`."""
    slack = _FIRST_STAGE_LOSS * best.least / (chain.n + 1)
    bound, links, rooms = narrow(chain, best, slack, allowance)
    if links is None or rooms is None:
        return bound
    if (relaxed := relax(chain.line, links.tails, links.heads, rooms, slack, allowance)) is None:
        return bound
    slack = max(best.least - bound, best.rounding) / chain.n
    branches, finished = [_Branch(bound, Grid.over(chain.line, links, relaxed), slack)], []
    while branches and not allowance.used_up():
        branch, parts = _tighten(branches.pop(), chain, best, allowance)
        branches += parts
        finished += [] if parts else [branch]
    bound = min(branch.bound for branch in branches + finished)
    if best.closes(bound):
        for branch in finished:
            if branch.bound <= best.ceiling:
                _offer_ties(branch, chain, best, allowance)
    return bound


def _tighten(
    branch: _Branch, chain: Chain, best: Incumbent, allowance: Allowance
) -> tuple[_Branch, list[_Branch]]:
    """Refine a branch until its gap closes or stalls. Returns it, and any branches that replace it."""
    with track("Closing the gap", _USUAL_ROUNDS) as advance:
        for _ in range(_MOST_ROUNDS):
            prices = best.leader().prices if branch.prices is None else branch.prices
            sweeps = Round(branch.grid, prices, branch.slack, allowance)
            if (path := sweeps.best_path()) is None:
                break
            branch = branch._replace(bound=max(branch.bound, path.cost))
            if path.cost > best.ceiling:
                break
            best.offer(path.points)
            if not sweeps.prune(best.ceiling):
                break
            gap = max(best.least - path.cost, best.rounding)
            slack = _ROUND_SHARE * gap / chain.n
            branch = branch._replace(grid=sweeps.refined(slack), slack=slack)
            advance(1)
            if best.closes(branch.bound) or len(branch.grid.cells.nodes) > _MOST_CELLS:
                break
            if sweeps.loss(path) < gap / 4:
                # Finer cells will not help: this path has better weights than were fitted, or negative ones.
                fitted = best.offer(path.points, _weights(chain.line, path))
                if best.least - path.cost > gap / 2:
                    return branch, _divided(branch, path, fitted.prices, prices)
    return branch, []


def _divided(branch: _Branch, path: Path, own_prices: Floats, prices: Floats) -> list[_Branch]:
    """Set a path with a negative weight apart, so that it can have the prices that suit it."""
    for point in path.points.tolist():
        if branch.grid.skips(point).any():
            within = branch._replace(grid=branch.grid.through(point), prices=own_prices)
            return [branch._replace(grid=branch.grid.avoiding(point)), within]
    return [] if np.allclose(own_prices, prices, rtol=1e-6, atol=0) else [branch._replace(prices=own_prices)]


def _weights(line: Line, path: Path) -> Floats:
    """K⁻¹τ_q at the path's levels, without its negative part."""
    lengths = np.diff(line.positions[path.points]) / line.scale
    typical = np.exp(line.log_typical[path.points] + path.levels)
    with np.errstate(over="ignore"):
        flows = np.pad(np.diff(typical) / (2 * np.sinh(lengths)), 1)
    own = np.pad(np.tanh(lengths / 2), 1, constant_values=1.0) / 2
    return np.maximum(typical * (own[:-1] + own[1:]) - np.diff(flows), 1e-300)


def _offer_ties(branch: _Branch, chain: Chain, best: Incumbent, allowance: Allowance) -> None:
    """Go through the open rows in order, and hold each that some tied support has."""
    grid, end = branch.grid, allowance.spent + _TIE_WORK
    points = np.setdiff1d(grid.points[grid.heads], chain.end)
    for point in points[np.argsort(chain.rows[points])].tolist():
        leader = best.leader()
        if point not in leader.points:
            path = Round(grid.through(point), leader.prices, branch.slack, allowance).best_path()
            if path is None or allowance.spent > end:
                return
            if path.cost > best.ceiling or best.offer(path.points).divergence > best.least + best.tie:
                continue
        grid = grid.through(point)
