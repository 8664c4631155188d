"""Visits every support of a small coreset problem, fitting its weights from those of the one before."""

import math
from typing import NamedTuple

import numpy as np

from kentropy.arrays import Floats, Indices
from kentropy.coresets.dense import DenseProblem, dense_problem, fit_support
from kentropy.coresets.simplex import KKT_TOLERANCE
from kentropy.jit import jit
from kentropy.problems import CoresetProblem
from kentropy.proofs.allowance import log_choose
from kentropy.proofs.driver import State, Visit
from kentropy.proofs.ties import Window, comes_before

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


def support_work(problem: CoresetProblem) -> float:
    """The counted work of fitting one support."""
    rows, n = len(problem.space), problem.n
    return 1000 + rows * (20 + 0.5 * n * n) + 4.0 * n**3


class SupportTree:
    """A state holds each slot's place in the next support, then how many leading slots must stay put."""

    def __init__(self, problem: CoresetProblem) -> None:
        distances = problem.space.distances(problem.space)
        self._slots, self._work = _slots(problem, distances), support_work(problem)
        self._dense = dense_problem(problem.kernel.exponents(distances), problem.masses)
        self._unit = max(-self._dense.own.min(), 1e-300) if self._dense.offset else 1.0
        self._fits: dict[tuple[int, ...], Floats] = {}

    def fit(self, rows: Indices, start: Floats | None = None) -> float:
        weights = np.full(len(rows), 1 / len(rows)) if start is None else np.array(start, np.float64)
        value = fit_support(self._dense, rows, weights, KKT_TOLERANCE)
        self._fits[tuple(rows)] = weights
        return min(value, UNCOVERED)

    def weights(self, rows: Indices) -> Floats:
        """Of a support that was fitted or found."""
        return self._fits[tuple(rows)]

    def first_rows(self) -> Indices:
        return np.sort(self._slots.order[self._slots.first])

    def root(self) -> State:
        return np.append(self._slots.first, 0)

    def explore(self, state: State, window: Window, work: float) -> Visit:
        places, fixed, n = state[:-1].copy(), int(state[-1]), len(state) - 1
        rows, weights = np.empty(n, np.intp), np.full(n, 1 / n)
        margin = _CONTENDING * self._unit
        more, value, spent = _scan(
            self._dense, self._slots, places, fixed, window, margin, work / self._work, rows, weights
        )
        found = None
        if not math.isnan(value):
            self._fits[tuple(np.sort(rows))] = weights[np.argsort(rows)]
            found = value, np.sort(rows)
        states = self._split(places, fixed) if more else []
        sizes = np.array([self._log_size(state) for state in states])
        return Visit(np.array(states), np.full(len(states), -math.inf), sizes, found, spent * self._work)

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
def _plain_bound(problem: DenseProblem, support: Indices, nearest: Floats) -> float:
    """A bound for all weights: τ_q is at most K to the nearest atom, and at an atom at least its weight."""
    bound = 1.0
    for row in range(len(nearest)):
        nearest[row] = np.inf
    for atom in support:
        bound -= problem.own[atom] + problem.offset
        for row in range(len(nearest)):
            exponent = problem.exponents[atom, row]
            nearest[row] = exponent if exponent < nearest[row] else nearest[row]
    for row in range(len(nearest)):
        bound += problem.masses[row] * nearest[row]
    return bound


@jit
def _predict(weights: Floats, history: Floats, place: int) -> None:
    """Move the last support's weights as they moved when the last slot took this step before.

    `history[place]` has the latest weights with the last slot at `place`. Row -1 is where the step began.
    """
    total, known = 0.0, history[place, 0] >= 0
    for slot in range(len(weights)):
        if known:
            weights[slot] += history[place, slot] - history[-1, slot]
            history[-1, slot] = history[place, slot]
        weights[slot] = max(weights[slot], _NEAR_EDGE / len(weights))
        total += weights[slot]
    for slot in range(len(weights)):
        weights[slot] /= total


@jit
def _screen(problem: DenseProblem, support: Indices, weights: Floats, spare: Floats) -> float:
    """Fit from the predicted weights. A fit that ends near an edge may be trapped, so try equal ones too."""
    n = len(weights)
    value = fit_support(problem, support, weights, _SCREENING_TOLERANCE)
    least = 1.0
    for slot in range(n):
        least, spare[slot] = min(least, weights[slot]), 1 / n
    if least >= _NEAR_EDGE / n:
        return value
    second = fit_support(problem, support, spare, _SCREENING_TOLERANCE)
    if second < value:
        for slot in range(n):
            weights[slot] = spare[slot]
    return min(value, second)


@jit
def _scan(
    problem: DenseProblem,
    slots: Slots,
    places: Indices,
    fixed: int,
    window: Window,
    margin: float,
    most: float,
    rows: Indices,
    weights: Floats,
) -> tuple[bool, float, float]:
    """Go through supports from `places` on, until `most` are fitted or one is worth finding.

    Leaves the last support in `places` and `rows`. Returns whether any may remain, a find's value or NaN,
    and the work done, in fits.
    """
    n, done = len(places), 0.0
    nearest, history = np.empty(len(problem.masses)), np.empty((len(slots.order) + 1, n))
    spare = np.empty(n)
    for place in range(len(history)):
        for slot in range(n):
            history[place, slot] = -1.0 if place < len(slots.order) else 1 / n
    while True:
        for slot in range(n):
            rows[slot] = slots.order[places[slot]]
        done += 0.03
        if _plain_bound(problem, rows, nearest) <= window.high + 1e-12:
            done += 1
            _predict(weights, history, places[n - 1])
            value = _screen(problem, rows, weights, spare)
            for slot in range(n):
                history[places[n - 1], slot] = weights[slot]
            if value <= window.high + margin:
                value = fit_support(problem, rows, weights, KKT_TOLERANCE)
                if value < window.low or (value <= window.high and comes_before(rows, window.rows)):
                    return True, value, done
        if done >= most:
            return True, np.nan, done
        slot = n - 1
        while slot >= fixed and places[slot] == slots.last[slot]:
            slot -= 1
        if slot < fixed:
            return False, np.nan, done
        places[slot] += 1
        for later in range(slot + 1, n):
            places[later] = max(slots.first[later], places[later - 1] + 1)
