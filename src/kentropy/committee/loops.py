"""Each token's disagreement, for a block of distributions of shape (members, tokens, labels)."""

import math

import numpy as np

from kentropy.runtime.arrays import Floats
from kentropy.runtime.jit import jit

# Where |p - m| / (p + m) is less than this, p log(p/m) - p + m would cancel, and a series takes over.
_NEAR = 0.1
# 2 (atanh(s) - s) / s³ in powers of s², highest first: full precision within `_NEAR`.
_ATANH_SERIES = tuple(2 / odd for odd in range(17, 1, -2))
_LARGEST_LOG = math.log(np.finfo(float).max)


def divergences(P: Floats, totals: Floats, weights: Floats, heaviest: int) -> Floats:
    """Σ w_i KL(p_i ‖ m) in bits, each p_i being a row of P divided by its entry in `totals`."""
    own, logs = np.empty((2, len(P), P[0].size))
    mixed, nats = np.zeros((2, P[0].size))
    np.divide(P, totals[:, :, None], out=own.reshape(P.shape))
    _mix(own, weights, heaviest, mixed, logs)
    # NumPy's logarithm runs in vector lanes, and numba's does not.
    _add_terms(own, mixed, np.log(logs, out=logs), weights, nats)
    return np.asarray(np.einsum("tl->t", nats.reshape(P.shape[1:])) / math.log(2))


@jit(allocates=False)
def _mix(own: Floats, weights: Floats, heaviest: int, mixed: Floats, ratios: Floats) -> None:
    """Fill the mixture, which starts as zeros, and each p / m, or 1 where p is 0."""
    members, entries = own.shape
    # Offsets from one member make the mixture exact where all agree.
    for member in range(members):
        for entry in range(entries):
            mixed[entry] += weights[member] * (own[member, entry] - own[heaviest, entry])
    for entry in range(entries):
        mixed[entry] = max(mixed[entry] + own[heaviest, entry], 0.0)
    for member in range(members):
        for entry in range(entries):
            ratio = own[member, entry] / mixed[entry]
            ratios[member, entry] = ratio if own[member, entry] else 1.0


@jit(allocates=False)
def _add_terms(own: Floats, mixed: Floats, logs: Floats, weights: Floats, nats: Floats) -> None:
    """Each term is p log(p/m) - p + m. It is never negative, so their sum does not cancel."""
    for member in range(len(own)):
        weight = weights[member]
        for entry in range(len(mixed)):
            p, m = own[member, entry], mixed[entry]
            far = p * min(logs[member, entry], _LARGEST_LOG) - p + m
            # log(p/m) is 2 atanh of the contrast.
            contrast = (p - m) / (p + m)
            square, series = contrast * contrast, 0.0
            for coefficient in _ATANH_SERIES:
                series = series * square + coefficient
            near = contrast * (p - m + p * square * series)
            nats[entry] += weight * (near if abs(contrast) <= _NEAR else far)


def vote_entropies(P: Floats, weights: Floats) -> Floats:
    """The entropy in bits of the weighted votes, each for its member's first likeliest label."""
    tally, tokens = np.zeros(P.shape[1:]), np.arange(P.shape[1])
    for votes, weight in zip(P.argmax(axis=2), weights, strict=True):
        tally[tokens, votes] += weight
    # Dividing gives a unanimous vote a share of exactly 1.
    shares = tally / tally.sum(axis=1, keepdims=True)
    return 0.0 - (shares * np.log2(np.where(shares > 0, shares, 1.0))).sum(axis=1)
