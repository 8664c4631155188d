"""Diversity by swaps from a farthest-point start.

Each round rates rows against the selection, pools the best replacements for each chosen row with the
rows of the emptiest regions, and anneals within the pool. A round is kept only if it lowers the objective.
Thousands of rows at a narrow scale take their rounds from `graph_search`.
"""

from contextlib import suppress

import numpy as np

from kentropy.kernels.base import Kernel
from kentropy.progress import track
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.threads import OutOfTimeError, interruptible
from kentropy.solvers.diversity import tuning
from kentropy.solvers.diversity.farthest import Spread
from kentropy.solvers.diversity.graph_search import GraphSwaps
from kentropy.solvers.diversity.ratings import Ratings, rate
from kentropy.solvers.diversity.swaps import Pool, anneal, step_cost
from kentropy.solvers.effort import Effort
from kentropy.solvers.pools import lowest_in_cells
from kentropy.solvers.problems import DiversityProblem, Solution


def search(problem: DiversityProblem, start: Spread, effort: Effort, default_scale: bool) -> Solution:
    """Rows no worse than `start`."""
    rows = start.rows
    with suppress(OutOfTimeError), interruptible(effort.out_of_time):
        run = _Search(problem, start, effort, default_scale)
        rounds = run.graph.plan() if run.graph else _plan(problem, effort)
        with track("Searching", len(rounds)) as advance:
            for step in rounds:
                try:
                    gain = run.improve(step)
                finally:
                    # Each pool leaves the best state that it saw, so a part of a round counts too.
                    rows = run.rows
                if run.graph and gain < tuning.LEAST_GAIN:
                    break
                advance(1)
    return Solution(np.sort(rows))


