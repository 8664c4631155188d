"""Weights for any support of a small problem, in microseconds and callable from jitted code."""

from typing import NamedTuple

import numpy as np

from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.jit import INNER, VECTOR_SUMS, jit
from kentropy.solvers.coresets.objective import atom_terms, row_terms
from kentropy.solvers.coresets.simplex import (
    KKT_TOLERANCE,
    MOST_STEPS,
    STALLED_TOLERANCE,
    is_progress,
    kkt_residual,
    newton_target,
    spare_emptied,
)

# A start with a greater KKT residual leaves some row all but uncovered.
_STEEPEST_START = 1e4


class DenseProblem(NamedTuple):
    """All of K for a small problem. Rows are the candidates with mass; similarities are less `offset`."""

    between: Floats  # K, (candidates, candidates)
    to_rows: Floats  # K, (candidates, rows)
    exponents: Floats  # -log K, (candidates, rows)
    masses: Floats  # (rows,)
    own: Floats  # τ_p, (candidates,)
    offset: float
    underflows: bool


def dense_problem(exponents: Floats, masses: Floats) -> DenseProblem:
    """From the square matrix of -log K and each candidate's mass."""
    offset = float(exponents.max() < 1)
    between = np.expm1(-exponents) if offset else np.exp(-exponents)
    to_rows, row_exponents = (np.ascontiguousarray(matrix[:, masses > 0]) for matrix in (between, exponents))
    own = (between * masses).sum(axis=1)
    return DenseProblem(
        between, to_rows, row_exponents, masses[masses > 0], own, offset, bool(exponents.max() > 200)
    )


@jit
def fit_support(
    problem: DenseProblem, support: Indices, weights: Floats, tolerance: float = KKT_TOLERANCE
) -> tuple[float, bool]:
    """Move `weights` along the simplex to a KKT point on `support`. Returns C_K, and whether it got there.

    The error in C_K is about the tolerance squared. A row unrelated to every atom makes it infinite.
    """
    return fit_in_loop(problem, support, weights, tolerance)


@jit(no_cpython_wrapper=True)
def fit_in_loop(
    problem: DenseProblem, support: Indices, weights: Floats, tolerance: float
) -> tuple[float, bool]:
    """`fit_support` for compiled callers, which then need not wait for its entry from Python to compile."""
    atoms, rows = len(support), len(problem.masses)
    wide, square = np.empty((atoms + 2, rows)), np.empty((2 * atoms + 6, atoms))
    block, typical, curvature = wide[:atoms], wide[atoms], wide[atoms + 1]
    inner, hessian, vectors = square[:atoms], square[atoms : 2 * atoms], square[2 * atoms :]
    own, at_atoms, gradient, start, target = vectors[0], vectors[1], vectors[2], vectors[3], vectors[4]
    constant = _gather(problem, support, block, inner, own)
    if constant == np.inf:
        return constant, True
    unit = 1e-300 if problem.offset else 1.0
    for atom in range(atoms):
        start[atom], target[atom] = weights[atom], 1 / atoms
        unit = max(unit, -own[atom])

    value, residual, length, spared = 1e300, _STEEPEST_START, 0.0, True
    for _ in range(4 * MOST_STEPS):
        for atom in range(atoms):
            weights[atom] = (1 - length) * start[atom] + length * target[atom]
        trial = row_terms(block, problem.masses, problem.offset, weights, typical, gradient)
        trial += atom_terms(inner, own, problem.offset, weights, at_atoms, gradient)
        trial_residual = kkt_residual(weights, gradient)
        if is_progress(trial, value, trial_residual, residual):
            value, residual, length, spared = trial, trial_residual, 1.0, False
            for atom in range(atoms):
                start[atom] = weights[atom]
            if residual <= tolerance * unit:
                break
            for row in range(rows):
                curvature[row] = np.sqrt(problem.masses[row]) / typical[row]
            _hessian(block, curvature, inner, own, problem.offset, weights, at_atoms, hessian)
            newton_target(hessian, gradient, weights, target)
        elif length == 0:
            length = 0.5  # The warm start leaves a row uncovered: move towards equal weights.
        elif length < 1e-9:
            break
        elif not spared and spare_emptied(hessian, start, target):
            spared = True
        else:
            length /= 2
    for atom in range(atoms):
        weights[atom] = start[atom]
    return value + constant, residual <= max(tolerance, STALLED_TOLERANCE) * unit


@jit(**INNER)
def _gather(problem: DenseProblem, support: Indices, block: Floats, inner: Floats, own: Floats) -> float:
    """Fill the support's blocks. Scale up the rows where K underflows, and return what that takes off C_K."""
    for atom in range(len(support)):
        own[atom] = problem.own[support[atom]]
        for other in range(len(support)):
            inner[atom, other] = problem.between[support[atom], support[other]]
        source = problem.to_rows[support[atom]]
        for row in range(block.shape[1]):
            block[atom, row] = source[row]
    constant = 0.0
    for row in range(block.shape[1] if problem.underflows else 0):
        nearest = np.inf
        for atom in support:
            nearest = min(nearest, problem.exponents[atom, row])
        if nearest > 100:
            constant += problem.masses[row] * nearest
            for atom in range(len(support)):
                block[atom, row] = np.exp(nearest - problem.exponents[support[atom], row])
    return constant


@jit(fastmath=VECTOR_SUMS, no_cpython_wrapper=True)
def _hessian(
    block: Floats,
    curvature: Floats,
    inner: Floats,
    own: Floats,
    offset: float,
    weights: Floats,
    typical: Floats,
    hessian: Floats,
) -> None:
    pull, bend = np.empty(len(own)), np.empty(len(own))
    for atom in range(len(own)):
        pull[atom] = (own[atom] + offset) / typical[atom] ** 2
        bend[atom] = 2 * pull[atom] * weights[atom] / typical[atom]
    for first in range(len(own)):
        for second in range(first + 1):
            total = (pull[first] + pull[second]) * inner[first, second]
            for row in range(block.shape[1]):
                total += block[first, row] * block[second, row] * curvature[row] ** 2
            for atom in range(len(own)):
                total -= bend[atom] * inner[first, atom] * inner[second, atom]
            hessian[first, second] = hessian[second, first] = total
