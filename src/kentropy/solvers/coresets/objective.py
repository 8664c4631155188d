"""C_K on a fixed support as a function of the weights, with its derivatives on the simplex.

    C_K = -Σ_i p_i log τ_q(x_i) - Σ_j w_j (τ_p(z_j) / τ_q(z_j) - 1)
          (the row terms)         (the atom terms)

Similarities are stored less an `offset` of 0 or 1. Where all are near 1, K - 1 keeps the digits that K
would lose; on the simplex this changes the gradient only by a constant. Blocks are (atoms, rows).
"""

import math

import numpy as np

from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.jit import VECTOR_SUMS, jit

# Keeps the derivatives finite at an atom with no weight that nothing else reaches.
_LEAST_TYPICALITY = 1e-100


@jit(fastmath=VECTOR_SUMS)
def row_terms(
    block: Floats, masses: Floats, offset: float, weights: Floats, typical: Floats, gradient: Floats
) -> float:
    """The row terms. Writes their gradient, and τ_q into `typical`. Masses are positive."""
    atoms, rows = block.shape
    for row in range(rows):
        typical[row] = 0.0
    for atom in range(atoms):
        weight = weights[atom]
        for row in range(rows):
            typical[row] += weight * block[atom, row]
    value, pulls = 0.0, np.empty(rows)
    for row in range(rows):
        value -= masses[row] * (math.log1p(typical[row]) if offset else np.log(typical[row]))
        typical[row] += offset
        pulls[row] = masses[row] / typical[row]
    for atom in range(atoms):
        total = 0.0
        for row in range(rows):
            total += pulls[row] * block[atom, row]
        gradient[atom] = -total
    return value


@jit(fastmath=VECTOR_SUMS, allocates=False, unrolls=False)
def atom_terms(
    inner: Floats, own: Floats, offset: float, weights: Floats, typical: Floats, gradient: Floats
) -> float:
    """The atom terms, from K between atoms and τ_p at them (`own`), both less the offset.

    Adds their gradient, and writes τ_q at the atoms into `typical`.
    """
    value = 0.0
    for atom in range(len(weights)):
        others = 0.0
        for other in range(len(weights)):
            others += inner[atom, other] * weights[other] if other != atom else 0.0
        total = others + inner[atom, atom] * weights[atom]
        typical[atom] = max(total + offset, _LEAST_TYPICALITY)
        excess = (own[atom] - total if offset else own[atom] - typical[atom]) / typical[atom]
        value -= weights[atom] * excess
        pull = (own[atom] + offset) / typical[atom] ** 2
        for other in range(len(weights)):
            gradient[other] += weights[atom] * pull * inner[atom, other] if other != atom else 0.0
        # A light, isolated atom's pull on itself would cancel nearly all of its excess.
        gradient[atom] -= excess if offset else pull * max(others, _LEAST_TYPICALITY - weights[atom]) - 1
    return value


def column_leaders(block: Floats) -> tuple[Indices, Floats]:
    """`argmin` and `min` down each column in one pass; NumPy's would transpose the block."""
    leaders, least = np.zeros(block.shape[1], np.intp), np.full(block.shape[1], np.inf)
    _lower_leaders(block, leaders, least)
    return leaders, least


@jit(allocates=False)
def _lower_leaders(block: Floats, leaders: Indices, least: Floats) -> None:
    for atom in range(len(block)):
        for row in range(block.shape[1]):
            value = block[atom, row]
            leaders[row] = atom if value < least[row] else leaders[row]
            least[row] = min(value, least[row])
