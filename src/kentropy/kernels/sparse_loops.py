"""Compiled loops over sparse rows. Row i is `keys[starts[i]:ends[i]]`, ascending, with its `values`."""

import numpy as np
from numpy.typing import NDArray

from kentropy.arrays import Floats, Indices
from kentropy.jit import jit

Keys = NDArray[np.int64]
Rows = tuple[Keys, Floats, Indices, Indices, Floats]  # keys, values, starts, ends, squared lengths
Postings = tuple[
    Keys, Indices, Indices, Floats
]  # distinct keys, where each one's entries start, rows, values

# Below this share of the squared lengths, ‖x‖² + ‖y‖² − 2x·y has lost four digits and is redone term by term.
_CANCELLATION = 1e-4


@jit
def _squared_distance(first: Rows, row: int, second: Rows, column: int) -> float:
    keys, values, starts, ends, _ = first
    other_keys, other_values, other_starts, other_ends, _ = second
    here, end, there, other_end = starts[row], ends[row], other_starts[column], other_ends[column]
    total = 0.0
    while here < end or there < other_end:
        use_here = there == other_end or (here < end and keys[here] <= other_keys[there])
        use_there = here == end or (there < other_end and other_keys[there] <= keys[here])
        difference = (values[here] if use_here else 0.0) - (other_values[there] if use_there else 0.0)
        total += difference * difference
        here += use_here
        there += use_there
    return total


@jit
def fill_distances(first: Rows, second: Rows, postings: Postings, block: Floats) -> None:
    """Euclidean distances into a block of zeros, visiting only the keys that two rows share."""
    keys, values, starts, ends, lengths = first
    other_lengths = second[4]
    known, offsets, posted_rows, posted_values = postings
    for row in range(len(starts)):
        line = block[row]
        for entry in range(starts[row], ends[row]):
            key, found, width = keys[entry], 0, len(known)
            while width > 1:
                half = width >> 1
                found += half if known[found + half] <= key else 0
                width -= half
            if width and known[found] == key:
                value = values[entry]
                for posting in range(np.uintp(offsets[found]), np.uintp(offsets[found + 1])):
                    line[np.uintp(posted_rows[posting])] += value * posted_values[posting]
        length, doubtful = lengths[row], 0
        for column in range(len(line)):
            both = length + other_lengths[column]
            squared = both - 2 * line[column]
            cancelled = squared < _CANCELLATION * both
            line[column] = -1.0 if cancelled else np.sqrt(squared)
            doubtful += cancelled
        for column in range(len(line) if doubtful else 0):
            if line[column] < 0:
                line[column] = np.sqrt(_squared_distance(first, row, second, column))
