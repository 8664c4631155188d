"""Branch and bound for any kernel: a branch has chosen some rows and may add any of its candidates."""

import math
from typing import NamedTuple

import numpy as np

from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.jit import INNER, jit
from kentropy.solvers.diversity.exact_bounds import Terms, linear_bounds, partner_bounds, subset_value
from kentropy.solvers.problems import DiversityProblem
from kentropy.solvers.proofs.driver import State, Visit
from kentropy.solvers.proofs.ties import Window

_CANDIDATE, _CHOSEN = 1, 2
# The partner bounds are worked out again once the candidates have shrunk to this share.
_REFRESH = 0.85
# Counted work beyond which they are skipped, since one step must stay short enough for Ctrl-C.
_MOST_STEP_WORK = 5e7


class _Branches(NamedTuple):
    """What a visit leaves unexplored, one branch for each level."""

    states: State
    bounds: Floats
    log_sizes: Floats


class SubsetTree:
    """A state marks each row as excluded (0), a candidate or chosen."""

    def __init__(self, problem: DiversityProblem, pairs: Floats, costs: Floats) -> None:
        self._problem = problem
        np.fill_diagonal(pairs, np.inf)
        least = pairs.min(axis=1)
        np.fill_diagonal(pairs, 0.0)
        incoming = np.ascontiguousarray(pairs.T) if len(problem.keep) else pairs
        self._terms = Terms(pairs, incoming, least, costs, np.ascontiguousarray(problem.groups, np.intp))
        # Twins are copies with one group and one cost, so any of them serves as well as another.
        traits = np.column_stack([problem.space.first_copies(), problem.groups, costs])
        self._twins = np.unique(traits, axis=0, return_inverse=True)[1].ravel()

    def value(self, rows: Indices) -> float:
        return subset_value(self._terms.pairs, self._terms.costs, rows)

    def root(self) -> State:
        marks = np.full(len(self._problem.space), _CANDIDATE, np.int8)
        marks[self._problem.keep] = _CHOSEN
        return marks

    def explore(self, state: State, window: Window, work: float) -> Visit:
        chosen, candidates = np.flatnonzero(state == _CHOSEN), np.flatnonzero(state == _CANDIDATE)
        quotas, n = self._problem.quotas, self._problem.n
        needs = quotas - np.bincount(self._terms.groups[chosen], minlength=len(quotas))
        rows = np.empty(n, np.intp)
        rows[: len(chosen)] = chosen
        levels = n - len(chosen) + 1
        lists = np.empty((levels, len(candidates)), np.intp)
        lists[0] = candidates
        tables = np.empty((4, levels + 2, len(state)))
        branches = _Branches(np.zeros((levels, len(state)), np.int8), np.empty(levels), np.empty(levels))
        tallies = np.empty((4, max(levels, len(quotas))), np.intp)
        dearest = np.empty(len(needs))
        count, value, spent = _explore(
            self._terms, self._twins, rows, needs, lists, window, work, tables, tallies, dearest, branches
        )
        found = None if math.isnan(value) else (value, np.sort(rows))
        return Visit(
            branches.states[:count], branches.bounds[:count], branches.log_sizes[:count], found, spent
        )


@jit(**INNER)
def _narrow(
    candidates: Indices,
    bounds: Floats,
    groups: Indices,
    needs: Indices,
    high: float,
    taken: Indices,
    dearest: Floats,
) -> tuple[int, float]:
    """Sort by bound and drop those that cannot score `high` or less. Returns count and least sum."""
    for place in range(1, len(candidates)):
        candidate, bound = candidates[place], bounds[place]
        while place and bounds[place - 1] > bound:
            candidates[place], bounds[place] = candidates[place - 1], bounds[place - 1]
            place -= 1
        candidates[place], bounds[place] = candidate, bound
    missing, total = 0, 0.0
    for group in range(len(needs)):
        taken[group] = 0
        missing += needs[group]
    for place, candidate in enumerate(candidates):
        group = groups[candidate]
        if taken[group] < needs[group]:
            taken[group] += 1
            dearest[group] = bounds[place]
            total += bounds[place]
            missing -= 1
            if not missing:
                break
    if missing or total > high:
        return 0, total
    count = 0
    for place, candidate in enumerate(candidates):
        group = groups[candidate]
        if needs[group] and bounds[place] - dearest[group] <= high - total:
            candidates[count], bounds[count] = candidate, bounds[place]
            count += 1
    return count, total


