"""The search's round for thousands of rows at a narrow scale, where only near pairs count.

All slots are annealed at once, on the graph of near pairs among the chosen rows and the best-rated others.
What the graph leaves out, the far pairs and the kept rows, stays as a fixed cost of each row.
"""

import numpy as np

from kentropy.kernels.base import Kernel, Space
from kentropy.runtime.arrays import Floats, Indices, Mask
from kentropy.runtime.threads import parallel_map
from kentropy.solvers.diversity import tuning
from kentropy.solvers.diversity.farthest import Spread, neighbourhoods
from kentropy.solvers.diversity.graph import (
    Graph,
    Limits,
    add_weights,
    heaviest_pairs,
    near_pairs,
    steepen,
    sweep,
)
from kentropy.solvers.diversity.ratings import Ratings, rate
from kentropy.solvers.diversity.sampling import ranks_in_runs
from kentropy.solvers.pools import lowest_in_cells
from kentropy.solvers.problems import DiversityProblem

# The log of the greatest weight. Running sums would lose small ones beside any greater.
_HEAVIEST = 12.0
# Up to this weight a pair is as far apart as the start's closest, but for rounding.
_TIE = 1.001


class GraphSwaps:
    """`space` is the problem's at the precision needed.

    If `guarded`, no two free rows get nearer than `radius`, nor in a `fast` search a free and a kept one.
    """

    def __init__(
        self,
        problem: DiversityProblem,
        space: Space,
        kernel: Kernel,
        radius: float,
        guarded: bool,
        fast: bool,
        random: np.random.Generator,
    ) -> None:
        self.guarded, self.fast, self.random = guarded, fast, random
        self.contenders = np.arange(len(space))
        self.problem, self.space, self.radius, self.power = problem, space, radius, kernel.power
        # Near the closest pair any profile falls like a Laplace or Gaussian one of some length.
        low, high = kernel.exponents(radius * np.array([1.0, 1.1]))
        self.exponent = float(high - low) / (1.1**self.power - 1)
        self.length = radius / (self.exponent * self.power) ** (1 / self.power)

    def suits(self, start: Spread) -> bool:
        """Whether a row has few neighbours that count."""
        distances = neighbourhoods(self.problem.space, start, len(self.problem.keep))
        counts = np.count_nonzero(distances < self._distance(tuning.LEAST_REACH), axis=1)
        return bool(np.median(counts) <= tuning.MOST_NEIGHBOURS)

    def plan(self) -> list[tuning.Round]:
        n, free = self.problem.n, self.problem.n - len(self.problem.keep)
        step, more = tuning.GRAPH_FAST if self.fast else tuning.GRAPH, max(1, tuning.MANY_ROWS // free)
        step = step._replace(nearby=step.nearby * more, elsewhere=step.elsewhere * more)
        pooled = min(len(self.space), (1 + step.elsewhere) * free)
        round_cost = self.space.pair_cost() * (n * len(self.space) + pooled**2 / 2)
        # Further rounds serve to bring in other rivals.
        most = 1 if self.fast or pooled + n - free >= len(self.space) else tuning.GRAPH_ROUNDS
        count = int(np.clip(tuning.GRAPH_WORK / round_cost, 1, most))
        return [step._replace(everything=turn % 2 == 0) for turn in range(count)]

    def improved(self, rows: Indices, step: tuning.Round) -> Indices:
        """`rows` lists the kept rows first, as does the result."""
        kept = len(self.problem.keep)
        rated = np.arange(len(self.space)) if step.everything else self.contenders
        ratings = rate(self.space, rated, rows, self.length, self.power)
        is_chosen = np.isin(rated, rows, kind="table")
        scores = np.where(is_chosen, np.inf, self._scores(ratings, rows))
        own, elsewhere = np.searchsorted(rated, rows[kept:]), float(step.elsewhere)
        while True:
            pool = np.append(own, self._rivals(ratings, scores, step.nearby, elsewhere))
            cutoff = self._affordable_cutoff(self.space.take(rated[pool]))
            # In many dimensions the worse rivals are central rows, which are near to a great many others.
            if cutoff >= self._distance(tuning.LEAST_REACH) or elsewhere < tuning.FEWEST_RIVALS:
                break
            elsewhere *= 0.75
        if step.everything:
            self.contenders = rated[
                np.union1d(own, self._rivals(ratings, scores, 2 * step.nearby, 2 * elsewhere))
            ]
        # Rows of one cell have the same neighbours, and so lie together in memory.
        pool = pool[np.lexsort((ratings.cells[pool], self.problem.groups[rated[pool]]))]
        ratings, chosen = Ratings._make(column[pool] for column in ratings), is_chosen[pool]
        graph = near_pairs(self.space.take(ratings.rows), cutoff, self._weights_at)
        self._anneal(
            graph, chosen, self._crowd(graph, chosen, ratings), self.problem.groups[ratings.rows], step
        )
        return np.append(rows[:kept], ratings.rows[chosen])

    def _scores(self, ratings: Ratings, rows: Indices) -> Floats:
        """The log of a row's crowd, without its nearest chosen row if it could take that one's place."""
        groups, beside_kept = self.problem.groups[ratings.rows], ratings.cells < len(self.problem.keep)
        stays = beside_kept | (groups != self.problem.groups[rows][ratings.cells])
        scores = np.where(stays, ratings.elsewhere, ratings.instead) + self.exponent
        scores[self.problem.open_quotas()[groups] == 0] = np.inf
        return scores + tuning.GRAPH_NOISE * self.random.random(len(scores))

    def _rivals(self, ratings: Ratings, scores: Floats, nearby: int, elsewhere: float) -> Indices:
        """The places of the best scores: `elsewhere` for each slot, and at most `nearby` in one cell.

        A row counts for less the more of its cell come before it, or near-copies would fill the pool.
        """
        places = lowest_in_cells(scores, ratings.cells, np.full(self.problem.n, nearby))
        scores = scores[places] + np.log1p(ranks_in_runs(ratings.cells[places]))
        groups = self.problem.groups[ratings.rows[places]]
        order = np.lexsort((scores, groups))
        wanted = elsewhere * self.problem.open_quotas()
        return places[order[ranks_in_runs(groups[order]) < wanted[groups[order]]]]

    def _crowd(self, graph: Graph, chosen: Mask, ratings: Ratings) -> Floats:
        """Each row's sum of weights to all chosen rows, in the graph or not."""
        crowd = np.zeros(len(chosen))
        add_weights(graph, np.flatnonzero(chosen), crowd)
        kept = self.problem.keep
        # A row's nearest pair may be so heavy as to hide the difference of the sums, so both leave it out.
        nearest = np.where(chosen | (ratings.cells < len(kept)), 0.0, heaviest_pairs(graph, chosen))
        total = self._weights(np.where(chosen | (nearest > 0), ratings.instead, ratings.elsewhere))
        fixed = np.maximum(total - (crowd - nearest), 0.0)
        if len(kept):
            to_kept = rate(self.space, ratings.rows, kept, self.length, self.power).elsewhere
            fixed = np.maximum(fixed, self._weights(to_kept))
        if self.guarded and self.fast:
            # The sweeps cannot see which rows are too near a kept one.
            fixed[(fixed > _TIE) & ~chosen] = np.inf
        return crowd + fixed

    def _anneal(self, graph: Graph, chosen: Mask, crowd: Floats, groups: Indices, step: tuning.Round) -> None:
        noise, least = self.random.random(4 * len(chosen) + 1), np.exp(-tuning.REACH)
        unit, limit = np.minimum(crowd[chosen], 1.0).mean(), _TIE if self.guarded else np.inf
        roomy = max(1.0, float(np.quantile(crowd[chosen], tuning.KNEE)))

        def visit(heat: float) -> None:
            start = self.random.integers(len(noise))
            sweep(graph, chosen, crowd, groups, noise, start, heat * unit, Limits(least, roomy, limit))

        heats = (
            np.geomspace(step.heat, tuning.GRAPH_LAST_HEAT, step.sweeps).tolist() + [0.0] * tuning.QUENCHES
        )
        turn = len(heats) // 2
        parallel_map(visit, heats[:turn], threaded=False)
        # A few pairs hardly count among thousands, but users look at the closest. So those now cost more.
        if self.guarded and (knee := np.quantile(heaviest_pairs(graph, chosen)[chosen], tuning.KNEE)) > least:
            steepen(graph, chosen, crowd, knee, np.exp(_HEAVIEST))
            limit = min(limit * max(1.0, limit / knee) ** 2, np.exp(_HEAVIEST - 1))
        parallel_map(visit, heats[turn:], threaded=False)

    def _affordable_cutoff(self, space: Space) -> float:
        probes = space.take(slice(0, None, -(-len(space) // 64)))
        distances = probes.distances(space).ravel()
        rank = min(len(distances) - 1, tuning.MOST_DEGREE * len(probes))
        return float(
            np.clip(np.partition(distances, rank)[rank], self._distance(1.0), self._distance(tuning.REACH))
        )

    def _distance(self, nats: float) -> float:
        """That at which K is so much below the closest pair's."""
        return self.radius * (1 + nats / self.exponent) ** (1 / self.power)

    def _weights_at(self, distances: Floats) -> Floats:
        return self._weights(-self.exponent * (distances / self.radius) ** self.power)

    def _weights(self, logs: Floats) -> Floats:
        """From log K."""
        return np.exp(np.minimum(logs + self.exponent, _HEAVIEST))
