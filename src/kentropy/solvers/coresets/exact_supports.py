"""Visits every support of a small coreset problem, fitting its weights from those of the one before."""

import math
from typing import NamedTuple

import numpy as np

from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.jit import jit
from kentropy.solvers.coresets.dense import DenseProblem, dense_problem, fit_support
from kentropy.solvers.coresets.exact_bounds import Bounds, bounds_of, is_excluded
from kentropy.solvers.coresets.simplex import KKT_TOLERANCE
from kentropy.solvers.problems import CoresetProblem
from kentropy.solvers.proofs.allowance import log_choose
from kentropy.solvers.proofs.driver import State, Visit
from kentropy.solvers.proofs.ties import ROUNDING, Window, comes_before

# Stands for an infinite C_K, so that such supports tie.
UNCOVERED = 1e300
# Every support is solved to the first KKT residual. Those within the second of the leader are then polished.
_SCREENING_TOLERANCE, _CONTENDING = 1e-4, 1e-2
# A share of an equal weight. Fits start at least this far inside the simplex.
_NEAR_EDGE = 0.02


class Slots(NamedTuple):
    """Slot s takes `order[place]`, for a place from `first[s]` to `last[s]`, past the previous slot's."""

    order: Indices
    first: Indices
    last: Indices


class Costs(NamedTuple):
    """The counted work of fitting one support, and of one pass of the bound over the rows."""

    fit: float
    bound_pass: float


def costs_of(problem: CoresetProblem) -> Costs:
    rows, n = len(problem.space), problem.n
    return Costs(1500 + rows * (20 + 0.5 * n * n) + 4.0 * n**3, 10 * n + rows * (0.2 + 0.07 * n) + 0.1 * n**3)


class Pairs(NamedTuple):
    """Every pair of rows, in the forms that the tour, the fits and the bounds need."""

    distances: Floats
    dense: DenseProblem
    bounds: Bounds


def pairs_of(problem: CoresetProblem) -> Pairs:
    distances = problem.space.distances(problem.space)
    exponents = problem.kernel.exponents(distances)
    return Pairs(distances, dense_problem(exponents, problem.masses), bounds_of(exponents, problem.masses))


class SupportTree:
    """A state holds each slot's place in the next support, then how many leading slots must stay put.

    `settled` stays true while every support met was excluded or fitted to the KKT conditions.
    """

    def __init__(self, problem: CoresetProblem, pairs: Pairs) -> None:
        self._slots, self._costs = _slots(problem, pairs.distances), costs_of(problem)
        self._dense, self._bounds = pairs.dense, pairs.bounds
        self._fits: dict[tuple[int, ...], Floats] = {}
        self.settled = True

    def fit(self, rows: Indices, start: Floats) -> float:
        weights = np.array(start, np.float64)
        value, settled = fit_support(self._dense, rows, weights, KKT_TOLERANCE)
        self.settled &= settled
        self._fits[tuple(rows)] = weights
        return min(value, UNCOVERED)

    def weights(self, rows: Indices) -> Floats:
        """Of a support that was fitted or found."""
        return self._fits[tuple(rows)]

    def root(self) -> State:
        return np.append(self._slots.first, 0)

    def explore(self, state: State, window: Window, work: float) -> Visit:
        places, fixed, n = state[:-1].copy(), int(state[-1]), len(state) - 1
        rows, weights = np.empty(n, np.intp), np.full(n, 1 / n)
        more, value, spent, settled = _scan(
            self._dense, self._bounds, self._slots, places, fixed, window, self._costs, work, rows, weights
        )
        if not settled:
            self.settled = False
        found = None
        if not math.isnan(value):
            self._fits[tuple(np.sort(rows))] = weights[np.argsort(rows)]
            found = value, np.sort(rows)
        states = self._split(places, fixed) if more else []
        sizes = np.array([self._log_size(state) for state in states])
        return Visit(np.array(states), np.full(len(states), -math.inf), sizes, found, spent)

    def _split(self, places: Indices, fixed: int) -> list[State]:
        """The supports after `places`, divided by the slot at which they first differ from it."""
        n, first, last = len(places), self._slots.first, self._slots.last
        states = []
        for slot in range(fixed, n):
            if places[slot] < last[slot]:
                state = np.append(places, slot)
                state[slot:n] = np.maximum(first[slot:], places[slot] + 1 + np.arange(n - slot))
                states.append(state)
        return states

    def _log_size(self, state: State) -> float:
        slots = len(state) - 1 - state[-1]
        return log_choose(self._slots.last[-1] + 1 - state[state[-1]], slots)


