"""Newton steps that stay on the simplex, and the KKT conditions that end them."""

import numpy as np

from kentropy.runtime.arrays import Floats
from kentropy.runtime.jit import INNER, VECTOR_SUMS, jit

KKT_TOLERANCE = 1e-10
MOST_STEPS = 200
# A fit that float64 stops short of its tolerance still counts up to this residual.
STALLED_TOLERANCE = 1e-7
# A weight counts as zero once this many times it is under the tolerance.
_VANISHING = 1e30
# A step may raise the residual up to this. Beyond it, a row has lost the only atom that covered it.
_STEEP = 1e3


@jit(allocates=False)
def kkt_residual(weights: Floats, gradient: Floats) -> float:
    """How far the gradient is from level on the weighted atoms, and no lower on the rest."""
    level = 0.0
    for atom in range(len(weights)):
        level += weights[atom] * gradient[atom]
    worst = 0.0
    for atom in range(len(weights)):
        excess = gradient[atom] - level
        worst = max(worst, -excess, min(excess, _VANISHING * weights[atom]))
    return worst if np.isfinite(level) else np.inf


@jit(allocates=False)
def is_progress(value: float, previous: float, residual: float, previous_residual: float) -> bool:
    """Near the solution the value no longer changes in float64, and the KKT residual decides.

    The value hardly sees a light row, so a lower one does not excuse a residual that leaps.
    """
    rounding = 1e-13 * abs(previous)
    if value < previous - rounding:
        return residual <= max(2 * previous_residual, _STEEP)
    # A very light atom shrinks for many steps before the residual notices.
    unmoved = STALLED_TOLERANCE < residual < (1 + 1e-6) * previous_residual
    return value <= previous + rounding and (residual < previous_residual or unmoved)


@jit(allocates=False)
def spare_emptied(hessian: Floats, weights: Floats, target: Floats) -> bool:
    """Give a little weight back to the atoms that `target` all but empties, and say if there were any.

    An atom that alone covers rows of mass m adds w - m log w, whose minimum Newton's method overshoots.
    That minimum is at m, which is the curvature times w².
    """
    spared, total = False, 0.0
    for atom in range(len(weights)):
        floor = weights[atom] * min(max(hessian[atom, atom] * weights[atom], 1e-12), 0.5)
        if target[atom] < floor:
            target[atom], spared = floor, True
        total += target[atom]
    for atom in range(len(weights)):
        target[atom] /= total
    return spared


@jit(unrolls=False)
def newton_target(hessian: Floats, gradient: Floats, weights: Floats, target: Floats) -> None:
    """Write into `target` a point of the simplex that lowers the quadratic model.

    The heaviest atom absorbs the others' changes. An atom whose weight reaches zero leaves the system and
    the step goes on from there. C_K is not convex, so the Hessian is damped until it factorises.
    """
    pivot, level = 0, 0.0
    for atom in range(len(weights)):
        target[atom] = weights[atom]
        level += weights[atom] * gradient[atom]
        if weights[atom] > weights[pivot]:
            pivot = atom
    free, count = np.empty(len(weights), np.intp), 0
    for atom in range(len(weights)):
        if atom != pivot and (weights[atom] > 0 or gradient[atom] < level):
            free[count] = atom
            count += 1
    scratch = np.empty((count + 2, count))
    factor, slope, step = scratch[:count], scratch[count], scratch[count + 1]
    damping = 1e-13
    while True:
        for i in range(count):
            slope[i] = gradient[pivot] - gradient[free[i]]
            for j in range(count):
                crossed = hessian[free[i], pivot] + hessian[pivot, free[j]]
                factor[i, j] = hessian[free[i], free[j]] - crossed + hessian[pivot, pivot]
            size = abs(hessian[free[i], free[i]]) + abs(hessian[pivot, pivot]) + abs(slope[i])
            factor[i, i] += damping * size + 1e-300
        if _factorise(factor):
            break
        damping *= 30
        if damping > 1e30:
            return

    while True:
        _solve(factor, slope, step)
        length, blocked, moved = 1.0, count, 0.0
        for i in range(count):
            moved += step[i]
            if target[free[i]] + length * step[i] < 0:
                length, blocked = -target[free[i]] / step[i], i
        pivot_empties = target[pivot] < length * moved
        if pivot_empties:
            length = target[pivot] / moved
        for i in range(count):
            target[free[i]] = max(0.0, target[free[i]] + length * step[i])
            slope[i] *= 1 - length
        target[pivot] = 0.0 if pivot_empties else target[pivot] - length * moved
        if pivot_empties or blocked == count:
            return
        target[free[blocked]] = slope[blocked] = 0.0
        _remove(factor, blocked, step)


@jit(fastmath=VECTOR_SUMS, **INNER)
def _factorise(matrix: Floats) -> bool:
    """Cholesky's L in the lower triangle, in place; False if the matrix is not positive definite."""
    for i in range(len(matrix)):
        for j in range(i + 1):
            rest = matrix[i, j]
            for k in range(j):
                rest -= matrix[i, k] * matrix[j, k]
            if i == j and not rest > 0:
                return False
            matrix[i, j] = np.sqrt(rest) if i == j else rest / matrix[j, j]
    return True


@jit(fastmath=VECTOR_SUMS, **INNER)
def _solve(factor: Floats, right: Floats, result: Floats) -> None:
    for i in range(len(factor)):
        rest = right[i]
        for k in range(i):
            rest -= factor[i, k] * result[k]
        result[i] = rest / factor[i, i]
    for i in range(len(factor) - 1, -1, -1):
        solved = result[i] = result[i] / factor[i, i]
        for k in range(i):
            result[k] -= factor[i, k] * solved


@jit(**INNER)
def _remove(factor: Floats, gone: int, column: Floats) -> None:
    """Make one variable independent of the rest, by rotating its column into the later ones."""
    for i in range(len(factor)):
        column[i], factor[i, gone], factor[gone, i] = factor[i, gone], 0.0, 0.0
    factor[gone, gone] = 1.0
    for j in range(gone + 1, len(factor)):
        size = np.hypot(factor[j, j], column[j])
        cosine, sine = factor[j, j] / size, column[j] / size
        for i in range(j, len(factor)):
            factor[i, j], column[i] = (
                cosine * factor[i, j] + sine * column[i],
                cosine * column[i] - sine * factor[i, j],
            )
