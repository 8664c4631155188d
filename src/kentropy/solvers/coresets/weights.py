"""Weights on a given support of a problem of any size, by Newton's method on the simplex."""

import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kentropy.kernels.base import Kernel, Space
from kentropy.runtime.arrays import Floats, tally
from kentropy.runtime.errors import InputError
from kentropy.runtime.threads import serial_blas
from kentropy.scoring.distribution import Distribution
from kentropy.solvers.coresets.simplex import (
    KKT_TOLERANCE,
    MOST_STEPS,
    STALLED_TOLERANCE,
    is_progress,
    newton_target,
    spare_emptied,
)
from kentropy.solvers.coresets.streaming import Objective, Point
from kentropy.solvers.effort import UNHURRIED, Effort

# The Hessian takes memory in the square of the atoms, and time in the cube.
MOST_ATOMS = 10_000
# Above this, SciPy's LAPACK factorises it.
MANY_ATOMS = 200
# Above this, cheaper steps come first.
_RESCALED_ATOMS = 512


class Fit(NamedTuple):
    weights: Floats
    cross_entropy: float  # finite even if some row is unrelated to every atom: see streaming.UNRELATED
    settled: bool  # whether the KKT conditions were met


def check_atom_count(count: int) -> None:
    if count > MOST_ATOMS:
        raise InputError(f"weights can be fitted for at most {MOST_ATOMS:,} rows, not {count:,}")


def fit_atoms(
    data: Distribution, atoms: Space, kernel: Kernel, start: Floats | None = None, effort: Effort = UNHURRIED
) -> Fit:
    """Weights on `atoms` that satisfy the KKT conditions for C_K(data, ·), and C_K there.

    A miss gives a warning, unless the time ran out.
    """
    check_atom_count(len(atoms))
    with serial_blas(scipy=len(atoms) > MANY_ATOMS):
        objective = Objective(data, atoms, kernel)
        point = minimise(objective, start, effort=effort)
    settled = point.residual <= STALLED_TOLERANCE * objective.unit
    if not settled and not effort.out_of_time():
        message = f"the fitted weights miss the KKT conditions by {point.residual:.3g}: better ones may exist"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return Fit(point.weights / point.weights.sum(), point.value + objective.constant, settled)


def minimise(
    objective: Objective, start: Floats | None, tolerance: float = KKT_TOLERANCE, effort: Effort = UNHURRIED
) -> Point:
    """Start from the better of `start` and the cells' masses. Renew the Hessian only when steps are slow."""
    atoms, masses = len(objective.atoms), objective.data.weights
    point = objective.at(_inside(tally(objective.cells, masses, atoms)))
    if start is not None and (warm := objective.at(_inside(start))).value < point.value:
        point = warm
    newton, rows_per_atom, slow_steps = None, 16 if atoms <= 2048 else 4, 0
    with effort.while_time_lasts():
        for _ in range(_steps_before_newton(objective)):
            trial = objective.at(_rescaled(point))
            if not is_progress(trial.value, point.value, trial.residual, point.residual):
                break
            point = trial
            if point.residual <= tolerance:
                break
        for _ in range(MOST_STEPS):
            if point.residual <= tolerance * objective.unit:
                break
            exact = newton is None and rows_per_atom * atoms >= len(masses)
            newton = newton or _Newton(objective.hessian(point, rows_per_atom))
            better = _line_search(objective, point, newton)
            if better is None and exact:
                break
            if better is None or better.residual > point.residual / 4:
                newton, slow_steps = None, slow_steps + 1
                rows_per_atom *= 2 if better is None or slow_steps % 2 == 0 else 1
            point = better or point
    return point


def _steps_before_newton(objective: Objective) -> int:
    """As many as cost about one Hessian, where the atoms are many and most similarities are stored."""
    atoms, is_stored = len(objective.atoms), 4 * len(objective.blocks) > 3 * len(objective.pieces)
    if atoms <= _RESCALED_ATOMS or objective.offset or not is_stored:
        return 0
    return min(atoms // 25, atoms**2 // (2 * len(objective.data.weights)))


def _rescaled(point: Point) -> Floats:
    """A step like EM's for a mixture. It needs no Hessian, and is exact if the atoms do not overlap."""
    weights = point.weights * np.clip(1 + point.weights @ point.gradient - point.gradient, 0.25, 4.0)
    return weights / weights.sum()


def _inside(weights: Floats) -> Floats:
    """At zero weight an isolated atom's gradient is so steep that Newton's method would only creep away."""
    lifted = np.maximum(weights, 1e-9)
    return lifted / lifted.sum()


class _Newton:
    """Steps from one Hessian. With many atoms, one factorisation serves all steps that meet no bound."""

    def __init__(self, hessian: Floats) -> None:
        self.hessian, self.factor = hessian, None
        if len(hessian) > MANY_ATOMS:
            from scipy.linalg.lapack import dpotrf

            # On the simplex a constant may be added, and this one lifts the direction that leaves it.
            factor, failed = dpotrf((hessian + np.median(np.abs(hessian[0]))).T, overwrite_a=True)
            self.factor = None if failed else factor

    def target(self, point: Point) -> Floats:
        if self.factor is not None:
            from scipy.linalg.lapack import dpotrs

            slope = point.gradient - point.weights @ point.gradient
            descent, level = dpotrs(self.factor, np.column_stack([slope, np.ones_like(slope)]))[0].T
            if (target := point.weights - descent + level * (descent.sum() / level.sum())).min() > 0:
                return target
        target = np.empty_like(point.weights)
        newton_target(self.hessian, point.gradient, point.weights, target)
        return target


def _line_search(objective: Objective, point: Point, newton: _Newton) -> Point | None:
    for weights in _trial_weights(point, newton):
        trial = objective.at(weights)
        if is_progress(trial.value, point.value, trial.residual, point.residual):
            return trial
    return None


def _trial_weights(point: Point, newton: _Newton) -> Iterator[Floats]:
    target = newton.target(point)
    yield target.copy()
    if spare_emptied(newton.hessian, point.weights, spared := target.copy()):
        yield spared
    for length in 0.5 ** np.arange(1, 24):
        yield (1 - length) * point.weights + length * target
