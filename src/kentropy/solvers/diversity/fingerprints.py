"""Fingerprints whose most similar pair is less similar than farthest-point sampling leaves it.

The sample's first picks all stay below some similarity to one another. Exchanging a pick for a row that only
it crowds keeps them so, and now and then leaves room for another, until there are enough.
"""

import numpy as np
from numpy.typing import NDArray

from kentropy.kernels.bit_planes import Planes, Words, count_shared
from kentropy.runtime.arrays import Indices
from kentropy.runtime.jit import jit

Singles = NDArray[np.float32]

# In units of √N + 2, how many of the sample's last picks to replace: at first, and if that fails.
_AMBITIONS = 1.15, 0.4
_EXCHANGES_PER_GAIN = 24
# Added to the crowding or similarity of a pick, so that it is not chosen again.
_TAKEN = 2


def far_apart(words: Words, rows: Indices, planes: Planes, count: int) -> Indices:
    """`count` positions in `rows`. It uses no seed."""
    sample, joined = np.empty(count, np.intp), np.empty(count, np.float32)
    _sample(words, rows, planes, sample, joined)
    for ambition in _AMBITIONS:
        gain = int(ambition * (np.sqrt(count) + 2))
        limit = joined[max(1, count - 1 - gain)] if count > 1 else 0
        if limit > 0:
            picks, clear = sample.copy(), int(np.searchsorted(joined, limit))
            if _regrow(words, rows, planes, picks, clear, limit, _EXCHANGES_PER_GAIN * (gain + 2)):
                return picks
    return sample


@jit(inline="always")
def _similarity(common: np.uint16, size: np.float32, other_size: np.float32) -> np.float32:
    either, one = size + other_size - np.float32(common), np.float32(1)
    return one - (either - np.float32(common)) / max(either, one)


@jit
def _sample(words: Words, rows: Indices, planes: Planes, picks: Indices, joined: Singles) -> None:
    """Farthest-point picks from the first row on, and each one's highest similarity to those before it."""
    sizes, shared = planes.sizes, np.empty(len(planes.sizes), np.uint16)
    closest = np.zeros(len(rows), np.float32)
    pick = 0
    for step in range(len(picks)):
        picks[step], joined[step], closest[pick] = pick, closest[pick], _TAKEN
        size = np.float32(count_shared(words[rows[pick]], planes, shared))
        for row in range(len(closest)):
            closest[row] = max(closest[row], _similarity(shared[row], size, sizes[row]))
        pick = int(closest.argmin())


@jit
def _regrow(
    words: Words,
    rows: Indices,
    planes: Planes,
    picks: Indices,
    clear: int,
    limit: np.float32,
    exchanges: int,
) -> bool:
    """Try to grow `picks[:clear]` to fill `picks`, keeping every similarity among them below `limit`."""
    sizes, shared = planes.sizes, np.empty(len(planes.sizes), np.uint16)
    # For each row, how many picks crowd it, and the sum of their slots: the slot itself if there is one.
    crowding, owners = np.zeros(len(rows), np.int32), np.zeros(len(rows), np.int32)
    slot, sign, entrant, filled, state = 0, 1, 0, 0, 1
    while True:
        pick, free = picks[slot], np.int32(0)
        crowding[pick] += sign * _TAKEN
        size = np.float32(count_shared(words[rows[pick]], planes, shared))
        for row in range(len(crowding)):
            change = np.int32(sign if _similarity(shared[row], size, sizes[row]) >= limit else 0)
            crowded = np.int32(crowding[row] + change)
            crowding[row] = crowded
            owners[row] += change * np.int32(slot)
            free = np.int32(free + (crowded == 0))
        if sign < 0:
            picks[slot], sign = entrant, 1
            continue
        filled = max(filled, slot + 1)
        if filled == len(picks):
            return True
        if filled < clear:
            slot = filled
            continue
        state = state * 48271 % (2**31 - 1)
        entrant, wanted, looked = state % len(rows), 0 if free else 1, 0
        while crowding[entrant] != wanted and looked < len(rows):
            entrant, looked = entrant + 1 if entrant + 1 < len(rows) else 0, looked + 1
        if free:
            slot, picks[filled] = filled, entrant
        elif exchanges and looked < len(rows):
            slot, sign, exchanges = int(owners[entrant]), -1, exchanges - 1
        else:
            return False
