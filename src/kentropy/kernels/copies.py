"""Finds repeated rows in linear time; `np.unique(axis=0)` would take longer than a fast selection."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from kentropy.runtime.arrays import Indices
from kentropy.runtime.jit import jit

_MIXER = np.uint64(0xBF58476D1CE4E5B9)


def first_equal_rows(matrix: NDArray[np.generic]) -> Indices:
    """For each row, the first row with the same bytes. A row's bytes must be a multiple of four."""
    words = np.ascontiguousarray(matrix).view(np.uint32)
    bits = (2 * len(words) - 1).bit_length()
    first, table = np.empty(len(words), np.intp), np.full(1 << bits, -1, np.intp)
    _look_up(words, _multipliers(words.shape[1]), bits, table, first)
    return first


@lru_cache(8)
def _multipliers(count: int) -> NDArray[np.uint64]:
    return np.random.PCG64(0).random_raw(count) | np.uint64(1)


@jit(allocates=False, unrolls=False)
def _look_up(
    words: NDArray[np.uint32], multipliers: NDArray[np.uint64], bits: int, table: Indices, first: Indices
) -> None:
    for row in range(len(words)):
        code = np.uint64(0)
        for column in range(words.shape[1]):
            code += np.uint64(words[row, column]) * multipliers[column]
        first[row] = ((code ^ (code >> np.uint64(32))) * _MIXER) >> np.uint64(64 - bits)
    # With the slots known ahead, the processor overlaps its waits for the table.
    for row in range(len(words)):
        slot = first[row]
        while table[slot] >= 0:
            column = 0
            while column < words.shape[1] and words[row, column] == words[table[slot], column]:
                column += 1
            if column == words.shape[1]:
                break
            slot = (slot + 1) & (len(table) - 1)
        if table[slot] < 0:
            table[slot] = row
        first[row] = table[slot]
