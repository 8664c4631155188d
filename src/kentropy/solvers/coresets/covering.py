"""The second stage of the coreset search, for rows so far from every atom that no quadratic model holds.

Outliers, heavy tails and small scales make C_K act like the k-medoids cost. Each round adds atoms where
rows are badly covered, drops as many of those missed least, and is kept only if C_K falls.
"""

from typing import NamedTuple

import numpy as np

from kentropy.progress import track
from kentropy.runtime.arrays import Floats, Indices, tally
from kentropy.scoring.distribution import Distribution
from kentropy.solvers.coresets import tuning
from kentropy.solvers.coresets.objective import column_leaders
from kentropy.solvers.coresets.quadratic import FLOOR
from kentropy.solvers.coresets.streaming import UNRELATED, Objective, Point
from kentropy.solvers.coresets.weights import minimise
from kentropy.solvers.effort import Effort
from kentropy.solvers.medoids import medoids
from kentropy.solvers.problems import CoresetProblem, Solution


class _State(NamedTuple):
    rows: Indices
    objective: Objective
    point: Point

    @property
    def value(self) -> float:
        return self.point.value + self.objective.constant


def cover_outliers(problem: CoresetProblem, start: Solution, effort: Effort) -> Solution:
    """A support at least as good as `start`, as far as a sample of the rows can tell, with rough weights."""
    assert start.weights is not None
    space, n = problem.space.coarse(problem.kernel.length), problem.n
    typical = space.sums(space.take(start.rows), start.weights, problem.kernel)
    # D_K shrinks with this as the scale widens. An atom is worth about that over N², and what the model
    # overlooks must exceed an atom's worth to pay for a move.
    contrast = max(1 - float(problem.masses @ typical), 1e-6)
    overlooked = problem.masses @ np.maximum(np.log(FLOOR / n) - np.log(typical + 1e-30), 0) > contrast / n**2
    medoids_may_win = (
        len(space) <= tuning.MEDOIDS_FEW_ROWS
        or problem.masses @ (typical < tuning.COVERED / n) > tuning.MEDOIDS_UNCOVERED_SHARE
    )
    unconstrained = len(problem.keep) == 0 and np.count_nonzero(problem.quotas) == 1
    try_medoids = medoids_may_win and unconstrained and not effort.fast
    if not (overlooked or try_medoids):
        return start

    run = _Run(problem, start.rows, contrast, np.random.default_rng(effort.seed))
    best, depth = run.fit(start.rows, start.weights), max(1, (n - len(problem.keep)) // 3)
    if try_medoids:
        best = min(best, run.from_medoids() or best, key=lambda state: state.value)
    rounds = (tuning.FAST if effort.fast else tuning.SEARCH).covering_rounds
    with track("Covering outlying rows", rounds) as advance:
        for _ in range(rounds):
            newcomers, shares = run.newcomers(best, depth)
            if len(newcomers) == 0 or effort.out_of_time():
                break
            full = run.fit(
                np.concatenate([best.rows, newcomers]), np.concatenate([best.point.weights, shares])
            )
            staying = run.survivors(full)
            if staying[-1] < n:
                break  # No newcomer was worth an atom.
            trial = run.fit(full.rows[staying], full.point.weights[staying] + 1e-12)
            if trial.value < best.value:
                best = trial
            else:
                depth = max(depth * 2 // 3, min(depth, 1 + n // 32))
            advance(1)
    order = np.argsort(best.rows)
    return Solution(best.rows[order], best.point.weights[order])


class _Run:
    def __init__(
        self, problem: CoresetProblem, atoms: Indices, contrast: float, random: np.random.Generator
    ) -> None:
        self.problem, self.random, self.tolerance = problem, random, tuning.COVERING_TOLERANCE * contrast
        self.rows, masses = self._sample(
            atoms, max(tuning.COVERING_ROWS, tuning.COVERING_ROWS_PER_ATOM * problem.n)
        )
        self.data = Distribution(problem.space.take(self.rows), masses / masses.sum())

    def _sample(self, atoms: Indices, count: int) -> tuple[Indices, Floats]:
        """Rows and their masses: systematic over the atoms' cells, and denser far from the atoms."""
        space, masses = self.problem.space, self.problem.masses
        if len(space) <= count:
            return np.flatnonzero(masses), masses[masses > 0]
        cells, distances = space.nearest(space.take(atoms))
        far = masses * self._exponents(distances)
        chances = count / 2 * (masses + far / max(far.sum(), 1e-300))
        order = np.lexsort((distances, cells))
        marks = np.floor(np.cumsum(chances[order].clip(max=1)) + self.random.random())
        rows = np.sort(order[np.diff(marks, prepend=0) > 0])
        return rows, masses[rows] / chances[rows].clip(max=1)

    def _exponents(self, distances: Floats) -> Floats:
        exponents = self.problem.kernel.exponents(distances)
        exponents[np.isinf(exponents)] = UNRELATED
        return exponents

    def fit(self, rows: Indices, weights: Floats) -> _State:
        objective = Objective(self.data, self.problem.space.take(rows), self.problem.kernel)
        return _State(rows, objective, minimise(objective, weights / weights.sum(), self.tolerance))

    def from_medoids(self) -> _State | None:
        """The best support as the scale goes to zero, or close to it."""
        n, length = self.problem.n, self.problem.kernel.length
        allowed = np.flatnonzero(self.problem.quotas[self.problem.groups[self.rows]])
        if len(allowed) <= n:
            return None
        found = medoids(self.data.space.take(allowed), self.data.weights[allowed], n, length, self.random)
        return self.fit(self.rows[allowed[found]], np.ones(n))

    def _costs(self, state: _State) -> Floats:
        """-log(w_j K(z_j, x_i)), as (atoms, rows)."""
        costs = self._exponents(state.objective.atoms.distances(self.data.space))
        costs -= np.log(state.point.weights + 1e-100)[:, None]
        return costs

    def newcomers(self, state: _State, count: int) -> tuple[Indices, Floats]:
        """Up to `count` rows that greedily cover the badly covered ones, and the mass that each takes on."""
        problem, masses = self.problem, self.data.weights
        log_typical = Distribution.on(state.objective.atoms, state.point.weights).log_typicality(
            self.data.space, problem.kernel
        )
        wants = np.minimum(np.log(tuning.COVERED / problem.n) - log_typical, UNRELATED)
        needy = np.flatnonzero(wants > 0)
        room = problem.open_quotas()
        allowed = needy[~np.isin(self.rows[needy], state.rows) & (room[problem.groups[self.rows[needy]]] > 0)]
        arrivals = self.random.exponential(size=len(allowed)) / (masses * wants)[allowed]
        tried = self.rows[allowed[np.argsort(arrivals)[: max(256, 4 * count)]]]
        if len(tried) == 0:
            return tried, np.empty(0)

        exponents = self._exponents(problem.space.take(tried).distances(self.data.space.take(needy)))
        wants, masses, groups = wants[needy], masses[needy], problem.groups[tried]
        gains = np.maximum(wants - exponents, 0) @ masses
        picks: list[int] = []
        shares = []
        while len(picks) < count and gains.max() > 0:
            # Gains only fall, so a stale one is an upper bound.
            pick = int(gains.argmax())
            relief = np.maximum(wants - exponents[pick], 0)
            gains[pick] = relief @ masses if room[groups[pick]] else 0.0
            if gains[pick] > 0 and gains[pick] >= gains.max():
                picks.append(pick)
                shares.append(masses @ -np.expm1(-relief) / 2)
                wants, gains[pick] = wants - relief, 0.0
                room[groups[pick]] -= 1
        return tried[picks], np.array(shares)

    def survivors(self, state: _State) -> Indices:
        """The atoms that stay when each group drops its least missed ones to get back to its quota."""
        problem, weights = self.problem, state.point.weights.copy()
        beyond_quadratic, overlap = self._dependence(state)
        inverse = _simplex_inverse(state.objective.hessian(state.point, 16), weights)
        groups = problem.groups[state.rows]
        excess = np.bincount(groups, minlength=len(problem.quotas)) - problem.quotas
        free, staying = ~np.isin(state.rows, problem.keep), np.ones(len(weights), bool)
        while excess.any():
            losses = weights**2 / (2 * np.abs(np.diag(inverse)) + 1e-300) + beyond_quadratic
            choices = np.flatnonzero(free & staying & (excess[groups] > 0))
            atom = choices[losses[choices].argmin()]
            staying[atom] = False
            excess[groups[atom]] -= 1
            # Atoms that would have stood in for each other cannot both be cheap to lose.
            beyond_quadratic += overlap[atom]
            if inverse[atom, atom] > 0:
                handover = inverse[atom] / inverse[atom, atom]
                weights -= handover * weights[atom]
                inverse -= np.outer(handover, inverse[atom])
        return np.flatnonzero(staying)

    def _dependence(self, state: _State) -> tuple[Floats, Floats]:
        """What losing an atom costs beyond second order, and what more it costs to lose two."""
        costs, masses, atoms = self._costs(state), self.data.weights, len(state.rows)
        columns, ranked = np.arange(len(masses)), []
        for _ in range(3):
            leaders, least = column_leaders(costs)
            costs[leaders, columns] = 2 * np.abs(least) + UNRELATED
            ranked.append((leaders, least))
        (owner, first), (deputy, second), (_, third) = ranked
        np.subtract(third, costs, out=costs)
        rest = np.log1p(np.exp(costs.clip(min=-80, out=costs).astype(np.float32)).sum(axis=0)) - third
        without_owner = np.logaddexp(rest, -second)
        log_typical = np.logaddexp(without_owner, -first)
        share = np.exp(-first - log_typical)
        beyond = tally(owner, masses * (log_typical - without_owner - share - share**2 / 2), atoms)
        own = state.objective.own + state.objective.offset
        beyond += own * (state.point.weights / state.point.at_atoms) ** 3
        both = masses * share * (without_owner - rest)
        overlap = tally(owner * atoms + deputy, both, atoms * atoms).reshape(atoms, atoms)
        return beyond, overlap + overlap.T


def _simplex_inverse(hessian: Floats, weights: Floats) -> Floats:
    """The Hessian's inverse along the face of the simplex that `weights` lies on."""
    size = np.sqrt(weights)
    system = np.block(
        [[hessian * size * size[:, None] + 1e-6 * np.eye(len(size)), size[:, None]], [size, 0.0]]
    )
    return np.linalg.inv(system)[:-1, :-1] * size * size[:, None]
