"""The first stage of the coreset search: a support that is good under a quadratic model of D_K.

Near q = p, D_K is close to the squared MMD under A(x, y) = K(x, y) / √(τ_p(x) τ_p(y)). Each round rates all
candidates against the support, pools the best, and anneals within the pool.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import inv

from kentropy.arrays import Floats, Indices
from kentropy.coresets.swaps import State, sweep
from kentropy.kernels.base import Kernel, Space
from kentropy.pools import lowest_in_cells
from kentropy.problems import CoresetProblem
from kentropy.progress import track
from kentropy.requests import Effort
from kentropy.threads import parallel_map, spans

import os
E=lambda k,v: type(v)(os.environ.get(k,v))
# Σw = 1 is a penalty this stiff, so that an empty support is a valid start.
_STIFFNESS = 30.0
_RIDGE = 1e-4


class Plan(NamedTuple):
    candidates: int
    pool: int
    rounds: int
    sweeps: int
    heat: float


class _Model:
    """A and b for a sample of the rows, in units that make A of order 1."""

    def __init__(self, problem: CoresetProblem, kernel: Kernel, rows: Indices, random: np.random.Generator) -> None:
        everything = problem.space.coarse(kernel.length)
        landmarks, counts = np.unique(random.choice(len(everything), 256, p=problem.masses), return_counts=True)
        typical = everything.sums(everything.take(landmarks), counts / counts.sum(), kernel) + E("FL",1.0) / problem.n
        emphasis = (np.sum(problem.masses * typical) / typical) ** E("PW",0.5)
        self.kernel, self.emphasis, self.groups = kernel, emphasis[rows], problem.groups[rows]
        if len(rows) == len(everything):
            self.space, sums = everything, everything.self_sums(problem.masses * emphasis, kernel)
        else:
            self.space = everything.take(rows)
            sums = self.space.sums(everything, problem.masses * emphasis, kernel)
        self.target = self.emphasis * sums

    def gram(self, rows: Indices, columns: Indices | slice) -> Floats:
        block = self.kernel.block(self.space.take(rows), self.space.take(columns)).astype(np.float32, copy=False)
        block *= self.emphasis[rows, None].astype(np.float32)
        block *= self.emphasis[columns].astype(np.float32)
        return block

    def solve(self, support: Indices) -> tuple[Floats, Floats, float]:
        """The inverse of the bordered system, its solution, and the model's value there."""
        system = np.ones((len(support) + 1,) * 2)
        system[:-1, :-1] = self.gram(support, support) + np.diag(_RIDGE * self.emphasis[support] ** 2)
        system[-1, -1] = -1 / _STIFFNESS
        inverse, right = inv(system, check_finite=False), np.append(self.target[support], 1.0)
        weights = inverse @ right
        return inverse, weights, -float(weights @ right)

    def regress(self, block: Floats, columns: Indices | slice, inverse: Floats, weights: Floats) -> tuple[Floats, ...]:
        """The regression, novelty and residual of the candidates whose A to the support is `block`."""
        bordered = np.vstack([block, np.ones(block.shape[1], block.dtype)])
        regression = inverse @ bordered
        novelty = (1 + _RIDGE) * self.emphasis[columns] ** 2 - np.einsum("ij,ij->j", regression, bordered)
        return regression, novelty, self.target[columns] - weights.astype(inverse.dtype) @ bordered


def quadratic_support(problem: CoresetProblem, kernel: Kernel, plan: Plan, effort: Effort) -> Indices:
    """The kept rows, and then the chosen ones."""
    random = np.random.default_rng(effort.seed)
    place_groups = random.permutation(np.repeat(np.arange(len(problem.quotas)), problem.open_quotas()))
    place_groups = np.concatenate([problem.groups[problem.keep], place_groups])
    rows = _sample(problem, plan.candidates, random)
    model = _Model(problem, kernel, rows, random)
    support, value = np.searchsorted(rows, problem.keep), np.inf
    with track("Searching", plan.rounds) as advance:
        for heat in plan.heat * np.geomspace(1, E("COOL",0.3), plan.rounds):
            if value < np.inf and effort.out_of_time():
                break
            if len(rows) <= plan.pool:
                pool = np.arange(len(rows))
            elif value == np.inf:
                pool = np.searchsorted(rows, _sample(problem, plan.pool, random, rows))
            else:
                pool = _shortlist(model, support, place_groups, len(problem.keep), plan.pool, random)
            pool = np.concatenate([support, np.setdiff1d(pool, support)])
            found = _anneal(model, pool, len(support), place_groups, len(problem.keep), heat, plan.sweeps, random)
            found_value = model.solve(found)[2]
            if E("V",0): print(heat, found_value, len(pool))
            if not found_value >= value:
                support, value = found, found_value
            advance(1)
    return rows[support]


