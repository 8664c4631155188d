"""The first stage of the coreset search: a support that is good under the quadratic model.

It starts greedily. Each later round rates all candidates, pools the best, and anneals within the pool.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kentropy.kernels.base import Space
from kentropy.kernels.matrix import tabulated_if_costly
from kentropy.progress import track
from kentropy.runtime.arrays import Floats, Indices
from kentropy.solvers.coresets import tuning
from kentropy.solvers.coresets.centres import recentre
from kentropy.solvers.coresets.quadratic import Model, model_kernel
from kentropy.solvers.coresets.swapper import Swapper
from kentropy.solvers.effort import Effort
from kentropy.solvers.problems import CoresetProblem, Solution


class Plan(NamedTuple):
    """`tuning.Annealing`, for one problem."""

    candidates: int
    pool: int
    rounds: int
    sweeps: int
    heat: float

    def quickest(self, space: Space) -> Space:
        """A table of distances pays only if every row is a candidate, since then every pair is needed."""
        return tabulated_if_costly(space) if len(space) <= self.candidates else space


def build_model(
    problem: CoresetProblem, plan: Plan, random: np.random.Generator
) -> tuple[CoresetProblem, Indices, Model]:
    """The problem in the model's precision, the rows that are candidates, and the model on them."""
    rows, kernel = np.arange(len(problem.space)), model_kernel(problem)
    problem = replace(problem, space=plan.quickest(problem.space.coarse(kernel.length)))
    if len(rows) > plan.candidates:
        rows = sample_rows(
            problem, rows, problem.masses * _remoteness(problem, random), plan.candidates, random
        )
    return problem, rows, Model.near_data(problem, kernel, rows, random)


def anneal(problem: CoresetProblem, plan: Plan, effort: Effort) -> Solution:
    """Rows, with the model's weights made positive."""
    random = np.random.default_rng(effort.seed)
    problem, rows, model = build_model(problem, plan, random)
    run = Swapper(problem, model, random)
    support = np.searchsorted(rows, problem.keep)
    optimum = run.model.solve(support)
    pool = np.searchsorted(rows, sample_rows(problem, rows, problem.masses[rows], plan.pool, random))
    with track("Searching", plan.rounds) as advance:
        for heat in plan.heat * np.geomspace(1, tuning.COOLING, plan.rounds):
            started = len(support) == problem.n
            if started and effort.out_of_time():
                break
            if started and len(rows) > plan.pool:
                pool = run.shortlist(support, optimum, plan.pool)
            found = run.improve(support, optimum, np.setdiff1d(pool, support), heat, plan.sweeps)
            trial = run.model.solve(found)
            if not started or trial.value < optimum.value:
                support, optimum = found, trial
            advance(1)
    support, weights = recentre(problem, run, support, optimum.positive_weights(), effort)
    order = np.argsort(support)
    return Solution(rows[support[order]], weights[order])


def _remoteness(problem: CoresetProblem, random: np.random.Generator) -> Floats:
    """About 2 for most rows. It is far more in the tails, where few rows carry much of the spread."""
    landmark = problem.space.take(random.choice(len(problem.masses), 1, p=problem.masses))
    distances = np.nan_to_num(problem.space.nearest(landmark)[1], posinf=0.0)
    return 1 + distances / (np.sum(problem.masses * distances) or 1.0)


def sample_rows(
    problem: CoresetProblem, rows: Indices, chances: Floats, count: int, random: np.random.Generator
) -> Indices:
    """About `count` of `rows` by their `chances`, sorted, with the kept ones and enough from each group."""
    if len(rows) <= count:
        return rows
    with np.errstate(divide="ignore", over="ignore"):
        arrivals = random.exponential(size=len(rows)) / chances
    groups = problem.groups[rows]
    order = np.lexsort((arrivals, groups)) if len(problem.quotas) > 1 else np.argpartition(arrivals, count)
    rank = np.arange(len(rows)) - np.searchsorted(groups[order], groups[order])
    wanted = problem.quotas * count // problem.n
    return np.union1d(rows[order[rank < wanted[groups[order]]]], problem.keep)
