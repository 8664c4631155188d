"""Functions of a row whose totals over the data are found exactly, and then forced upon a sample."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from kentropy.kernels.base import Space
from kentropy.kernels.euclidean import EuclideanSpace
from kentropy.runtime.arrays import Floats
from kentropy.runtime.threads import parallel_map, serial_blas, spans

# Objects without coordinates are described by their distances to this many.
_LANDMARKS = 32
# More functions than this would cost a sample more than they gain it.
_MOST_SQUARES, _MOST_DIRECTIONS, _MOST_COORDINATES = 128, 16, 1024
_CHUNK_CELLS = 1 << 18


@dataclass(frozen=True)
class Moments:
    """1, the standardised coordinates, their squares, and the products of their principal components."""

    landmarks: Space
    centre: Floats
    spread: Floats
    directions: Floats

    @classmethod
    @serial_blas(scipy=False)
    def learn(cls, sample: Space, landmarks: Space) -> Self:
        landmarks = landmarks.take(slice(0, _LANDMARKS))
        points = _coordinates(sample, landmarks)
        centre = np.median(points, axis=0)
        spread = np.abs(points - centre).mean(axis=0)
        spread[spread == 0] = max(spread.max(), 1e-300)
        # Clipped, so that one far row does not take a direction for itself.
        scores = ((points - centre) / spread).clip(-5, 5)
        directions = np.linalg.eigh(scores.T @ scores)[1][:, : -_MOST_DIRECTIONS - 1 : -1]
        return cls(landmarks, centre, spread, np.ascontiguousarray(directions))

    @property
    def chunk_rows(self) -> int:
        return max(256, _CHUNK_CELLS // len(self.centre))

    def values(self, space: Space) -> Floats:
        """`(rows, functions)`."""
        plain, components = self._parts(space)
        first, second = np.triu_indices(components.shape[1])
        squares = np.square(plain[:, :_MOST_SQUARES])
        products = components[:, first] * components[:, second]
        return np.hstack([np.ones((len(plain), 1)), plain, squares, products])

    @serial_blas(scipy=False)
    def totals(self, space: Space, weights: Floats) -> Floats:
        """`weights @ values(space)`, without the values."""

        def add_rows(span: slice) -> Floats:
            (plain, components), own = self._parts(space.take(span)), weights[span]
            products = ((components.T * own) @ components)[np.triu_indices(components.shape[1])]
            return np.concatenate(
                [[own.sum()], own @ plain, own @ np.square(plain[:, :_MOST_SQUARES]), products]
            )

        return np.sum(parallel_map(add_rows, spans(len(space), self.chunk_rows)), axis=0)

    def regression(self, space: Space, weights: Floats) -> Callable[[Floats], Floats]:
        """From a shortfall in the totals to the least relative changes in `weights` that make it up."""
        chunks = spans(len(space), self.chunk_rows // 4)

        def products(span: slice) -> Floats:
            values = self.values(space.take(span)) * np.sqrt(weights[span, None])
            return values.T @ values

        # A few at a time, since each is as large as the sum.
        gram: Any = sum(sum(parallel_map(products, chunks[some])) for some in spans(len(chunks), 4))
        sizes = np.sqrt(np.diagonal(gram)) + 1e-300
        inverse = np.linalg.pinv(gram / sizes / sizes[:, None], 1e-9, hermitian=True)

        def changes(shortfall: Floats) -> Floats:
            slopes = inverse @ (shortfall / sizes) / sizes
            return np.concatenate(parallel_map(lambda span: self.values(space.take(span)) @ slopes, chunks))

        return changes

    def _parts(self, space: Space) -> tuple[Floats, Floats]:
        plain = _coordinates(space, self.landmarks) - self.centre
        plain /= self.spread
        return plain, plain @ self.directions


def _coordinates(space: Space, landmarks: Space) -> Floats:
    if not isinstance(space, EuclideanSpace):
        return space.distances(landmarks)
    points = space.points[:, :_MOST_COORDINATES]
    return points if space.unit == 1 else points * space.unit
