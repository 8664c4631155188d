"""Compiled loops over fingerprints. Plane b holds bit b of every row, 64 rows to a word.

A fingerprint then meets 64 others with one vector addition for each bit that it has set.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic
from numpy.typing import NDArray

from kentropy.arrays import Floats, Indices
from kentropy.jit import jit

Words = NDArray[np.uint64]
Counts = NDArray[np.uint16]

LANES = 64
# Groups of rows whose words are written to the planes together: a cache line's worth.
_BATCH = 8


@intrinsic
def _popcount(typing: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, values: builder.ctpop(values[0])


@intrinsic
def _add_planes(typing: Any, planes: Any, starts: Any, count: Any, group: Any, totals: Any) -> Any:
    """For each lane of a group, add up its bit in the planes that begin at `starts[:count]`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        planes, starts, totals = (
            context.make_array(signature.args[place])(context, builder, values[place]).data
            for place in (0, 1, 4)
        )
        count, group = values[2:4]
        vector = ir.VectorType(ir.IntType(16), LANES)
        total = cgutils.alloca_once_value(builder, vector(None))
        with cgutils.for_range(builder, count) as loop:
            start = builder.load(builder.gep(starts, [loop.index]))
            word = builder.load(builder.gep(planes, [builder.add(start, group)]))
            bits = builder.zext(builder.bitcast(word, ir.VectorType(ir.IntType(1), LANES)), vector)
            builder.store(builder.add(builder.load(total), bits), total)
        builder.store(
            builder.load(total), builder.gep(builder.bitcast(totals, vector.as_pointer()), [group]), 2
        )

    return types.void(planes, starts, types.intp, types.intp, totals), generate


@jit
def transpose(words: Words, rows: Indices, planes: Words, sizes: NDArray[np.float32]) -> None:
    """Fill the planes of those rows, and count each row's bits."""
    width = words.shape[1]
    squares = np.empty((_BATCH, LANES * width), np.uint64)
    for first in range(0, planes.shape[1], _BATCH):
        groups = min(_BATCH, planes.shape[1] - first)
        for group in range(groups):
            square = squares[group]
            for lane in range(LANES):
                place = (first + group) * LANES + lane
                row, size = rows[min(place, len(rows) - 1)], np.uint64(0)
                for position in range(width):
                    square[np.uintp(lane * width + position)] = words[row, position]
                    size += _popcount(words[row, position])
                sizes[place] = size
            # A square of bits is transposed by exchanging its off-diagonal halves, quarters and so on.
            shift, mask = np.uint64(32), np.uint64(0xFFFFFFFF)
            while shift:
                run = np.intp(shift) * width
                for start in range(0, len(square), 2 * run):
                    upper, lower = square[start : start + run], square[start + run :]
                    for entry in range(len(upper)):
                        moved = ((upper[entry] >> shift) ^ lower[entry]) & mask
                        upper[entry] ^= moved << shift
                        lower[entry] ^= moved
                shift >>= np.uint64(1)
                mask ^= mask << shift
        for position in range(width):
            for lane in range(LANES):
                plane, origin = np.uintp(position * LANES + lane), np.uintp(lane * width + position)
                for group in range(groups):
                    planes[plane, np.uintp(first + group)] = squares[group, origin]


@jit
def count_shared(fingerprint: Words, planes: Words, scratch: Indices, shared: Counts) -> np.intp:
    """Set how many bits each row shares with the fingerprint, and return how many that has."""
    size = np.intp(0)
    for position in range(len(fingerprint)):
        word = fingerprint[position]
        while word:
            scratch[size] = (position * LANES + np.intp(trailing_zeros(word))) * planes.shape[1]
            word &= word - np.uint64(1)
            size += 1
    for group in range(planes.shape[1]):
        _add_planes(planes, scratch, size, group, shared)
    return size


@jit
def fill_distances(
    words: Words, rows: Indices, planes: Words, sizes: NDArray[np.float32], block: Floats
) -> None:
    """√(1 − Tanimoto) from `words[rows]` to the planes' rows."""
    scratch, shared = np.empty(len(planes), np.intp), np.empty(len(sizes), np.uint16)
    for place in range(len(rows)):
        line, size = block[place], np.float64(count_shared(words[rows[place]], planes, scratch, shared))
        for column in range(len(line)):
            common = np.float64(shared[column])
            either = size + sizes[column] - common
            line[column] = np.sqrt((either - common) / max(either, 1.0))
