"""Finds repeated rows in linear time; `np.unique(axis=0)` would take longer than a fast selection."""

import numpy as np
from numpy.typing import NDArray

from kentropy.runtime.arrays import Indices
from kentropy.runtime.jit import jit


def first_equal_rows(matrix: NDArray[np.generic]) -> Indices:
    """For each row, the first row with the same bytes. A row's bytes must be a multiple of four."""
    return _first_equal_rows(np.ascontiguousarray(matrix).view(np.uint32))


@jit
def _first_equal_rows(words: NDArray[np.uint32]) -> Indices:
    bits = 1
    while 1 << bits < 2 * len(words):
        bits += 1
    table = np.full(1 << bits, -1, np.intp)
    first = np.empty(len(words), np.intp)
    multipliers = np.empty(words.shape[1], np.uint64)
    state = np.uint64(0x9E3779B97F4A7C15)
    for column in range(words.shape[1]):
        state = (state ^ (state >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9) + np.uint64(1)
        multipliers[column] = state | np.uint64(1)
    for row in range(len(words)):
        code = np.uint64(0)
        for column in range(words.shape[1]):
            code += np.uint64(words[row, column]) * multipliers[column]
        first[row] = ((code ^ (code >> np.uint64(32))) * (state | np.uint64(1))) >> np.uint64(64 - bits)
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
    return first
