"""Sets of bits packed into 64-bit words, at distance √(1 − Tanimoto), which embeds in Euclidean space."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from kentropy.kernels import bit_planes
from kentropy.kernels.base import Space
from kentropy.kernels.bit_planes import Planes, Words
from kentropy.kernels.copies import first_equal_rows
from kentropy.runtime.arrays import Floats, Indices

# Shared bits are counted in 16-bit integers.
MOST_BITS = 32768


@dataclass(eq=False)
class FingerprintSpace(Space):
    """The `rows` of `words`. Two empty fingerprints are equal, and an empty one is at 1 from any other."""

    words: Words
    rows: Indices

    @classmethod
    def of(cls, words: Words) -> Self:
        return cls(words, np.arange(len(words)))

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, rows: Indices | slice) -> Self:
        return type(self)(self.words, np.ascontiguousarray(self.rows[rows]))

    def distances(self, other: Self) -> Floats:
        block = np.empty((len(self), len(other)))
        bit_planes.fill_distances(self.words, self.rows, other.planes, block)
        return block

    def first_copies(self) -> Indices:
        return first_equal_rows(first_equal_rows(self.words)[self.rows, None])

    def empties(self) -> Indices:
        return np.flatnonzero(np.bitwise_or.reduce(self.words, axis=1)[self.rows] == 0)

    def pair_cost(self) -> float:
        return 2.0 + float(np.bitwise_count(self.words[self.rows[:32]]).sum(axis=1).mean()) / 100

    @cached_property
    def planes(self) -> Planes:
        return bit_planes.planes_of(self.words, self.rows)
