"""Each token's disagreement, for a block of distributions of shape (members, tokens, labels)."""

import math

import numpy as np

from kentropy.runtime.arrays import Floats
from kentropy.runtime.jit import jit

# Where |p - m| / (p + m) is less than this, p log(p/m) - p + m would cancel, and a series takes over.
_NEAR = 0.1
# 2 (atanh(s) - s) / s³ in powers of s², highest first: full precision within `_NEAR`.
_ATANH_SERIES = tuple(2 / odd for odd in range(17, 1, -2))
_LARGEST = float(np.finfo(float).max)


@jit
def divergences(P: Floats, totals: Floats, weights: Floats, heaviest: int, scores: Floats) -> None:
    """Σ w_i KL(p_i ‖ m) in bits, each p_i being a row of P divided by its entry in `totals`."""
    members, tokens, labels = P.shape
    own = np.empty(members)
    for token in range(tokens):
        nats = 0.0
        for label in range(labels):
            # Offsets from one member make the mixture exact where all agree.
            mixed = base = P[heaviest, token, label] / totals[heaviest, token]
            for member in range(members):
                own[member] = P[member, token, label] / totals[member, token]
                mixed += weights[member] * (own[member] - base)
            for member in range(members):
                nats += weights[member] * _kl_term(own[member], max(mixed, 0.0))
        scores[token] = nats / math.log(2)


@jit(inline="always")
def _kl_term(own: float, mixed: float) -> float:
    """p log(p/m) - p + m. It is never negative, so a sum of such terms does not cancel."""
    if own == 0:
        return mixed
    contrast = (own - mixed) / (own + mixed)
    if abs(contrast) > _NEAR:
        return own * math.log(min(own / mixed, _LARGEST)) - own + mixed
    # log(p/m) is 2 atanh of the contrast.
    square, series = contrast * contrast, 0.0
    for coefficient in _ATANH_SERIES:
        series = series * square + coefficient
    return contrast * (own - mixed + own * square * series)


def vote_entropies(P: Floats, weights: Floats) -> Floats:
    """The entropy in bits of the weighted votes, each for its member's first likeliest label."""
    tally, tokens = np.zeros(P.shape[1:]), np.arange(P.shape[1])
    for votes, weight in zip(P.argmax(axis=2), weights, strict=True):
        tally[tokens, votes] += weight
    # Dividing gives a unanimous vote a share of exactly 1.
    shares = tally / tally.sum(axis=1, keepdims=True)
    return 0.0 - (shares * np.log2(np.where(shares > 0, shares, 1.0))).sum(axis=1)
