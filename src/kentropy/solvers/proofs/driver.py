"""Runs a branch and bound in rounds of short, independent visits.

A visit explores one branch for a set amount of counted work and hands back what it left open. Visits of one
round see the same window and are merged in order, so the whole course of a proof is the same on any number
of threads. Ctrl-C and the time limit act between visits.
"""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from kentropy.progress import track
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.threads import parallel_map
from kentropy.solvers.problems import Problem
from kentropy.solvers.proofs.allowance import Allowance
from kentropy.solvers.proofs.ties import Standings, Window

State = NDArray[Any]

_VISITS_A_ROUND = 32
_SHORTEST_VISIT, _LONGEST_VISIT = 4e5, 1e7
_VISIT_OVERHEAD = 4e4
# Beyond this many open branches the newest go first, which stops their number growing.
_BEST_FIRST_BRANCHES = 4096


class Visit(NamedTuple):
    """The branches left open, with lower bounds and log sizes, and any subset that ended the visit."""

    states: State
    bounds: Floats
    log_sizes: Floats
    found: tuple[float, Indices] | None
    work: float


class Tree(Protocol):
    def root(self) -> State:
        """The branch that holds every subset."""

    def explore(self, state: State, window: Window, work: float) -> Visit:
        """Search a branch until it is done, `work` is spent, or a subset worth finding is found."""


@dataclass(frozen=True)
class Outcome:
    """The best subset found. No subset scores below `bound`, to within the tie tolerance."""

    value: float
    rows: Indices
    bound: float
    exhaustive: bool


class _Branch(NamedTuple):
    state: State
    bound: float
    share: float


def branch_and_bound(
    problem: Problem, tree: Tree, value: float, rows: Indices, allowance: Allowance, *, probe: bool = True
) -> Outcome:
    """Improve on `rows`, which score `value`, until they are proved best or the allowance ends.

    With `probe`, a proof that outlasts a short trial goes on only if its estimated cost is allowed.
    """
    standings = Standings(value, rows)
    trial_end = allowance.spent + min(allowance.most_work / 30, 2e8)
    probe = probe and allowance.most_work < math.inf
    branches = [_Branch(tree.root(), -math.inf, 1.0)]
    with track("Proving", 1.0) as advance:
        while branches and not allowance.used_up():
            if probe and allowance.spent > trial_end:
                probe = False
                if _too_costly(tree, branches, standings.window(), allowance):
                    allowance.decline(problem)
                    break
            advance(_run_round(tree, branches, standings, allowance))
            if not branches and standings.needs_recount():
                branches = [_Branch(tree.root(), standings.window().low, 0.0)]
    value, rows = standings.leader()
    return Outcome(value, rows, min([value] + [branch.bound for branch in branches]), not branches)


def _run_round(tree: Tree, branches: list[_Branch], standings: Standings, allowance: Allowance) -> float:
    """Visit the most promising branches, and return the share of the tree that this closed."""
    if len(branches) <= _BEST_FIRST_BRANCHES:
        branches.sort(key=lambda branch: -branch.bound)
    batch = [branches.pop() for _ in range(min(_VISITS_A_ROUND, len(branches)))]
    work = min(max(allowance.spent / (2 * _VISITS_A_ROUND), _SHORTEST_VISIT), _LONGEST_VISIT)
    visits = parallel_map(partial(_visit, tree, standings.window(), work, allowance), batch)
    closed = 0.0
    for branch, visit in zip(batch, visits, strict=True):
        if visit is None:
            branches.append(branch)
            continue
        allowance.spent += visit.work + _VISIT_OVERHEAD
        if visit.found is not None:
            standings.add(*visit.found)
        if not len(visit.states):
            closed += branch.share
            continue
        bounds = np.maximum(visit.bounds, branch.bound).tolist()
        branches.extend(
            map(_Branch, visit.states, bounds, (branch.share * _shares(visit.log_sizes)).tolist())
        )
    return closed


def _visit(tree: Tree, window: Window, work: float, allowance: Allowance, branch: _Branch) -> Visit | None:
    return None if allowance.out_of_time() else tree.explore(branch.state, window, work)


def _shares(log_sizes: Floats) -> Floats:
    sizes = np.exp(log_sizes - log_sizes.max())
    return sizes / sizes.sum()


def _too_costly(tree: Tree, branches: list[_Branch], window: Window, allowance: Allowance) -> bool:
    """Knuth's estimate of the work left: follow random paths, and divide each visit's work by its chance."""
    paths = 3 if allowance.automatic else 8
    random = np.random.default_rng(0)
    shares = np.array([branch.share for branch in branches]) + 1e-12
    total = 0.0
    for _ in range(paths):
        states: Any = [branch.state for branch in branches]
        chances, chance = shares / shares.sum(), 1.0
        while True:
            pick = min(int(np.searchsorted(chances.cumsum(), random.random())), len(chances) - 1)
            chance *= chances[pick]
            visit = tree.explore(states[pick], window, _SHORTEST_VISIT)
            allowance.spent += visit.work + _VISIT_OVERHEAD
            total += visit.work / chance
            if total > paths * allowance.most_work or allowance.used_up():
                return True
            if not len(visit.states):
                break
            states, chances = visit.states, _shares(visit.log_sizes)
    return False
