"""Weights on a given support of a problem of any size, by Newton's method on the simplex.

Values and gradients stream over all rows, so the answer is a KKT point of the whole problem. The Hessian,
which only steers, comes from a sample.
"""

from typing import NamedTuple

import numpy as np

from kentropy.arrays import Floats, Indices
from kentropy.coresets.objective import atom_terms, row_terms
from kentropy.coresets.simplex import KKT_TOLERANCE, MOST_STEPS, is_progress, kkt_residual, newton_target
from kentropy.kernels.base import Kernel, Space
from kentropy.scores import Distribution
from kentropy.threads import parallel_map, serial_blas, spans

_PIECE_ENTRIES = 1 << 17
_CACHED_ENTRIES = 1 << 25
_HESSIAN_ROWS_PER_ATOM = 16


class Fit(NamedTuple):
    weights: Floats
    cross_entropy: float


class _Point(NamedTuple):
    weights: Floats
    value: float
    gradient: Floats
    residual: float
    at_atoms: Floats


class _Objective:
    def __init__(self, data: Distribution, atoms: Space, kernel: Kernel) -> None:
        self.data, self.atoms, self.kernel = data, atoms, kernel
        # No two points are much farther apart than twice the farthest is from one atom.
        first = atoms.take(slice(0, 1))
        reach = max(first.distances(data.space).max(), first.distances(atoms).max())
        self.offset = float(kernel.exponents(np.array([2 * reach]))[0] < 1)
        self.inner = self._similarities(atoms.distances(atoms))
        self.pieces = spans(len(data.space), max(64, _PIECE_ENTRIES // len(atoms)))
        self.blocks: dict[int, Floats] = {}
        surveys = parallel_map(self._survey, self.pieces, "Fitting weights")
        self.constant, self.own = (sum(survey[part] for survey in surveys) for part in (0, 1))
        self.cells = np.concatenate([survey[2] for survey in surveys])

    def _similarities(self, distances: Floats) -> Floats:
        block = self.kernel.similarities(distances, complement=bool(self.offset))
        return np.negative(block, out=block) if self.offset else block

    def _block(self, rows: Space) -> tuple[Floats, Floats]:
        """K from atoms to rows, far rows being scaled up so as not to underflow, and the log of that scaling."""
        distances = self.atoms.distances(rows)
        nearest = self.kernel.exponents(distances.min(axis=0))
        far = np.flatnonzero(nearest > 100)
        far_exponents = self.kernel.exponents(distances[:, far])
        block, shifts = self._similarities(distances), np.zeros(len(rows))
        if len(far):
            shifts[far] = nearest[far]
            # A row unrelated to every atom costs infinity whatever the weights, so it does not steer them.
            with np.errstate(invalid="ignore"):
                block[:, far] = np.nan_to_num(np.exp(nearest[far] - far_exponents), nan=1.0)
        return block, shifts

    def _survey(self, span: slice) -> tuple[float, Floats, Indices]:
        block, shifts = self._block(self.data.space.take(span))
        if span.stop * len(block) <= _CACHED_ENTRIES:
            self.blocks[span.start] = block
        masses = self.data.weights[span]
        return float(masses @ shifts), block @ (masses * np.exp(-shifts)), _nearest_atoms(block)

    def at(self, weights: Floats) -> _Point:
        def add_rows(span: slice) -> tuple[float, Floats]:
            block = self.blocks.get(span.start)
            if block is None:
                block = self._block(self.data.space.take(span))[0]
            masses, gradient = self.data.weights[span], np.empty(len(weights))
            return row_terms(block, masses, self.offset, weights, np.empty(len(masses)), gradient), gradient

        values, gradients = zip(*parallel_map(add_rows, self.pieces, "Fitting weights"), strict=True)
        gradient, at_atoms = np.sum(gradients, axis=0), np.empty(len(weights))
        value = sum(values) + atom_terms(self.inner, self.own, self.offset, weights, at_atoms, gradient)
        return _Point(weights, value, gradient, kkt_residual(weights, gradient), at_atoms)

    def hessian(self, point: _Point, rows_per_atom: int) -> Floats:
        rows, masses = self._stratified_rows(rows_per_atom)

        def add_rows(span: slice) -> Floats:
            block = self._block(self.data.space.take(rows[span]))[0]
            block *= np.sqrt(masses[span]) / (point.weights @ block + self.offset)
            return block @ block.T

        pieces = spans(len(rows), max(256, min(2 * len(self.atoms), 2048)))
        row_part = sum(sum(parallel_map(add_rows, pieces[batch])) for batch in spans(len(pieces), 8))
        pull = (self.own + self.offset) / point.at_atoms**2
        bent = self.inner * np.sqrt(2 * pull * point.weights / point.at_atoms)
        return row_part + (pull + pull[:, None]) * self.inner - bent @ bent.T

    def _stratified_rows(self, per_atom: int) -> tuple[Indices, Floats]:
        """Rows evenly spaced by mass within each atom's cell, which share that cell's mass."""
        masses = self.data.weights
        if len(masses) <= per_atom * len(self.atoms):
            return np.arange(len(masses)), masses
        order = np.argsort(self.cells.astype(np.uint16), kind="stable")
        cell_masses = np.bincount(self.cells, masses)
        cell_masses = cell_masses[cell_masses > 0, None]
        marks = np.cumsum(cell_masses)[:, None] - cell_masses * (np.arange(per_atom) + 0.5) / per_atom
        places = np.searchsorted(np.cumsum(masses[order]), marks.ravel()).clip(max=len(order) - 1)
        return order[places], np.repeat(cell_masses / per_atom, per_atom)


def _nearest_atoms(block: Floats) -> Indices:
    return (block == block.max(axis=0)).argmax(axis=0)


@serial_blas()
def fit_atoms(data: Distribution, atoms: Space, kernel: Kernel, start: Floats | None = None) -> Fit:
    """Weights on `atoms` that satisfy the KKT conditions for C_K(data, ·), and C_K there."""
    objective = _Objective(data, atoms, kernel)
    point = objective.at(np.bincount(objective.cells, data.weights, len(atoms)))
    if start is not None and (warm := objective.at(start)).value < point.value:
        point = warm
    unit = max(-objective.own.min(), 1e-300) if objective.offset else 1.0
    hessian, rows_per_atom, slow_steps = None, _HESSIAN_ROWS_PER_ATOM, 0
    for _ in range(MOST_STEPS):
        if point.residual <= KKT_TOLERANCE * unit:
            break
        exact = hessian is None and rows_per_atom * len(atoms) >= len(data.weights)
        if hessian is None:
            hessian = objective.hessian(point, rows_per_atom)
        better = _step(objective, point, hessian)
        if better is None and exact:
            break
        if better is None or better.residual > point.residual / 4:
            hessian, slow_steps = None, slow_steps + 1
            rows_per_atom *= 4 if better is None or slow_steps % 3 == 0 else 1
        point = better or point
    return Fit(point.weights / point.weights.sum(), point.value + objective.constant)


def _step(objective: _Objective, point: _Point, hessian: Floats) -> _Point | None:
    target = np.empty_like(point.weights)
    newton_target(hessian, point.gradient, point.weights, target)
    for length in 0.5 ** np.arange(24):
        trial = objective.at((1 - length) * point.weights + length * target)
        if is_progress(trial.value, point.value, trial.residual, point.residual):
            return trial
    return None
