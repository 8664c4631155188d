"""The best subsets, by trying every one."""

import math
from collections.abc import Iterator
from itertools import combinations, islice

import numpy as np

from kentropy.audit.scores import Data
from kentropy.runtime.arrays import Floats, Indices

_BATCH_ENTRIES = 500_000
_HELD_ENTRIES = 20_000_000
_MOST_STEPS = 60
# Rough nanoseconds, at an effort of 1: for one problem, for all of one file's problems, and for one score.
_PROOF_WORK, _FILE_WORK, _SCORE_WORK = 1e9, 8e9, 3e9


class Prover:
    """Finds the optima that are small enough. Work is counted, so every machine checks the same ones."""

    def __init__(self, effort: float) -> None:
        self.effort, self._left = effort, effort * _FILE_WORK
        self._known: dict[tuple[Data, str, int, float], float | None] = {}

    def can_score(self, data: Data, rows: int) -> bool:
        return data.work(rows) <= self.effort * _SCORE_WORK

    def can_hold(self, data: Data, rows: int) -> bool:
        """Whether they can also be scored in one piece, as a selection is."""
        return self.can_score(data, rows) and len(data) * rows <= self.effort * _HELD_ENTRIES

    def best(self, data: Data, job: str, n: int, scale: float) -> float | None:
        """The least redundancy ("diverse") or cross-entropy ("coreset") of n distinct rows, or None."""
        if (key := (data, job, n, scale)) not in self._known:
            each = (
                200 + 12 * n * n if job == "diverse" else 15_000 + (1500 + 150 * len(data)) * n + 600 * n * n
            )
            count = len(data.distinct)
            log_subsets = math.lgamma(count + 1) - math.lgamma(n + 1) - math.lgamma(count - n + 1)
            work = each * math.exp(min(log_subsets, 100)) + data.work(count)
            if work > min(self.effort * _PROOF_WORK, self._left):
                return None
            self._left -= work
            self._known[key] = (_least_redundancy if job == "diverse" else _least_cross_entropy)(
                data, n, scale
            )
        return self._known[key]


def _subsets(count: int, n: int, entries_each: int) -> Iterator[Indices]:
    remaining = combinations(range(count), n)
    while batch := list(islice(remaining, 1 + _BATCH_ENTRIES // entries_each)):
        yield np.array(batch)


def _least_redundancy(data: Data, n: int, scale: float) -> float:
    others = np.exp(-data.exponents(data.distances(data.distinct)[data.distinct], scale))
    np.fill_diagonal(others, 0.0)
    blocks = (others[rows[:, :, None], rows[:, None, :]] for rows in _subsets(len(others), n, n * n))
    return float(min(np.log1p(block.sum(axis=2)).mean(axis=1).min() for block in blocks))


def _least_cross_entropy(data: Data, n: int, scale: float) -> float | None:
    exponents = data.exponents(data.distances(data.distinct), scale).T
    batches = _subsets(len(exponents), n, n * len(data))
    least = np.min([_fit_supports(exponents[rows], data.distinct[rows]).min() for rows in batches])
    return None if np.isnan(least) else float(least)


def _fit_supports(exponents: Floats, rows: Indices) -> Floats:
    """C_K at a KKT point of each support, by a primal-dual interior-point method; NaN if none is reached.

    `rows` is (supports, atoms), and `exponents` is (supports, atoms, objects).
    """
    nearest = exponents.min(axis=1)
    # Each object's similarities are scaled to a largest of 1, so that they cannot all underflow.
    across = np.nan_to_num(np.exp(nearest[:, None, :] - exponents), nan=1.0)
    within = np.exp(-np.take_along_axis(exponents, rows[:, None, :], axis=2))
    typical = np.exp(-exponents).mean(axis=2)
    weights = np.full(rows.shape, 1 / rows.shape[1])
    unit = min(1.0, float(exponents.max()))
    duals, active, values = np.full(rows.shape, unit), np.arange(len(rows)), np.full(len(rows), np.nan)
    for _ in range(_MOST_STEPS):
        value, gradient, hessian = _derivatives(weights, across, within, typical)
        done = (weights * gradient).sum(axis=1) - gradient.min(axis=1) <= 1e-9 * unit + 1e-14
        values[active[done]] = value[done]
        if done.all():
            break
        weights, duals = _step(weights[~done], duals[~done], gradient[~done], hessian[~done])
        active, across, within, typical = (each[~done] for each in (active, across, within, typical))
    return values + nearest.mean(axis=1)


def _derivatives(weights: Floats, across: Floats, within: Floats, typical: Floats) -> tuple[Floats, ...]:
    at_objects, at_atoms = (weights[:, None, :] @ across)[:, 0], (weights[:, None, :] @ within)[:, 0]
    shares, ratios = across / at_objects[:, None, :], typical / at_atoms
    atom_shares = within / at_atoms[:, None, :]
    pushes = atom_shares * (weights * ratios)[:, None, :]
    value = 1 - np.log(at_objects).mean(axis=1) - (weights * ratios).sum(axis=1)
    gradient = pushes.sum(axis=2) - shares.mean(axis=2) - ratios
    mixed = atom_shares * ratios[:, None, :]
    hessian = shares @ shares.mT / across.shape[2] + mixed + mixed.mT - 2 * pushes @ atom_shares.mT
    return value, gradient, hessian


def _step(weights: Floats, duals: Floats, gradient: Floats, hessian: Floats) -> tuple[Floats, Floats]:
    """Newton's step towards weights × duals = a twentieth of their mean, cut short of the boundary."""
    count = weights.shape[1]
    barrier = (weights * duals).mean(axis=1, keepdims=True) / 20
    system = np.ones((len(weights), count + 1, count + 1))
    system[:, :count, :count] = hessian + np.eye(count) * (duals / weights)[:, None, :]
    system[:, count, count] = 0.0
    wanted = np.pad(barrier / weights - gradient, ((0, 0), (0, 1)))
    try:
        change = np.linalg.solve(system, wanted[:, :, None])[:, :count, 0]
    except np.linalg.LinAlgError:
        return weights, duals

    def advanced(values: Floats, changes: Floats) -> Floats:
        return values + changes / np.maximum(1.0, (-changes / values).max(axis=1, keepdims=True) / 0.95)

    return advanced(weights, change), advanced(duals, (barrier - duals * change) / weights - duals)
