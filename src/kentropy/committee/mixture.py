"""Compiled loops over a block of distributions, laid out as (members, tokens, labels)."""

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
def lift_rows(block: Floats, tolerance: float) -> int:
    """Rescale each row to sum to `_LIFT`. Stops at a row that is no distribution and returns it, else -1."""
    members, tokens, labels = block.shape
    for token in range(tokens):
        for member in range(members):
            total = _valid_total(block, member, token, tolerance)
            if total == 0:
                return member * tokens + token
            factor = _LIFT / total
            for label in range(labels):
                block[member, token, label] *= factor
    return -1


@jit
def vote_entropies(block: Floats, tolerance: float, weights: Floats, tally: Floats, scores: Floats) -> int:
    """Set `scores` in bits, with `tally` as a zeroed scratch row. Returns what `lift_rows` would."""
    members, tokens, labels = block.shape
    for token in range(tokens):
        # Summed as the tally is, so that a unanimous vote has a share of exactly 1.
        cast = 0.0
        for member in range(members):
            if _valid_total(block, member, token, tolerance) == 0:
                return member * tokens + token
            vote, highest = 0, 0.0
            for label in range(labels):
                value = block[member, token, label]
                vote = label if value > highest else vote
                highest = max(highest, value)
            tally[vote] += weights[member]
            cast += weights[member]
        entropy = 0.0
        for label in range(labels):
            if tally[label] > 0:
                share, tally[label] = tally[label] / cast, 0.0
                entropy -= share * np.log2(share)
        scores[token] = entropy
    return -1


@jit(inline="always")
def _valid_total(block: Floats, member: int, token: int, tolerance: float) -> float:
    """A row's sum, or 0 if it is no distribution."""
    total, negative = 0.0, False
    for label in range(block.shape[2]):
        total += block[member, token, label]
        negative |= block[member, token, label] < 0
    return total if abs(total - 1) <= tolerance and not negative else 0.0


@jit(fastmath={"contract"})
def mixture_divergences(
    entries: Floats, weights: Floats, heaviest: int, mixture: Floats, terms: Floats, scores: Floats
) -> None:
    """Set `scores` to Σ w_i KL(p_i ‖ m) in bits, from lifted `entries` of shape (members, tokens × labels).

    It sums p log(p/m) - p + m, which is never negative, so nothing cancels between labels or members.
    `mixture` and `terms` are zeroed scratch rows.
    """
    members, size = entries.shape
    # Offsets from one member make the mixture exact where all agree.
    for member in range(members):
        weight = weights[member]
        for entry in range(size):
            mixture[entry] += weight * (entries[member, entry] - entries[heaviest, entry])
    for entry in range(size):
        mixture[entry] = mixture[entry] + entries[heaviest, entry] + _FLOOR
    for member in range(members):
        weight = weights[member]
        for entry in range(size):
            own, mixed = entries[member, entry] + _FLOOR, mixture[entry]
            # log(p/m) = octaves · log 2 + 2 atanh(s), in operations that run in vector lanes.
            own_bits, mixed_bits = np.float64(own).view(np.int64), np.float64(mixed).view(np.int64)
            octaves = (own_bits - mixed_bits + (1 << (_MANTISSA_BITS - 1))) >> _MANTISSA_BITS
            nearby = np.int64(mixed_bits + (octaves << _MANTISSA_BITS)).view(np.float64)
            contrast = (own - nearby) / (own + nearby)
            square = contrast * contrast
            series = 0.0
            for coefficient in _ATANH_SERIES:
                series = series * square + coefficient
            near = contrast * (own - nearby + 2 * own * square * series)
            far = own * (np.int32(octaves) * _LOG_2) + (mixed - nearby)
            terms[entry] += weight * (near + far)
    labels = size // len(scores)
    for token in range(len(scores)):
        total = 0.0
        for label in range(labels):
            total += terms[token * labels + label]
        scores[token] = total / (_LIFT * _LOG_2)
