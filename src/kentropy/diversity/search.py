"""Diversity by swaps from a farthest-point start.

Each round rates every row against the selection, pools the best replacements for each chosen row with the
emptiest places anywhere, and anneals within the pool. A round is kept only if it lowers the objective.
"""

from collections.abc import Iterator

import numpy as np

from kentropy.arrays import Floats, Indices
from kentropy.diversity.farthest import Spread
from kentropy.diversity.swaps import Pool, anneal, crowding
from kentropy.kernels.base import Kernel
from kentropy.pools import lowest_in_cells
from kentropy.problems import DiversityProblem, Solution
from kentropy.progress import track
from kentropy.requests import Effort
from kentropy.threads import parallel_map, spans

import os
_MOST_PLACES = 384
_NEARBY, _ELSEWHERE = int(os.environ.get("NB",4)), int(os.environ.get("EL",2))
HEAT=float(os.environ.get("HEAT",0.5)); ROUNDS=int(os.environ.get("ROUNDS",8)); SW=int(os.environ.get("SW",20)); NOISE=float(os.environ.get("NOISE",1))


def search(problem: DiversityProblem, start: Spread, effort: Effort) -> Solution:
    """Rows no worse than `start`."""
    run = _Search(problem, start, effort)
    rounds = list(run.plan())
    with track("Searching", len(rounds)) as advance:
        for heat, sweeps in rounds:
            if effort.out_of_time():
                break
            run.improve(heat, sweeps)
            advance(1)
    return Solution(np.sort(run.rows))


def _within(kernel: Kernel, radius: float, least: float, most: float) -> Kernel:
    """The kernel, rescaled if need be so that -log K at `radius` lies between `least` and `most`."""
    widest, narrowest = (radius / (bound * kernel.power) ** (1 / kernel.power) for bound in (least, most))
    return kernel.with_scale(min(max(kernel.length, narrowest), widest))


class _Search:
    def __init__(self, problem: DiversityProblem, start: Spread, effort: Effort) -> None:
        self.problem, self.effort = problem, effort
        # Outside this range the ranking of subsets hardly changes, but float64 could no longer see it.
        self.kernel = _within(problem.kernel, start.radius, 1e-7, 500)
        self.rating_kernel = _within(problem.kernel, start.radius, 1e-2, 500)
        self.steepness = min(1.0, float(self.kernel.exponents(np.array(start.radius))))
        self.space = problem.space.coarse(min(start.radius, self.kernel.length))
        self.random = np.random.default_rng(effort.seed)
        self.rows = start.rows
        self.places = np.arange(len(problem.keep), problem.n)
        self.neighbours = self._neighbours(self.rows)
        self.whole = len(self.space) <= max(256, (_NEARBY + _ELSEWHERE + 1) * len(self.places))

    def plan(self) -> Iterator[tuple[float, int]]:
        """Each round's starting temperature, relative to a row's redundancy, and its sweeps over the places."""
        if len(self.places) == 0:
            return
        if self.effort.fast:
            yield 0.0, 4
            return
        for heat in np.geomspace(HEAT, HEAT / 4, ROUNDS):
            yield heat, SW
        yield 0.0, 10

    def improve(self, heat: float, sweeps: int) -> None:
        ratings = None if self.whole and len(self.places) <= _MOST_PLACES else self._rate(heat)
        order = self.random.permutation(self.places)
        for places in np.array_split(order, -(-len(order) // _MOST_PLACES)):
            candidates = np.concatenate([self.rows[places], self._shortlist(places, ratings)])
            pool, chosen = self._pool(candidates, places), np.arange(len(places))
            near = self.neighbours[places]
            unit = np.mean(np.log1p(near) / (1 + near)) * self.steepness + 0.1 * self.problem.quality[candidates].std()
            noise = -self.random.gumbel(size=2 * len(candidates) + 1)
            anneal(pool, chosen, noise, heat * unit, sweeps * len(places) * 1.5 * (len(candidates) + 3 * len(places) + 50))
            rows = self.rows.copy()
            rows[places] = candidates[chosen]
            neighbours = self._neighbours(rows)
            change = np.log1p(neighbours) - np.log1p(self.neighbours)
            if change.sum() < (self.problem.quality[rows] - self.problem.quality[self.rows]).sum():
                self.rows, self.neighbours = rows, neighbours

    def _neighbours(self, rows: Indices) -> Floats:
        return self.kernel.to_others(self.problem.space.take(rows), np.ones(len(rows)))

    def _rate(self, heat: float) -> tuple[Indices, Floats, Floats]:
        """Each row's nearest chosen row, and its log cost in that row's place and in any other."""
        atoms, total, kernel = self.space.take(self.rows), len(self.space), self.rating_kernel

        def rate(span: slice) -> Floats:
            rows = span if span.stop <= total else np.arange(span.start, span.stop).clip(max=total - 1)
            return crowding(atoms.distances(self.space.take(rows)), 1 / kernel.length, kernel.power)

        pieces = spans(-(-total // 32) * 32, 32 * max(1, 8192 // len(atoms)))
        nearest, first, second, rest = np.concatenate(parallel_map(rate, pieces), axis=1)[:, :total]
        cells, instead = nearest.astype(np.intp), np.log(rest) - second
        elsewhere = np.log1p(rest * np.exp(first - second)) - first
        scores = np.array([instead, elsewhere], float)
        if self.problem.quality.any():
            scores = 2 * np.logaddexp(0, scores) - self.problem.quality
        elif heat:
            scores += NOISE * self.steepness / (1 + self.neighbours.mean()) * self.random.random(total)
        scores[0, self.problem.groups != self.problem.groups[self.rows][cells]] = np.inf
        return cells, scores[0], scores[1]

    def _shortlist(self, places: Indices, ratings: tuple[Indices, Floats, Floats] | None) -> Indices:
        if ratings is None:
            return np.setdiff1d(np.arange(len(self.space)), self.rows)
        cells, instead, elsewhere = ratings
        instead[self.rows] = elsewhere[self.rows] = np.inf
        groups, more = self.problem.groups, 1 if self.effort.fast else max(1, 64 // len(places))
        wanted = np.zeros(len(self.rows), np.intp)
        wanted[places] = (2 if self.effort.fast else _NEARBY) * more
        by_group = np.bincount(groups[self.rows[places]], minlength=len(self.problem.quotas))
        holes = lowest_in_cells(elsewhere, groups, by_group * (1 if self.effort.fast else _ELSEWHERE) * more)
        return np.union1d(lowest_in_cells(instead, cells, wanted), holes)

    def _pool(self, candidates: Indices, places: Indices) -> Pool:
        space = self.problem.space.take(candidates)
        background, costs = np.zeros(len(candidates)), -self.problem.quality[candidates]
        if len(places) < len(self.rows):
            others = np.delete(self.rows, places)
            held = self.problem.space.take(others)
            background = space.sums(held, np.ones(len(held)), self.kernel)
            costs += space.sums(held, 1 / (1 + np.delete(self.neighbours, places)), self.kernel)
        return Pool(self.kernel.block(space, space), background, costs, self.problem.groups[candidates])
