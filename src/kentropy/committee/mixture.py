"""Compiled loops over a block of distributions, laid out as (members, labels, tokens) for vector lanes."""

import numpy as np

from kentropy.arrays import Floats
from kentropy.jit import jit

# Probabilities are held multiplied by this, so that denormals become ordinary numbers.
_LIFT = 2.0**500
# Stands in for zero: far below the smallest lifted probability, so it adds nothing to the result.
_FLOOR = 2.0**-700
_LOG_2 = float(np.log(2))
_MANTISSA_BITS = 52
# (atanh(s) - s) / s³ in powers of s², highest first: full precision for |s| <= 0.2.
_ATANH_SERIES = tuple(1 / odd for odd in range(23, 1, -2))


@jit
def sum_rows(block: Floats, tolerance: float, totals: Floats) -> bool:
    """Add each row's sum to `totals`, of shape (members, tokens), and say whether all are distributions.

    A negative entry makes its row's total NaN.
    """
    members, labels, tokens = block.shape
    valid = True
    for member in range(members):
        for label in range(labels):
            for token in range(tokens):
                value = block[member, label, token]
                totals[member, token] += np.nan if value < 0 else value
        for token in range(tokens):
            valid &= abs(totals[member, token] - 1) <= tolerance
    return valid


@jit
def tally_votes(block: Floats, weights: Floats, highest: Floats, tally: Floats) -> None:
    """Add each member's weight to its first likeliest label in `tally`. `highest` is a zeroed scratch row."""
    members, labels, tokens = block.shape
    for member in range(members):
        weight = weights[member]
        for label in range(labels):
            for token in range(tokens):
                highest[token] = max(highest[token], block[member, label, token])
        for label in range(labels):
            for token in range(tokens):
                chosen = block[member, label, token] == highest[token]
                tally[label, token] += weight if chosen else 0.0
                highest[token] = -1.0 if chosen else highest[token]


@jit(fastmath={"contract"})
def add_divergences(
    block: Floats, totals: Floats, weights: Floats, heaviest: int, mixture: Floats, scores: Floats
) -> None:
    """Add Σ w_i KL(p_i ‖ m), in bits, to zeroed `scores`. `block`, `totals` and `mixture` are overwritten.

    It sums p log(p/m) - p + m, which is never negative, so nothing cancels between labels or members.
    """
    members, labels, tokens = block.shape
    for member in range(members):
        for token in range(tokens):
            totals[member, token] = _LIFT / totals[member, token]
    for label in range(labels):
        for member in range(members):
            for token in range(tokens):
                block[member, label, token] = block[member, label, token] * totals[member, token] + _FLOOR
        # Offsets from one member make the mixture exact where all agree.
        for token in range(tokens):
            mixture[token] = block[heaviest, label, token]
        for member in range(members):
            weight = weights[member]
            for token in range(tokens):
                mixture[token] += weight * (block[member, label, token] - block[heaviest, label, token])
        for member in range(members):
            weight = weights[member]
            for token in range(tokens):
                scores[token] += weight * _excess(block[member, label, token], mixture[token])
    for token in range(tokens):
        scores[token] /= _LIFT * _LOG_2


@jit(inline="always")
def _excess(own: float, mixed: float) -> float:
    """p log(p/m) - p + m, by log(p/m) = octaves · log 2 + 2 atanh(s), which runs in vector lanes."""
    own_bits, mixed_bits = np.float64(own).view(np.int64), np.float64(mixed).view(np.int64)
    octaves = (own_bits - mixed_bits + (1 << (_MANTISSA_BITS - 1))) >> _MANTISSA_BITS
    nearby = np.int64(mixed_bits + (octaves << _MANTISSA_BITS)).view(np.float64)
    contrast = (own - nearby) / (own + nearby)
    square = contrast * contrast
    series = 0.0
    for coefficient in _ATANH_SERIES:
        series = series * square + coefficient
    near = contrast * (own - nearby + 2 * own * square * series)
    return near + (own * (np.int32(octaves) * _LOG_2) + (mixed - nearby))