def _slots(problem: CoresetProblem, distances: Floats) -> Slots:
    """One slot for each kept row, then each group's, over a tour on which consecutive rows are close."""
    order, first, last = problem.keep.tolist(), list(range(len(problem.keep))), list(range(len(problem.keep)))
    free = np.delete(np.arange(len(distances)), problem.keep)
    for group, need in enumerate(problem.open_quotas()):
        if need:
            first += range(len(order), len(order) + need)
            order += _tour(free[problem.groups[free] == group], distances)
            last += range(len(order) - need, len(order))
    return Slots(*(np.array(part, np.intp) for part in (order, first, last)))


def _tour(rows: Indices, distances: Floats) -> list[int]:
    tour, left = [rows[0]], rows[1:]
    while len(left):
        tour.append(left[distances[tour[-1], left].argmin()])
        left = left[left != tour[-1]]
    return tour


@jit
def _screen(problem: DenseProblem, support: Indices, weights: Floats, spare: Floats) -> tuple[float, bool]:
    """Fit from the last weights. One that fails, or may be trapped near an edge, is tried from equal ones."""
    n, total = len(weights), 0.0
    for slot in range(n):
        weights[slot] = max(weights[slot], _NEAR_EDGE / n)
        total += weights[slot]
    for slot in range(n):
        weights[slot] /= total
    value, settled = fit_support(problem, support, weights, _SCREENING_TOLERANCE)
    least = 1.0
    for slot in range(n):
        least, spare[slot] = min(least, weights[slot]), 1 / n
    if settled and least >= _NEAR_EDGE / n:
        return value, True
    second, second_settled = fit_support(problem, support, spare, _SCREENING_TOLERANCE)
    tied = abs(second - value) <= ROUNDING * abs(value)
    if (second_settled and not settled) if tied else second < value:
        for slot in range(n):
            weights[slot] = spare[slot]
        return second, second_settled
    return value, settled


@jit
def _scan(
    problem: DenseProblem,
    bounds: Bounds,
    slots: Slots,
    places: Indices,
    fixed: int,
    window: Window,
    costs: Costs,
    work: float,
    rows: Indices,
    weights: Floats,
) -> tuple[bool, float, float, bool]:
    """Go through supports from `places` on, until `work` is spent or one is worth finding.

    Leaves the last support in `places` and `rows`. Returns whether any may remain, a find's value or NaN,
    the work spent, and whether every fit met the KKT conditions.
    """
    n, spent, all_settled = len(places), 0.0, True
    scratch, cover = np.empty((n + 3, n)), np.empty(len(bounds.masses), np.float32)
    mixture, spare, factor, bits = scratch[0], scratch[1], scratch[2:], cover.view(np.int32)
    for slot in range(n):
        mixture[slot] = weights[slot]
    # Where K is stored less 1, C_K is small and so are its differences.
    margin = _CONTENDING * (max(-problem.own.min(), 1e-300) if problem.offset else 1.0)
    while True:
        for slot in range(n):
            rows[slot] = slots.order[places[slot]]
        excluded, passes = is_excluded(bounds, rows, window.high, mixture, factor, cover, bits)
        spent += (passes + 1) * costs.bound_pass
        if not excluded:
            spent += costs.fit
            value, settled = _screen(problem, rows, weights, spare)
            if value <= window.high + margin:
                value, settled = fit_support(problem, rows, weights, KKT_TOLERANCE)
            all_settled &= settled
            if value < window.low or (value <= window.high and comes_before(rows, window.rows)):
                return True, value, spent, all_settled
        if spent >= work:
            return True, np.nan, spent, all_settled
        slot = n - 1
        while slot >= fixed and places[slot] == slots.last[slot]:
            slot -= 1
        if slot < fixed:
            return False, np.nan, spent, all_settled
        places[slot] += 1
        for later in range(slot + 1, n):
            places[later] = max(slots.first[later], places[later - 1] + 1)
