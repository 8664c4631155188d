"""Compiled loops that explain a sample by Gaussian bumps, a vector of points at a time."""

import math

import numpy as np

from kentropy import simd
from kentropy.arrays import Floats, Indices
from kentropy.jit import VECTOR_SUMS, jit
from kentropy.kernels.profile import similarity

LANES = simd.VECTOR_BYTES // 8
# No bump counts for less than exp(-this) of a point's highest, so that every atom keeps some weight.
DEEPEST = 300.0
_BITS_OF_ROOT_HALF = int(np.sqrt(0.5).view(np.int64))


@jit
def explain_panels(
    panels: Floats,
    masses: Floats,
    atoms: Floats,
    bumps: Floats,
    densities: Floats,
    shares: Floats,
    first: int,
) -> Floats:
    """The mass that each atom explains, and its sum of squared distances, as two rows.

    `panels` is (panels, dimensions, lanes). The log of bump j is `bumps[0, j] - bumps[1, j] * square`.
    The density is left in the two rows of `densities`, as exp(first) × second. Unless it is empty, `shares`
    gets each atom's share of it, from column `first` on.
    """
    count, dimension = atoms.shape
    squares, heights, lanes = np.empty(count * LANES), np.empty(count * LANES), np.zeros(2 * count * LANES)
    for panel in range(len(panels)):
        start, peak = panel * LANES, simd.splat(panels, -np.inf)
        for atom in range(count):
            square = simd.splat(panels, 0.0)
            for axis in range(dimension):
                offset = simd.load(panels, (panel * dimension + axis) * LANES) - atoms[atom, axis]
                square = simd.fma(offset, offset, square)
            simd.store(squares, atom * LANES, square)
            peak = simd.maximum(peak, simd.fma(square, -bumps[1, atom], bumps[0, atom]))
        total = simd.splat(panels, 0.0)
        for atom in range(count):
            depth = peak - simd.fma(simd.load(squares, atom * LANES), -bumps[1, atom], bumps[0, atom])
            height = similarity(simd.minimum(depth, DEEPEST), 1.0, 1, False)
            simd.store(heights, atom * LANES, height)
            total = total + height
        simd.store(densities, start, peak)
        simd.store(densities, len(masses) + start, total)
        inverse, mass = simd.splat(panels, 1.0) / total, simd.load(masses, start)
        for atom in range(count):
            here, there = atom * LANES, (count + atom) * LANES
            share = simd.load(heights, here) * inverse
            if len(shares):
                simd.store(shares, atom * shares.shape[1] + first + start, share)
            simd.store(lanes, here, simd.fma(share, mass, simd.load(lanes, here)))
            simd.store(
                lanes, there, simd.fma(share * mass, simd.load(squares, here), simd.load(lanes, there))
            )
    sums = np.empty((2, count))
    for place in range(2 * count):
        sums[place // count, place % count] = simd.total(simd.load(lanes, place * LANES))
    return sums


@jit
def swap_atoms(
    panels: Floats,
    masses: Floats,
    log_density: Floats,
    terms: Floats,
    rows: Indices,
    trials: Indices,
    bumps: Floats,
) -> None:
    """Replace each of `rows` in turn by the best of its `trials`, if that raises the likelihood.

    `terms` has each atom's weighted bump as a multiple of exp(`log_density`), and is overwritten. `bumps`
    describes the trials as in `explain_panels`. An atom's trials end at the first negative one.
    """
    count, size = terms.shape
    # Sums before and after each atom, since taking its term from the total would cancel.
    earlier, others, option = np.zeros(size), np.zeros((count, size)), np.empty(size)
    for atom in range(count - 1, 0, -1):
        for at in range(size):
            others[atom - 1, at] = others[atom, at] + terms[atom, at]
    for atom in range(count):
        best = np.inf
        for place in range(trials.shape[1]):
            row, free = trials[atom, place], True
            if row < 0:
                break
            if place == 0:
                best = _mean_log(earlier, others[atom], terms[atom], masses) + 1e-9
            for taken in rows:
                free &= taken != row
            if free:
                _fill_bump(panels, row, bumps[0, atom, place], bumps[1, atom, place], log_density, option)
                value = _mean_log(earlier, others[atom], option, masses)
                if value > best:
                    best, rows[atom] = value, row
                    for at in range(size):
                        terms[atom, at] = option[at]
        for at in range(size):
            earlier[at] += terms[atom, at]


@jit(no_cpython_wrapper=True)
def _fill_bump(
    panels: Floats, row: int, height: float, rate: float, log_density: Floats, bump: Floats
) -> None:
    """As a multiple of the density. Clipping can only spoil a proposal, which the search then rejects."""
    dimension = panels.shape[1]
    for panel in range(len(panels)):
        square = simd.splat(panels, 0.0)
        for axis in range(dimension):
            offset = simd.load(panels, (panel * dimension + axis) * LANES)
            offset = offset - panels[row // LANES, axis, row % LANES]
            square = simd.fma(offset, offset, square)
        depth = simd.fma(square, rate, simd.load(log_density, panel * LANES) - height)
        depth = simd.maximum(simd.minimum(depth, DEEPEST), -DEEPEST)
        simd.store(bump, panel * LANES, similarity(depth, 1.0, 1, False))


@jit(no_cpython_wrapper=True, fastmath=VECTOR_SUMS)
def _mean_log(first: Floats, second: Floats, third: Floats, masses: Floats) -> float:
    """Of the three summed, to 1e-9, by log x = octaves · log 2 + 2 atanh(s), which runs in vector lanes."""
    total = 0.0
    for at in range(len(masses)):
        bits = np.float64(first[at] + second[at] + third[at]).view(np.int64)
        octaves = (bits - _BITS_OF_ROOT_HALF) >> 52
        near_one = np.int64(bits - (octaves << 52)).view(np.float64)
        contrast = (near_one - 1) / (near_one + 1)
        square = contrast * contrast
        series = 2 + square * (2 / 3 + square * (2 / 5 + square * (2 / 7 + square * (2 / 9))))
        total += masses[at] * (np.int32(octaves) * math.log(2) + contrast * series)
    return total