def _plan(problem: DiversityProblem, effort: Effort) -> list[tuning.Round]:
    if effort.fast:
        return [tuning.FAST]
    free, hot = problem.n - len(problem.keep), tuning.ANNEALING
    more = max(1, tuning.FEW_SLOTS // free)
    round_cost = problem.space.pair_cost() * problem.n * (len(problem.space) / 4 + 13 * free)
    most_rounds = tuning.QUALITY_ROUNDS if problem.quality.any() else tuning.ANNEALING_ROUNDS
    count = int(np.clip(tuning.WORK / round_cost - 1, 0, most_rounds))
    rounds = [
        hot._replace(heat=heat, sweeps=hot.sweeps * more, everything=turn % tuning.FULL_RATING_EVERY == 0)
        for turn, heat in enumerate(np.geomspace(hot.heat, tuning.LAST_HEAT, count))
    ]
    return [
        one._replace(nearby=one.nearby * more, elsewhere=one.elsewhere * more)
        for one in [*rounds, tuning.DESCENT]
    ]


def _within(kernel: Kernel, radius: float, least: float, most: float) -> Kernel:
    """The kernel, rescaled if need be so that -log K at `radius` lies between `least` and `most`."""
    widest, narrowest = (radius / (bound * kernel.power) ** (1 / kernel.power) for bound in (least, most))
    return kernel.with_scale(min(max(kernel.length, narrowest), widest))


class _Search:
    """`rows` lists the kept rows first. `neighbours` is each one's sum of K to the others."""

    def __init__(self, problem: DiversityProblem, start: Spread, effort: Effort, default_scale: bool) -> None:
        self.problem, self.fast, self.random = problem, effort.fast, np.random.default_rng(effort.seed)
        # Outside these ranges the ranking of subsets hardly changes, but the arithmetic could not see it.
        self.kernel = _within(problem.kernel, start.radius, 1e-7, 500)
        self.rating_kernel = _within(problem.kernel, start.radius, 1e-2, 500)
        self.exponent = float(self.kernel.exponents(np.array(start.radius)))
        self.space = problem.space.coarse(min(start.radius, self.kernel.length * 16))
        self.rows, self.contenders = start.rows.copy(), np.arange(len(self.space))
        # One round cannot repair a closer pair, and at the default scale that pair is what users look at.
        guarded = self.fast and default_scale and not problem.quality.any()
        self.limit = float(np.exp(-self.exponent)) if guarded else 1.0
        self.slots = np.arange(len(problem.keep), problem.n)
        self.among_kept = np.zeros(problem.n)
        if kept := len(problem.keep):
            self.among_kept[:kept] = self.kernel.to_others(
                problem.space.take(self.rows[:kept]), np.ones(kept)
            )
        self.with_free = self._with_free(self.rows)
        self.graph: GraphSwaps | None = None
        is_linear = not problem.quality.any() and self.neighbours[self.slots].max() < tuning.LINEAR
        if problem.n >= tuning.MANY_ROWS and is_linear:
            graph = GraphSwaps(
                problem, self.space, self.kernel, start.radius, default_scale, self.fast, self.random
            )
            self.graph = graph if graph.suits(start) else None

    def improve(self, step: tuning.Round) -> float:
        """Run a round, and return the share of the redundancy that it removed."""
        before, quality = self.rows.copy(), self.problem.quality
        if self.graph:
            rows = self.graph.improved(before, step)
        else:
            self._anneal_in_turns(step)
            rows = self.rows
        with_free = self._with_free(rows)
        new, old = (np.log1p(sums / (1 + self.among_kept)) for sums in (with_free, self.with_free))
        if np.sum(new - old) < np.sum(quality[rows] - quality[before]):
            self.rows, self.with_free = rows, with_free
            return float(np.sum(old - new) / (old.sum() + 1e-300))
        self.rows = before
        return 0.0

    def _anneal_in_turns(self, step: tuning.Round) -> None:
        order = self.random.permutation(self.slots)
        pooled = max(
            tuning.LEAST_POOL, (1 + step.nearby + step.elsewhere) * min(len(order), tuning.MOST_SLOTS)
        )
        ratings = self._rate(step) if len(self.space) > pooled else None
        for slots in np.array_split(order, -(-len(order) // tuning.MOST_SLOTS)):
            if ratings is None:
                self._anneal(slots, np.arange(len(self.space)), step)
            else:
                self._anneal(slots, self._best(ratings, slots, step.nearby, step.elsewhere), step)
                # Later turns need empty places that are still free.
                ratings.elsewhere[np.searchsorted(ratings.rows, self.rows[slots])] = np.inf

    def _anneal(self, slots: Indices, others: Indices, step: tuning.Round) -> None:
        candidates = np.concatenate([self.rows[slots], np.setdiff1d(others, self.rows, assume_unique=True)])
        near, chosen = self.neighbours[slots], np.arange(len(slots))
        unit = np.mean(np.log1p(near) / (1 + near)) * min(1.0, self.exponent)
        unit += tuning.QUALITY_HEAT * self.problem.quality[candidates].std()
        noise = -self.random.gumbel(size=2 * len(candidates) + 1)
        budget = 1.5 * step.sweeps * len(slots) * step_cost(len(candidates), len(slots))
        anneal(self._pool(candidates, slots), chosen, noise, step.heat * unit, budget)
        self.rows[slots] = candidates[chosen]

    @property
    def neighbours(self) -> Floats:
        return self.among_kept + self.with_free

    def _with_free(self, rows: Indices) -> Floats:
        """The part of each row's sum that can change. Close kept rows would drown it in rounding."""
        kept, free = (self.problem.space.take(part) for part in np.split(rows, [len(self.problem.keep)]))
        sums = self.kernel.to_others(free, np.ones(len(free)))
        if not len(kept):
            return sums
        to_kept = free.sums(kept, np.ones(len(kept)), self.kernel)
        return np.append(kept.sums(free, np.ones(len(free)), self.kernel), sums + to_kept)

    def _rate(self, step: tuning.Round) -> Ratings:
        rows = np.arange(len(self.space)) if step.everything else self.contenders
        kernel, groups = self.rating_kernel, self.problem.groups
        summed = not self.fast or self.exponent < tuning.STEEP
        ratings = rate(self.space, rows, self.rows, kernel.length, kernel.power, summed)
        scores = np.array([ratings.instead, ratings.elsewhere])
        if self.problem.quality.any():
            scores = 2 * np.logaddexp(0, scores) - self.problem.quality[rows]
        elif step.heat and not self.fast:
            scores += (
                tuning.RATING_NOISE
                * min(1.0, self.exponent)
                / (1 + self.neighbours.mean())
                * self.random.random(len(rows))
            )
        ratings = Ratings(rows, ratings.cells, *scores)
        if len(self.problem.quotas) > 1:
            ratings.instead[groups[rows] != groups[self.rows][ratings.cells]] = np.inf
        chosen = np.isin(rows, self.rows, kind="table")
        ratings.instead[chosen] = ratings.elsewhere[chosen] = np.inf
        if step.everything and not self.fast:
            wanted = max(tuning.CONTENDERS, 4 * step.nearby)
            self.contenders = np.union1d(
                self._best(ratings, self.slots, wanted, 2 * step.elsewhere), self.rows
            )
        return ratings

    def _best(self, ratings: Ratings, slots: Indices, nearby: int, elsewhere: int) -> Indices:
        groups, wanted = self.problem.groups, np.zeros(len(self.rows), np.intp)
        wanted[slots] = nearby
        by_group = np.bincount(groups[self.rows[slots]], minlength=len(self.problem.quotas))
        holes = lowest_in_cells(ratings.elsewhere, groups[ratings.rows], by_group * elsewhere)
        return ratings.rows[np.union1d(lowest_in_cells(ratings.instead, ratings.cells, wanted), holes)]

    def _pool(self, candidates: Indices, slots: Indices) -> Pool:
        space = self.problem.space.take(candidates)
        background: Floats = np.zeros(len(candidates))
        costs = -self.problem.quality[candidates]
        if len(slots) < len(self.rows):
            # Sums over many rows are most of the work, and float32 holds them unless K is tiny or near 1.
            is_coarse = self.problem.n >= tuning.MANY_ROWS and 1 < self.exponent < 40
            summing = self.space if is_coarse else self.problem.space
            pooled, held = summing.take(candidates), summing.take(np.delete(self.rows, slots))
            background = pooled.sums(held, np.ones(len(held)), self.kernel)
            costs += pooled.sums(held, 1 / (1 + np.delete(self.neighbours, slots)), self.kernel)
        ceiling = min(1.0, 1e3 * self.neighbours[slots].max() + np.ptp(costs) + 1e-300)
        return Pool(
            self.kernel.block(space, space),
            background,
            costs,
            self.problem.groups[candidates],
            ceiling,
            self.limit,
        )
