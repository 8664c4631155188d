"""C_K and its derivatives on one support of a problem of any size.

Values and gradients stream over all rows, so a KKT point is one of the whole problem. The Hessian, which
only steers, comes from a sample.
"""

from typing import NamedTuple

import numpy as np

from kentropy.kernels.base import Kernel, Space
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.threads import parallel_map, spans
from kentropy.scoring.distribution import Distribution
from kentropy.solvers.coresets.objective import atom_terms, column_leaders, row_terms
from kentropy.solvers.coresets.simplex import kkt_residual

# Stands for -log 0 while searching, so that supports which leave rows unrelated can still be ranked.
UNRELATED = 1e6
_PIECE_ENTRIES = 1 << 17
_CACHED_ENTRIES = 1 << 25


class Point(NamedTuple):
    weights: Floats
    value: float  # C_K, less the objective's constant
    gradient: Floats
    residual: float  # of the KKT conditions
    at_atoms: Floats  # τ_q


class Objective:
    """Similarities are stored less `offset`, as in `objective`. `cells` is each row's nearest atom."""

    def __init__(self, data: Distribution, atoms: Space, kernel: Kernel) -> None:
        self.data, self.atoms, self.kernel = data, atoms, kernel
        self.pieces = spans(len(data.space), max(64, _PIECE_ENTRIES // len(atoms)))
        between = np.concatenate(
            parallel_map(lambda span: atoms.take(span).distances(atoms), atoms.row_spans(len(atoms)))
        )
        self.offset = float(self._is_close(between) and all(parallel_map(self._piece_is_close, self.pieces)))
        self.inner = self._similarities(between)
        self.blocks: dict[int, Floats] = {}
        constants, owns, cells = zip(*parallel_map(self._survey, self.pieces, "Fitting weights"), strict=True)
        self.constant, self.own, self.cells = sum(constants), np.sum(owns, axis=0), np.concatenate(cells)
        self.unit = max(-self.own.min(), 1e-300) if self.offset else 1.0

    def _is_close(self, distances: Floats) -> bool:
        return bool(self.kernel.exponents(distances.max()) < 1)

    def _piece_is_close(self, span: slice) -> bool:
        return self._is_close(self.atoms.distances(self.data.space.take(span)))

    def _similarities(self, distances: Floats) -> Floats:
        block = self.kernel.similarities(distances, complement=bool(self.offset))
        return np.negative(block, out=block) if self.offset else block

    def _block(self, rows: Indices | slice) -> tuple[Floats, Floats, Indices]:
        """K from atoms to rows, far rows scaled up against underflow; the scaling's log; the cells."""
        distances = self.atoms.distances(self.data.space.take(rows))
        cells, least = column_leaders(distances)
        nearest = self.kernel.exponents(least)
        far = np.flatnonzero(nearest > 100)
        far_exponents = self.kernel.exponents(distances[:, far])
        block, shifts = self._similarities(distances), np.zeros(len(cells))
        if len(far):
            shifts[far] = np.nan_to_num(nearest[far], posinf=UNRELATED)
            # A row unrelated to every atom costs the same whatever the weights, so it does not steer them.
            with np.errstate(invalid="ignore"):
                block[:, far] = np.nan_to_num(np.exp(nearest[far] - far_exponents), nan=1.0)
        return block, shifts, cells

    def _survey(self, span: slice) -> tuple[float, Floats, Indices]:
        block, shifts, cells = self._block(span)
        if span.stop * len(block) <= _CACHED_ENTRIES:
            self.blocks[span.start] = block
        masses = self.data.weights[span]
        return float(masses @ shifts), block @ (masses * np.exp(-shifts)), cells

    def at(self, weights: Floats) -> Point:
        def add_rows(span: slice) -> tuple[float, Floats]:
            block = self.blocks[span.start] if span.start in self.blocks else self._block(span)[0]
            masses, gradient = self.data.weights[span], np.empty(len(weights))
            return row_terms(block, masses, self.offset, weights, np.empty(len(masses)), gradient), gradient

        values, gradients = zip(*parallel_map(add_rows, self.pieces, "Fitting weights"), strict=True)
        gradient, at_atoms = np.sum(gradients, axis=0), np.empty(len(weights))
        value = sum(values) + atom_terms(self.inner, self.own, self.offset, weights, at_atoms, gradient)
        return Point(weights, value, gradient, kkt_residual(weights, gradient), at_atoms)

    def hessian(self, point: Point, rows_per_atom: int) -> Floats:
        rows, masses = self._stratified_rows(rows_per_atom)

        def add_rows(span: slice) -> Floats:
            block = self._block(rows[span])[0]
            block *= np.sqrt(masses[span]) / (point.weights @ block + self.offset)
            return block @ block.T

        pull = (self.own + self.offset) / point.at_atoms**2
        bent = self.inner * np.sqrt(2 * pull * point.weights / point.at_atoms)
        hessian = (pull + pull[:, None]) * self.inner - bent @ bent.T
        pieces = spans(len(rows), max(512, min(2 * len(self.atoms), 2048)))
        for batch in spans(len(pieces), max(2, _CACHED_ENTRIES // 4 // hessian.size)):
            for part in parallel_map(add_rows, pieces[batch]):
                hessian += part
        return hessian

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