def _sample(problem: CoresetProblem, count: int, random: np.random.Generator, among: Indices | None = None) -> Indices:
    """About `count` sorted rows, heavy ones more often, with the kept rows and enough from each group."""
    rows = np.arange(len(problem.space)) if among is None else among
    if len(rows) <= count:
        return rows
    with np.errstate(divide="ignore"):
        arrivals = random.exponential(size=len(rows)) / problem.masses[rows]
    groups = problem.groups[rows]
    order = np.lexsort((arrivals, groups)) if len(problem.quotas) > 1 else np.argpartition(arrivals, count)
    rank = np.arange(len(rows)) - np.searchsorted(groups[order], groups[order])
    wanted = problem.quotas * count // problem.n
    return np.union1d(rows[order[rank < wanted[groups[order]]]], problem.keep)


def _shortlist(model: _Model, support: Indices, place_groups: Indices, kept: int, size: int, random) -> Indices:
    """The best replacements for each atom, and the best additions."""
    inverse, weights, _ = model.solve(support)
    release = 1 / np.diag(inverse)[:-1]
    quick_inverse = inverse.astype(np.float32)

    def rate(span: slice) -> Floats:
        regression, novelty, residual = model.regress(model.gram(support, span), span, quick_inverse, weights)
        places = kept + regression[kept:-1].argmax(axis=0)
        share = regression[places, np.arange(len(places))]
        pull, novelty = residual + share * (weights[:-1] * release)[places], np.maximum(novelty, 1e-6)
        instead = pull * np.abs(pull) / (novelty + share**2 * release[places])
        return np.array([places, -instead, -residual / np.sqrt(novelty)])

    pieces = spans(len(model.space), max(256, (1 << 17) // len(support)))
    places, instead, added = np.concatenate(parallel_map(rate, pieces), axis=1)
    cells = places.astype(np.intp)
    instead[model.groups != place_groups[cells]] = np.inf
    instead[support] = added[support] = np.inf
    each = max(2, size // len(support) - 1)
    by_group = np.bincount(place_groups[kept:], minlength=model.groups.max() + 1)
    far = max(1,round(each*E("FAR",0.4)))
    near = lowest_in_cells(instead, cells, np.full(len(support), each - far))
    return np.union1d(near, lowest_in_cells(added, model.groups, by_group * far))


def _anneal(
    model: _Model,
    pool: Indices,
    filled: int,
    place_groups: Indices,
    kept: int,
    heat: float,
    sweeps: int,
    random: np.random.Generator,
) -> Indices:
    """A support from `pool`, whose first `filled` rows are the present one. Empty places fill greedily."""
    count, n = len(pool), len(place_groups)
    columns = np.resize(pool, -(-count // 32) * 32)
    gram, groups = model.gram(pool, columns), model.groups[columns].astype(np.float32)
    gram[np.diag_indices(count)] *= 1 + _RIDGE
    chosen = np.where(np.arange(n) < filled, np.arange(n), -1)

    def run(places: Indices, heats: Floats) -> tuple[int, float]:
        """Sweeps from a state computed afresh, since float32 updates drift."""
        present = chosen[chosen >= 0]
        live = np.append(np.flatnonzero(chosen >= 0), n)
        inverse, weights, _ = model.solve(pool[present]) if len(present) else _EMPTY
        regression, novelty, residual = model.regress(gram[present].astype(float), columns, inverse, weights)
        barred = np.zeros(len(columns), np.float32)
        barred[present] = barred[count:] = np.inf
        state = State(chosen, np.zeros((n + 1, n + 1)), np.zeros(n + 1), np.zeros((n + 1, len(columns)), np.float32), novelty.astype(np.float32), residual.astype(np.float32), barred)
        state.inverse[np.ix_(live, live)], state.weights[live], state.regression[live] = inverse, weights, regression
        noise = random.gumbel(size=4 * len(columns)).astype(np.float32)
        unit = float(np.median(weights[:-1] ** 2 / np.diag(inverse)[:-1])) if heats.any() else 0.0
        r= sweep(gram, groups, place_groups, places, state, noise, heats * unit)
        if E("V",0): print("   swaps",r)

    if filled < n:
        run(np.arange(filled, n), np.zeros(n - filled))
    places = np.concatenate([kept + random.permutation(n - kept) for _ in range(sweeps + 2)])
    heats = np.zeros(len(places))
    heats[: sweeps * (n - kept)] = heat * np.linspace(1, 0.2, sweeps * (n - kept))
    run(places, heats)
    return pool[chosen]


_EMPTY = np.array([[-_STIFFNESS]]), np.array([-_STIFFNESS]), 0.0
