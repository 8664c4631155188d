"""Moves atoms towards the middle of their clusters where C_K itself prefers that.

In many dimensions H_K is barely concave along a cluster's radius, so central rows score better than a model
built at q = p can see. Each round here rebuilds the model at the present q, with the true gradient.
"""

from copy import copy
from typing import NamedTuple

import numpy as np

from kentropy.runtime.arrays import Floats, Indices
from kentropy.solvers.coresets import tuning
from kentropy.solvers.coresets.quadratic import Model
from kentropy.solvers.coresets.swapper import Swapper
from kentropy.solvers.effort import Effort
from kentropy.solvers.pools import lowest_in_cells
from kentropy.solvers.problems import CoresetProblem

# This many N-ths are added to K, which keeps the gradient finite at outliers.
_FLOOR = 0.01


class _Trial(NamedTuple):
    support: Indices
    weights: Floats
    typical: Floats
    value: float


def recentre(
    problem: CoresetProblem, swapper: Swapper, support: Indices, weights: Floats, effort: Effort
) -> tuple[Indices, Floats]:
    """A support among the candidates of the swapper's model, and rough weights, no worse than those given."""
    model, n = swapper.model, problem.n
    if effort.fast or effort.out_of_time() or model.kernel.length != problem.kernel.length:
        return support, weights
    cells, distances = model.space.nearest(model.space.take(support))
    if model.kernel.length > tuning.CENTRAL_WIDEST_SCALE * np.mean(distances):
        return support, weights
    remoteness = -model.target / model.emphasis
    cells[support] = np.arange(n)
    remoteness[model.groups != swapper.slot_groups[cells]] = np.inf
    inner = lowest_in_cells(remoteness, cells, np.ones(n, np.intp))
    inner[: swapper.kept] = support[: swapper.kept]
    probe = _Scorer(problem, model, np.concatenate([support, inner]))
    start, inwards = probe.score(np.arange(n), weights), probe.score(np.arange(n, 2 * n), weights)
    if inwards.value > start.value + tuning.CENTRAL_PROBE_MARGIN / n:
        return support, weights

    central = lowest_in_cells(remoteness, cells, np.full(n, tuning.CENTRAL_ROWS_PER_ATOM))
    distances[remoteness > remoteness[support][cells]] = np.inf
    nearby = lowest_in_cells(distances, cells, np.full(n, max(4, 500 // n)))
    pool = np.unique(
        np.concatenate([support, central, nearby, np.argsort(remoteness, kind="stable")[: 2 * n]])
    )
    rows, best = (inner, inwards) if inwards.value < start.value else (support, start)
    best = best._replace(support=np.searchsorted(pool, rows))
    scorer, swapper = _Scorer(problem, model, pool), copy(swapper)
    for _ in range(tuning.CENTRAL_ROUNDS):
        swapper.model = scorer.tangent(best)
        others = np.setdiff1d(np.arange(len(pool)), best.support)
        found = swapper.improve(best.support, swapper.model.solve(best.support), others, heat=0.1, sweeps=4)
        trial = scorer.score(found, swapper.model.solve(found).positive_weights())
        gain, best = best.value - trial.value, min(best, trial, key=lambda each: each.value)
        if not gain > 0.02 / n or effort.out_of_time():
            break
    return (
        (pool[best.support], best.weights)
        if best.value < start.value - tuning.CENTRAL_LEAST_GAIN / n
        else (support, weights)
    )


class _Scorer:
    """C_K and its gradient on a pool of candidates."""

    def __init__(self, problem: CoresetProblem, model: Model, pool: Indices) -> None:
        self.kernel, self.masses, self.floor = model.kernel, problem.masses, _FLOOR / problem.n
        self.data, self.pool, self.groups = problem.space, model.space.take(pool), model.groups[pool]
        self.own = self.pool.sums(self.data, self.masses, self.kernel) + self.floor

    def score(self, support: Indices, weights: Floats) -> _Trial:
        atoms = self.pool.take(support)
        typical, at_atoms = (
            rows.sums(atoms, weights, self.kernel) + self.floor for rows in (self.data, atoms)
        )
        value = -self.masses @ np.log(typical) - weights @ (self.own[support] / at_atoms)
        return _Trial(support, weights, typical, float(value))

    def tangent(self, at: _Trial) -> Model:
        """A model with the true gradient, whose diagonal makes one atom's own arrival or departure exact."""
        across = self.kernel.block(self.pool.take(at.support), self.pool).astype(float)
        typical = at.weights @ across + self.floor
        arriving = np.full(len(typical), 1 / len(at.support))
        arriving[at.support] = 0.0
        curvature = self.own / (typical * (typical + arriving))
        gradient = (at.weights * curvature[at.support]) @ across - self.own / typical
        gradient -= self.pool.sums(self.data, self.masses / at.typical, self.kernel)
        unit = 1 / (at.weights @ curvature[at.support])
        emphasis = np.sqrt(unit * curvature).astype(np.float32)
        pull = emphasis * ((at.weights * emphasis[at.support]) @ across)
        return Model(
            self.pool,
            self.kernel,
            self.groups,
            emphasis,
            pull - unit * (gradient - at.weights @ gradient[at.support]) / 2,
        )
