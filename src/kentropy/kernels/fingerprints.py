"""Sets of bits packed into 64-bit words, at distance √(1 − Tanimoto), which embeds in Euclidean space."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from kentropy.arrays import Floats, Indices
from kentropy.jit import jit
from kentropy.kernels.base import Space
from kentropy.kernels.copies import first_equal_rows

Words = NDArray[np.uint64]

_TILE = 256


@intrinsic
def _popcount(context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@dataclass(eq=False)
class FingerprintSpace(Space):
    """Two empty fingerprints are equal, and an empty one is at distance 1 from any other."""

    words: Words
    sizes: Floats

    @classmethod
    def of(cls, words: Words) -> Self:
        return cls(words, np.bitwise_count(words).sum(axis=1, dtype=np.uint32).astype(np.float64))

    def __len__(self) -> int:
        return len(self.words)

    def take(self, rows: Indices | slice) -> Self:
        return type(self)(np.ascontiguousarray(self.words[rows]), np.ascontiguousarray(self.sizes[rows]))

    def distances(self, other: Self) -> Floats:
        block = np.empty((len(self), len(other)))
        _fill_distances(self.words, self.sizes, other._tiles, other.sizes, block)
        return block

    def first_copies(self) -> Indices:
        return first_equal_rows(self.words)

    def pair_cost(self) -> float:
        return 2.0 + self.words.shape[1] / 16

    def farthest_points(self, nearest: Floats, count: int) -> tuple[Indices, Floats]:
        picks, radii = np.empty(count, np.intp), np.empty(count)
        _spread_out(self.words, self.sizes, nearest.astype(np.float64), picks, radii)
        return picks, radii

    @cached_property
    def _tiles(self) -> Words:
        """Indexed by tile, word and row, so that a word meets many rows in vector lanes."""
        width = min(_TILE, max(len(self), 1))
        padded = np.zeros((-(-len(self) // width) * width, self.words.shape[1]), np.uint64)
        padded[: len(self)] = self.words
        return np.ascontiguousarray(padded.reshape(-1, width, padded.shape[1]).transpose(0, 2, 1))


@jit(inline="always")
def _distance(common: float, either: float) -> float:
    return np.sqrt((either - common) / max(either, 1.0))


@jit(inline="always")
def _count_shared(fingerprint: Words, tile: Words, shared: Words) -> None:
    """How many bits the fingerprint has in common with each of the tile's."""
    for column in range(len(shared)):
        shared[column] = 0
    for position in range(len(fingerprint)):
        word = fingerprint[position]
        if word:
            for column in range(len(shared)):
                shared[column] += _popcount(word & tile[position, column])


@jit
def _fill_distances(words: Words, sizes: Floats, tiles: Words, tile_sizes: Floats, block: Floats) -> None:
    width = tiles.shape[2]
    shared = np.empty(width, np.uint64)
    for tile in range(len(tiles)):
        others = tile_sizes[tile * width : (tile + 1) * width]
        for row in range(len(words)):
            _count_shared(words[row], tiles[tile], shared)
            line, size = block[row, tile * width : (tile + 1) * width], sizes[row]
            for column in range(len(others)):
                common = np.float64(np.int32(shared[column]))
                line[column] = _distance(common, size + others[column] - common)


@jit
def _spread_out(words: Words, sizes: Floats, bounds: Floats, picks: Indices, radii: Floats) -> None:
    """A row meets the picks that it has missed only while its bound could still beat the best row so far."""
    met = np.zeros(len(words), np.intp)
    for step in range(len(picks)):
        best, best_row = -0.5, 0
        for row in range(len(words)):
            bound = bounds[row]
            if bound <= best:
                continue
            fingerprint, position = words[row], met[row]
            while position < step and bound > best:
                pick, shared = words[picks[position]], np.uint64(0)
                for word in range(len(fingerprint)):
                    shared += _popcount(fingerprint[word] & pick[word])
                common = np.float64(np.int32(shared))
                bound = min(bound, _distance(common, sizes[row] + sizes[picks[position]] - common))
                position += 1
            bounds[row], met[row] = bound, position
            if bound > best:
                best, best_row = bound, row
        picks[step], radii[step], bounds[best_row] = best_row, best, -1.0
