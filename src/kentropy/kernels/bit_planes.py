"""Fingerprints stored by bit: plane b holds bit b of every row, eight rows to a byte.

Comparing one fingerprint with all rows then reads only the planes of the few bits that it has set.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kentropy.runtime import simd
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.jit import INNER, jit

Words = NDArray[np.uint64]
Counts = NDArray[np.uint16]

# Bytes of a plane in one tile: few enough that the tile's counts stay in a core's cache.
_TILE_BYTES = 512


class Planes(NamedTuple):
    """`tiles` is (tiles, bits, width). A tile's row k · width + j is bit k of byte j in each plane.

    `sizes` counts each row's set bits, and is padded to whole tiles.
    """

    tiles: NDArray[np.uint8]
    sizes: NDArray[np.float32]


def planes_of(words: Words, rows: Indices) -> Planes:
    width = min(len(rows) // 8 + 1, _TILE_BYTES)
    tiles = np.zeros((-(-len(rows) // (8 * width)), 64 * words.shape[1], width), np.uint8)
    planes = Planes(tiles, np.zeros(len(tiles) * 8 * width, np.float32))
    _fill_planes(words, rows, planes)
    return planes


@jit(**INNER)
def _list_bits(fingerprint: Words, bits: Indices) -> int:
    """Write the numbers of the set bits to the start of `bits`, and return how many there are."""
    size = 0
    for position, word in enumerate(fingerprint):
        while word:
            bits[np.uintp(size)] = 64 * position + simd.lowest_bit(word)
            size, word = size + 1, word & (word - np.uint64(1))
    return size


@jit
def _fill_planes(words: Words, rows: Indices, planes: Planes) -> None:
    bits, width = np.empty(planes.tiles.shape[1], np.intp), planes.tiles.shape[2]
    for position, row in enumerate(rows):
        tile, within = divmod(position, 8 * width)
        shift, byte = divmod(within, width)
        planes.sizes[position] = size = _list_bits(words[row], bits)
        for bit in bits[:size]:
            planes.tiles[tile, bit, byte] |= 1 << shift


@jit
def count_shared(fingerprint: Words, planes: Planes, shared: Counts) -> int:
    """Set how many bits each row shares with the fingerprint, and return how many that has."""
    bits, width = np.empty(planes.tiles.shape[1], np.intp), planes.tiles.shape[2]
    size = _list_bits(fingerprint, bits)
    shared[:] = 0
    for run in range(8 * len(planes.tiles)):
        tile, mask, counts = planes.tiles[run // 8], np.uint8(1 << run % 8), shared[run * width :]
        for bit in bits[:size]:
            for byte in range(width):
                counts[byte] += (tile[bit, byte] & mask) != 0
    return size


@jit
def fill_distances(words: Words, rows: Indices, planes: Planes, block: Floats) -> None:
    """√(1 − Tanimoto) from `words[rows]` to the planes' rows."""
    sizes, shared = planes.sizes, np.empty(len(planes.sizes), np.uint16)
    for position, row in enumerate(rows):
        line, size = block[position], np.float64(count_shared(words[row], planes, shared))
        for column in range(len(line)):
            common = np.float64(shared[column])
            either = size + sizes[column] - common
            line[column] = np.sqrt((either - common) / max(either, 1.0))