@jit(**INNER)
def _mark(chosen: Indices, candidates: Indices, marks: State) -> None:
    for row in range(len(marks)):
        marks[row] = 0
    for row in chosen:
        marks[row] = _CHOSEN
    for row in candidates:
        marks[row] = _CANDIDATE


@jit(**INNER)
def _may_come_before(marks: State, groups: Indices, needs: Indices, rival: Indices, taken: Indices) -> bool:
    """Whether the branch's first subset in row order comes before `rival`."""
    for group in range(len(needs)):
        taken[group] = 0
    position = 0
    for row in range(len(marks)):
        added = marks[row] == _CANDIDATE and taken[groups[row]] < needs[groups[row]]
        taken[groups[row]] += added
        if added or marks[row] == _CHOSEN:
            if row != rival[position]:
                return row < rival[position]
            position += 1
    return False


@jit(allocates=False, unrolls=False)
def _explore(
    terms: Terms,
    twins: Indices,
    rows: Indices,
    needs: Indices,
    lists: Indices,
    window: Window,
    work: float,
    tables: Floats,
    tallies: Indices,
    dearest: Floats,
    branches: _Branches,
) -> tuple[int, float, float]:
    """Depth first: take the cheapest candidate, then go on without it or its twins.

    Level k has chosen k more rows. Leaves the open levels in `branches`, and any find in `rows`.
    Returns the count of open levels, the find's value or NaN, and the work spent.
    """
    own, floors, bounds, scratch = tables[0], tables[1], tables[2], tables[3]
    counts, refreshed, taken = tallies[0], tallies[1], tallies[2]
    groups, start = terms.groups, len(rows) - len(lists) + 1
    counts[0] = lists.shape[1]
    level, entering, spent, found = 0, True, 0.0, np.nan
    while level >= 0:
        size, count = start + level, counts[level]
        picks, chosen = len(rows) - size, rows[:size]
        if picks:
            if entering:
                linear_bounds(terms, chosen, lists[level, :count], picks, own[level], floors[level], scratch)
                for place in range(count):
                    bounds[level, place] = own[level, lists[level, place]]
                refreshed[level] = 2 * count
                spent += count * (20 + 1.5 * size + 0.1 * count) + size * size
            while True:
                spent += 50 + 3 * count
                count, bound = _narrow(
                    lists[level, :count], bounds[level], groups, needs, window.high, taken, dearest
                )
                step = count * (count + 16) * (0.6 + 0.12 * picks)
                if not count or picks == 1 or count >= _REFRESH * refreshed[level] or step > _MOST_STEP_WORK:
                    break
                partner_bounds(
                    terms, lists[level, :count], picks, own[level], floors[level], bounds[level], scratch
                )
                refreshed[level] = count
                spent += step
            alive = count > 0
        else:
            count, bound = 0, subset_value(terms.pairs, terms.costs, rows)
            alive = bound <= window.high
        if alive and bound >= window.low:
            _mark(chosen, lists[level, :count], branches.states[0])
            alive = _may_come_before(branches.states[0], groups, needs, window.rows, taken)
            spent += len(groups)
        if alive and not picks:
            found, level = bound, level - 1
            break
        if not alive:
            level, entering = level - 1, False
            if level >= 0:
                needs[groups[rows[start + level]]] += 1
            if spent >= work:
                break
            continue
        rows[size] = lists[level, 0]
        needs[groups[rows[size]]] -= 1
        counts[level], counts[level + 1] = 0, count - 1
        for place in range(1, count):
            other = lists[level, place]
            if twins[other] == twins[rows[size]]:
                rows[size], other = min(rows[size], other), max(rows[size], other)
            else:
                lists[level, counts[level]], bounds[level, counts[level]] = other, bounds[level, place]
                counts[level] += 1
            lists[level + 1, place - 1] = other
        branches.bounds[level] = branches.bounds[level + 1] = bound
        level, entering = level + 1, True
        if spent >= work:
            break
    left = 0
    for open_level in range(level + 1):
        count, picks = counts[open_level], len(lists) - 1 - open_level
        if count >= picks:
            _mark(rows[: start + open_level], lists[open_level, :count], branches.states[left])
            branches.bounds[left] = branches.bounds[open_level]
            # The work in a branch grows roughly as the square root of its subsets.
            branches.log_sizes[left] = 0.5 * (
                math.lgamma(count + 1.0) - math.lgamma(picks + 1.0) - math.lgamma(count - picks + 1.0)
            )
            left += 1
    return left, found, spent
