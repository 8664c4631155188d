"""Weights for many atoms at a wide scale, where D_K is close to the squared MMD.

That is quadratic in the weights, so conjugate gradients find them without going back to the data, and with no
matrix of all pairs of atoms. Sums are of 1 − K, which keeps its digits in float32.
"""

from collections.abc import Callable

import numpy as np

from kentropy.kernels.base import Kernel, Space
from kentropy.kernels.matrix import tabulated_if_costly
from kentropy.runtime.arrays import Floats, Mask
from kentropy.runtime.threads import parallel_map
from kentropy.scoring.typicality import line_positions
from kentropy.solvers.coresets import tuning
from kentropy.solvers.effort import Effort
from kentropy.solvers.problems import CoresetProblem


def is_wide(problem: CoresetProblem) -> bool:
    """Whether rows are alike enough for the MMD to stand for D_K. The line has a search of its own."""
    sample = problem.space.take(np.random.default_rng(0).choice(len(problem.masses), 128, p=problem.masses))
    if problem.kernel.power != 1 or line_positions(sample, problem.kernel) is not None:
        return False
    return bool(problem.kernel.block(sample, sample).mean() > tuning.WIDE_SIMILARITY)


def balanced(
    atoms: Space, kernel: Kernel, target: Floats, start: Floats, rounds: int, effort: Effort
) -> Floats:
    """Weights whose MMD from the data is no greater than at `start`, and close to the least.

    `target` is each atom's mean of 1 − K to the data. Each round holds at their floors the weights that the
    last one took below them, and solves for the rest.
    """
    best, weights, least, floors = start, start, 0.0, tuning.BALANCE_FLOOR * start
    with effort.while_time_lasts():
        atoms = tabulated_if_costly(atoms)
        guide, free = _Guide(atoms, kernel), np.ones(len(atoms), bool)
        # Half the gradient of the squared MMD.
        slope = first_slope = target - atoms.self_sums(weights, kernel, complement=True)
        for _ in range(rounds):
            weights = weights + _descent(atoms, kernel, slope, guide.among(free))
            sunk = weights < floors
            spare, free = np.maximum(weights - floors, 0), free & ~sunk
            weights = floors + spare * ((1 - floors.sum()) / spare.sum())
            slope = target - atoms.self_sums(weights, kernel, complement=True)
            change = (weights - start) @ (slope + first_slope - 2 * weights @ slope)
            if change < least:
                best, least = weights, change
            if not sunk.any() or effort.out_of_time():
                break
    return best


def _descent(atoms: Space, kernel: Kernel, slope: Floats, solve: Callable[[Floats], Floats]) -> Floats:
    """A change of the weights, with sum 0, by conjugate gradients with the preconditioner `solve`."""
    change, residual = np.zeros(len(slope)), slope.mean() - slope
    direction = solve(residual)
    size, gained = residual @ direction, 0.0
    for _ in range(tuning.BALANCE_STEPS):
        bent = -atoms.self_sums(direction, kernel, complement=True)
        if not (curvature := direction @ bent) > 0 or not size > 0:
            break  # Nothing is left to gain, or K is not positive definite.
        change += size / curvature * direction
        residual -= size / curvature * bent
        gained += (gain := size * size / curvature)
        if gain < tuning.BALANCE_LEAST_GAIN * gained:
            break
        guided, last = solve(residual), size
        size = residual @ guided
        direction = guided + size / last * direction
    return change


class _Guide:
    """The Hessian as a part of low rank, from a few of the atoms (Nyström), and a diagonal."""

    def __init__(self, atoms: Space, kernel: Kernel) -> None:
        count = min(tuning.BALANCE_LANDMARKS, len(atoms) // 4)
        landmarks = atoms.take(np.random.default_rng(0).choice(len(atoms), count, replace=False))

        def apart(rows: Space) -> Floats:
            return kernel.similarities(rows.distances(landmarks), complement=True).astype(float)

        # A change with sum 0 cannot tell K from this, which is centred on the landmarks' mean.
        inner = apart(landmarks)
        across = np.concatenate(
            parallel_map(lambda span: apart(atoms.take(span)), atoms.row_spans(len(landmarks)))
        )
        centre, own = inner.mean(axis=0), across.mean(axis=1)
        values, vectors = np.linalg.eigh(centre + centre[:, None] - inner)
        clear = values > 1e-7 * values[-1]
        factor = (own[:, None] + centre - across) @ (vectors[:, clear] / np.sqrt(values[clear]))
        rest = 2 * own - np.einsum("ij,ij->i", factor, factor)
        self.scales = np.maximum(rest, np.median(np.abs(rest)) / 3 + 1e-7 * own.mean() + 1e-300) ** -0.5
        self.factor = factor * self.scales[:, None]
        self.core = np.eye(clear.sum()) + self.factor.T @ self.factor

    def among(self, free: Mask) -> Callable[[Floats], Floats]:
        """Solves for a change of the `free` weights alone, with sum 0."""
        scales, held = self.scales * free, self.factor[~free]
        inverse = np.linalg.inv(self.core - held.T @ held)

        def unconstrained(right: Floats) -> Floats:
            right = scales * right
            return scales * (right - self.factor @ (inverse @ (right @ self.factor)))

        level = unconstrained(np.ones(len(free)))
        return lambda right: (change := unconstrained(right)) - level * (change.sum() / level.sum())
