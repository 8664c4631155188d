"""Lower bounds on C_K over all weights on a support. None assumes convexity; docs/proofs.md proves them.

C_K = 1 + A - B, with the row terms A = -E_p log τ_q and the atom terms B = E_q[τ_p / τ_q].
"""

import math
from typing import NamedTuple

import numpy as np

from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.jit import VECTOR_SUMS, jit

_LANES = 32
_MOST_STEPS = 8
_LEAST_PIVOT = 1e-4
# Where A has to exceed this, the distances to the nearest atoms are worth trying first.
_FAR = 5.0
_FLOOR = np.float32(1e-25)


class Bounds(NamedTuple):
    """K and τ_p of the candidates, and K and -log K to the rows in float32, padded with rows of no mass."""

    between: Floats
    typical: Floats
    to_rows: Floats
    exponents: Floats
    masses: Floats


def bounds_of(exponents: Floats, masses: Floats) -> Bounds:
    size, between = len(masses), np.exp(-exponents)
    width = -(-size // _LANES) * _LANES
    to_rows, row_exponents = np.zeros((2, size, width), np.float32)
    # Rounding K up and the exponents down keeps the bounds valid, and keeps subnormal numbers out.
    to_rows[:, :size], row_exponents[:, :size] = np.maximum(between, _FLOOR), np.minimum(exponents, 1e30)
    padded = np.zeros(width, np.float32)
    padded[:size] = masses
    return Bounds(between, (between * masses).sum(axis=1), to_rows, row_exponents, padded)


@jit(inline="always")
def most_atom_terms(between: Floats, typical: Floats, support: Indices, factor: Floats) -> float:
    """B is at most τ_p summed over the atoms, and at most c'K⁻¹c with c = √τ_p if K is definite on them."""
    n, plain, quadratic = len(support), 0.0, 0.0
    for atom in range(n):
        plain += typical[support[atom]]
    # Cholesky's factor of K has inverse pivots on its diagonal. Row n solves it against c.
    for i in range(n):
        pivot, rest = 1.0, math.sqrt(typical[support[i]])
        for j in range(i):
            entry = between[support[i], support[j]]
            for k in range(j):
                entry -= factor[i, k] * factor[j, k]
            entry = factor[i, j] = entry * factor[j, j]
            pivot -= entry * entry
            rest -= entry * factor[n, j]
        factor[i, i] = 1 / math.sqrt(pivot) if pivot > _LEAST_PIVOT else np.nan
        factor[n, i] = rest * factor[i, i]
        quadratic += factor[n, i] ** 2
    return quadratic if quadratic < plain else plain


@jit(inline="always")
def _log_from_above(bits: np.int32) -> np.float32:
    """Just over the log of the float32 with these bits. Unlike `log`, it vectorises."""
    power = np.float32(np.int32(bits >> 23) - np.int32(127))
    fraction = np.float32(np.int32(bits & 0x7FFFFF)) * np.float32(2.0**-23)
    z = fraction / (np.float32(2) + fraction)
    series = np.float32(2) + z * z * (np.float32(2 / 3) + z * z * np.float32(0.45))
    return power * np.float32(math.log(2)) + z * series


@jit(fastmath=VECTOR_SUMS, _nrt=False)
def is_excluded(
    bounds: Bounds,
    support: Indices,
    limit: float,
    mixture: Floats,
    factor: Floats,
    cover: Floats,
    bits: Indices,
) -> tuple[bool, int]:
    """Whether C_K exceeds `limit` for all weights on `support`, and how many passes over the rows that took.

    `mixture` is any positive weights, which move towards those that minimise A. `cover` is float32 scratch
    for one number a row, and `bits` is the same memory as int32.
    """
    n, masses, to_rows = len(support), bounds.masses, bounds.to_rows
    needed = limit - 1 + most_atom_terms(bounds.between, bounds.typical, support, factor)
    slack = 2e-7 * (len(masses) + 32)  # More than float32 can lose, relatively.
    if needed > _FAR:
        for row in range(len(masses)):
            cover[row] = np.inf
        for atom in support:
            for row in range(len(masses)):
                exponent = bounds.exponents[np.uintp(atom), row]
                cover[row] = exponent if exponent < cover[row] else cover[row]
        nearest = np.float32(0)
        for row in range(len(masses)):
            nearest += masses[row] * cover[row]
        if (1 - slack) * nearest > needed:
            return True, 1
    for step in range(1, _MOST_STEPS + 1):
        for row in range(len(masses)):
            cover[row] = _FLOOR
        for slot in range(n):
            weight, atom = np.float32(mixture[slot]), np.uintp(support[slot])
            for row in range(len(masses)):
                cover[row] += weight * to_rows[atom, row]
        row_terms = np.float32(0)
        for row in range(len(masses)):
            row_terms -= masses[row] * _log_from_above(bits[row])
        if row_terms <= needed:
            return False, step
        for row in range(len(masses)):
            cover[row] = masses[row] / cover[row]
        steepest = total = 0.0
        for slot in range(n):
            pull, atom = np.float32(0), np.uintp(support[slot])
            for row in range(len(masses)):
                pull += cover[row] * to_rows[atom, row]
            steepest = max(steepest, float(pull))
            mixture[slot] = max(mixture[slot] * pull * math.sqrt(min(float(pull), 4.0)), 0.01 / n)
            total += mixture[slot]
        for slot in range(n):
            mixture[slot] /= total
        if row_terms - math.log(steepest) - slack * (2 + abs(row_terms)) > needed:
            return True, step
    return False, _MOST_STEPS
