"""Compiled loops over sparse rows. Row i is `keys[starts[i]:ends[i]]`, ascending, with its `values`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.jit import jit

Keys = NDArray[np.int64]
Rows = tuple[Keys, Floats, Indices, Indices, Floats]  # keys, values, starts, ends, squared lengths


class Postings(NamedTuple):
    """An inverted index. The rows that hold `keys[i]`, and their values, run from `bounds[i]` to the next."""

    keys: Keys
    bounds: Indices
    rows: NDArray[np.uint32]
    values: Floats


# Below this share of the squared lengths, ‖x‖² + ‖y‖² − 2x·y has lost four digits and is redone term by term.
_CANCELLATION = 1e-4


@jit(forceinline=True, no_cpython_wrapper=True)
def _scramble(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(32))) * np.uint64(0xBF58476D1CE4E5B9)
    return bits ^ (bits >> np.uint64(29))


@jit
def digests(rows: Rows) -> NDArray[np.uint64]:
    """128 bits for each row, equal for equal rows."""
    keys, values, starts, ends, _ = rows
    bits, found = values.view(np.uint64), np.empty((len(starts), 2), np.uint64)
    for row in range(len(starts)):
        chained, summed = np.uint64(1), np.uint64(0)
        for entry in range(starts[row], ends[row]):
            chained = _scramble(_scramble(chained ^ np.uint64(keys[entry])) + bits[entry])
            summed += _scramble(_scramble(_scramble(bits[entry]) + np.uint64(keys[entry])))
        found[row, 0], found[row, 1] = chained, summed
    return found


@jit(no_cpython_wrapper=True)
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
    """Euclidean distances into `block`, visiting only the keys that two rows share."""
    keys, values, starts, ends, lengths = first
    other_lengths = second[4]
    known, bounds, posted_rows, posted_values = postings
    for row in range(len(starts)):
        line = block[row]
        for column in range(len(line)):
            line[column] = 0.0
        for entry in range(starts[row], ends[row]):
            number = np.searchsorted(known, keys[entry])
            if number < len(known) and known[number] == keys[entry]:
                value = values[entry]
                for posting in range(np.uintp(bounds[number]), np.uintp(bounds[number + 1])):
                    line[posted_rows[posting]] += value * posted_values[posting]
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
