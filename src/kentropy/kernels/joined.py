"""Two spaces as one, for objects that count in a selection without being rows of the data."""

from typing import Self

import numpy as np

from kentropy.kernels.base import Space
from kentropy.kernels.euclidean import EuclideanSpace
from kentropy.kernels.metrics import ManhattanSpace
from kentropy.runtime.arrays import Floats, Indices, Mask


def joined(first: Space, second: Space) -> Space:
    """The objects of `first` and then those of `second`. Plain rows of numbers keep their quick loops."""
    plain = type(first) in (EuclideanSpace, ManhattanSpace)
    if (
        plain
        and isinstance(first, EuclideanSpace)
        and isinstance(second, EuclideanSpace)
        and first.unit == second.unit
    ):
        return type(first)(np.concatenate([first.points, second.points]), first.unit)
    return JoinedSpace.of(first, second)


class JoinedSpace(Space):
    """The objects of two comparable spaces, each in its own order, with the second's where `is_second`."""

    def __init__(self, first: Space, second: Space, is_second: Mask) -> None:
        self.first, self.second, self.is_second = first, second, is_second
        self._places = np.where(is_second, np.cumsum(is_second), np.cumsum(~is_second)) - 1

    @classmethod
    def of(cls, first: Space, second: Space) -> Self:
        return cls(first, second, np.arange(len(first) + len(second)) >= len(first))

    def __len__(self) -> int:
        return len(self.is_second)

    def take(self, rows: Indices | slice) -> Self:
        places, is_second = self._places[rows], self.is_second[rows]
        return type(self)(self.first.take(places[~is_second]), self.second.take(places[is_second]), is_second)

    def distances(self, other: Self) -> Floats:
        return _interleaved(
            [
                _interleaved([rows.distances(columns) for columns in other._parts], other.is_second, axis=1)
                for rows in self._parts
            ],
            self.is_second,
            axis=0,
        )

    def first_copies(self) -> Indices:
        """Objects of different spaces never count as copies."""
        copies = np.empty(len(self), np.intp)
        for part, members in (self.first, ~self.is_second), (self.second, self.is_second):
            if len(part):
                copies[members] = np.flatnonzero(members)[part.first_copies()]
        return copies

    def pair_cost(self) -> float:
        return max(part.pair_cost() for part in self._parts) + 1.0

    @property
    def _parts(self) -> list[Space]:
        return [part for part in (self.first, self.second) if len(part)] or [self.first]


def _interleaved(blocks: list[Floats], is_second: Mask, axis: int) -> Floats:
    if len(blocks) == 1:
        return blocks[0]
    joined = np.concatenate(blocks, axis)
    if is_second[blocks[0].shape[axis] :].all():
        return joined
    return joined.take(np.argsort(np.argsort(is_second, kind="stable")), axis)
