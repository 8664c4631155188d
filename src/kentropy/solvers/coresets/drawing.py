"""Rows drawn at random: a start, and the answer that stands when a time limit leaves room for no better."""

import numpy as np

from kentropy.runtime.arrays import Floats
from kentropy.runtime.threads import parallel_map, spans
from kentropy.solvers.coresets import tuning
from kentropy.solvers.effort import Effort
from kentropy.solvers.problems import CoresetProblem, Solution


def needs_of(problem: CoresetProblem, effort: Effort) -> Floats:
    """Each row's claim to an atom: its mass, and more in the tails, which carry much of the spread."""
    space, masses, remoteness = problem.space, problem.masses, np.ones(len(problem.masses))
    landmarks = space.take(np.random.default_rng(0).choice(len(masses), tuning.NEED_LANDMARKS, p=masses))

    def mean_distance(span: slice) -> Floats:
        return np.nan_to_num(space.take(span).distances(landmarks), posinf=0.0).mean(axis=1)

    with effort.while_time_lasts():
        distances = np.concatenate(parallel_map(mean_distance, spans(len(space), 2048)))
        remoteness = 0.1 + distances / (np.sum(masses * distances) or 1.0)
    return masses * remoteness


def chances_of(masses: Floats, n: int) -> Floats:
    """Each row's chance of being among `n`: in proportion to its mass, but none above 1."""
    if n * masses.max() <= masses.sum():
        return n * masses / masses.sum()
    ordered = np.sort(masses)
    lighter, heaviest = np.cumsum(ordered)[::-1][:n], ordered[::-1][:n]
    certain = np.argmax((n - np.arange(n)) * heaviest <= lighter)
    return np.minimum(masses * (n - certain) / max(lighter[certain], 1e-300), 1.0)


def drawn(problem: CoresetProblem, effort: Effort, needs: Floats | None = None) -> Solution:
    """The kept rows, and others by their `needs` or masses. A weight is a row's mass over its chance."""
    chances = chances_of((problem.masses if needs is None else needs) + 1e-300, problem.n)
    luck = np.random.default_rng(effort.seed).random(len(chances))
    # Pareto sampling, which gives a fixed number of rows and very nearly these chances.
    with np.errstate(over="ignore"):
        waits = luck / (1 - luck) * (1 - chances) / chances
    waits[problem.keep] = -1.0
    order = np.argsort(waits)
    order = order[np.argsort(problem.groups[order], kind="stable")]
    groups = problem.groups[order]
    rows = np.sort(order[np.arange(len(order)) - np.searchsorted(groups, groups) < problem.quotas[groups]])
    weights = (problem.masses[rows] + 1e-300) / chances[rows]
    return Solution(rows, weights / weights.sum())
