"""The interface between objects and solvers: a kernel turns a space's distances into similarities."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from copy import copy
from itertools import combinations_with_replacement, islice
from numbers import Real
from typing import Any, Self, TypeVar

import numpy as np

from kentropy.kernels import profile
from kentropy.progress import track
from kentropy.runtime.arrays import Floats, Indices
from kentropy.runtime.errors import InputError
from kentropy.runtime.threads import parallel_map, spans

# Entries in one piece of a larger block: 4 MB in float64.
BLOCK_ENTRIES = 1 << 19
# This many atoms stay in cache while the rows pass by.
_TILE = 2048

Result = TypeVar("Result")


class Space(ABC):
    """A validated sequence of objects with a symmetric distance, which may be infinite.

    It owns its data, so that a selection's scores cannot change when the user's objects do.
    The abstract methods are all that a new kind of object needs. The rest may be overridden for speed.
    """

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def take(self, rows: Indices | slice) -> Self:
        """Those objects, in that order."""

    @abstractmethod
    def distances(self, other: Self) -> Floats:
        """A new C-ordered `(len(self), len(other))` block, on one thread; exactly 0 between equal objects."""

    @abstractmethod
    def first_copies(self) -> Indices:
        """For each row, the first row that no distance can tell from it (often itself)."""

    def coarse(self, length: float) -> Self:
        """A space for searching, whose blocks may be float32 where that still resolves `length`."""
        return self

    def empties(self) -> Indices:
        """The rows that hold nothing, such as blank texts, and so are far from all others for no reason."""
        return np.arange(0)

    def line(self) -> Floats | None:
        """Positions whose absolute differences are the distances, if the objects lie on a line."""
        return None

    def pair_cost(self) -> float:
        """Rough nanoseconds of one core for one entry of K, from which solvers count their work."""
        return 10.0

    def sums(self, sources: Self, weights: Floats, kernel: "Kernel", complement: bool = False) -> Floats:
        """`K(self, sources) @ weights` in float64, on all threads; with `1 - K` if `complement`."""
        totals = np.zeros(len(self))
        parts = [(sources.take(span), weights[span]) for span in spans(len(sources), 4096)]

        def add_rows(span: slice) -> None:
            rows = self.take(span)
            for part, part_weights in parts:
                block = kernel.similarities(rows.distances(part), complement)
                totals[span] += np.einsum("ij,j->i", block, part_weights.astype(block.dtype))

        parallel_map(add_rows, self.row_spans(min(len(sources), 4096)), "Summing similarities")
        return totals

    def self_sums(self, weights: Floats, kernel: "Kernel", complement: bool = False) -> Floats:
        """`sums` with the space itself as the sources. Each pair of tiles is computed once, for both."""
        return self._pair_sums(weights, kernel, complement, with_own=True)

    def _pair_sums(self, weights: Floats, kernel: "Kernel", complement: bool, with_own: bool) -> Floats:
        def add_pair(rows: slice, one: Self, columns: slice, other: Self) -> tuple[Floats, Floats | float]:
            if with_own or one is not other:
                return one.sums_both_ways(weights[rows], other, weights[columns], kernel, complement)
            block = kernel.similarities(one.distances_to_others(slice(None)), complement)
            return np.einsum("ij,j->i", block, weights[rows]), 0.0

        totals = np.zeros(len(self))
        for rows, columns, sums in self.over_tile_pairs(add_pair, "Summing similarities"):
            totals[rows] += sums[0]
            totals[columns] += sums[1] if columns != rows else 0.0
        return totals

    def over_tile_pairs(
        self, work: Callable[[slice, Self, slice, Self], Result], label: str | None = None
    ) -> Iterator[tuple[slice, slice, Result]]:
        """On all threads, give `work` each pair of tiles of rows once, and each tile with itself."""
        size = 1024 if len(self) > 4096 and self.pair_cost() < 2 else 512
        tiles = [(span, self.take(span)) for span in spans(len(self), size)]
        pairs = (one + other for one, other in combinations_with_replacement(tiles, 2))
        with track(label, math.comb(len(tiles) + 1, 2)) as advance:
            while batch := list(islice(pairs, 256)):
                for pair, result in zip(batch, parallel_map(lambda pair: work(*pair), batch), strict=True):
                    yield pair[0], pair[2], result
                advance(len(batch))

    def sums_both_ways(
        self, own_weights: Floats, other: Self, weights: Floats, kernel: "Kernel", complement: bool
    ) -> tuple[Floats, Floats]:
        """`K(self, other) @ weights` and `own_weights @ K(self, other)`, on one thread."""
        block = kernel.similarities(self.distances(other), complement)
        return (
            np.einsum("ij,j->i", block, weights.astype(block.dtype)),
            np.einsum("i,ij->j", own_weights.astype(block.dtype), block),
        )

    def farthest_points(self, nearest: Floats, count: int) -> tuple[Indices, Floats]:
        """The next `count` farthest-point picks, and each one's distance from the rows chosen before it.

        `nearest` is each row's distance to the rows chosen so far (infinite if none), and negative for rows
        that may not be picked. Ties go to the first row.
        """
        nearest = nearest.astype(float)
        picks, radii = np.empty(count, np.intp), np.empty(count)
        for step in range(count):
            row = picks[step] = nearest.argmax()
            radii[step], nearest[row] = nearest[row], -1.0
            np.minimum(nearest, self.take(picks[step : step + 1]).distances(self)[0], out=nearest)
        return picks, radii

    def nearest(self, atoms: Self) -> tuple[Indices, Floats]:
        """For each row, which of `atoms` is nearest and how far it is, on all threads."""
        parts = [atoms.take(span) for span in spans(len(atoms), _TILE)] if len(atoms) > _TILE else [atoms]

        def look_in(rows: Self, part: Self) -> tuple[Indices, Floats]:
            block = rows.distances(part)
            which = block.argmin(axis=1)
            return which, block[np.arange(len(block)), which]

        def look(span: slice) -> tuple[Indices, Floats]:
            rows = self.take(span)
            which, least = look_in(rows, parts[0])
            for number, part in enumerate(parts[1:], 1):
                places, distances = look_in(rows, part)
                nearer = distances < least
                which[nearer], least[nearer] = places[nearer] + number * _TILE, distances[nearer]
            return which, least

        which, distances = zip(*parallel_map(look, self.row_spans(len(parts[0]))), strict=True)
        return np.concatenate(which), np.concatenate(distances).astype(float)

    def distances_to_others(self, rows: slice) -> Floats:
        """The distances from some rows to all, with infinity from each to itself."""
        block = self.take(rows).distances(self)
        np.fill_diagonal(block[:, rows], np.inf)
        return block

    def closest_pair(self) -> float:
        """The least distance between two rows; infinite for one row."""

        def least(rows: slice, one: Self, columns: slice, other: Self) -> float:
            return (one.distances_to_others(slice(None)) if one is other else one.distances(other)).min()

        return float(min(distance for *_, distance in self.over_tile_pairs(least)))

    def row_spans(self, columns: int) -> list[slice]:
        """Slices of rows whose blocks against `columns` objects are of a convenient size."""
        return spans(len(self), max(4, BLOCK_ENTRIES // max(columns, 1)))


class Kernel(ABC):
    """K(x, y) = exp(-(d(x, y) / scale)^power / power). Without a scale, the data decide it."""

    power: int = 1

    def __init__(self, scale: float | None = None) -> None:
        if scale is not None and not (isinstance(scale, Real) and 1e-300 <= scale < math.inf):
            raise InputError(f"scale must be a positive, finite number (at least 1e-300), not {scale!r}")
        self.scale = None if scale is None else float(scale)

    @abstractmethod
    def space(self, objects: Any, name: str = "X") -> Space:
        """Validate the user's objects, called `name` in errors, and give them this kernel's distance."""

    def spaces(self, first: Any, second: Any) -> tuple[Space, Space]:
        """The spaces of X and Y, comparable with each other."""
        return self.space(first), self.space(second, "Y")

    def learn(self, objects: Any, weights: Any = None) -> Self:
        """With whatever it takes from the data, so that it treats later objects alike."""
        return self

    def learnt(self) -> dict[str, Any]:
        """What `learn` took from rows of numbers."""
        return {}

    def with_scale(self, scale: float) -> Self:
        scaled = copy(self)
        Kernel.__init__(scaled, scale)
        return scaled

    @property
    def length(self) -> float:
        """The scale, where one is required."""
        if self.scale is None:
            raise InputError(f"this needs a kernel with a scale, such as {type(self).__name__}(scale=1.0)")
        return self.scale

    def exponents(self, distances: Floats) -> Floats:
        """-log K, which does not underflow."""
        with np.errstate(over="ignore"):
            scaled = distances / self.length
            return scaled if self.power == 1 else 0.5 * scaled * scaled

    def similarities(self, distances: Floats, complement: bool = False) -> Floats:
        """Overwrite a C-ordered block of distances with K, or with 1 - K to full relative precision."""
        profile.apply(distances.reshape(-1), 1 / self.length, self.power, complement)
        return distances

    def block(self, rows: Space, columns: Space) -> Floats:
        """K between two spaces, on all threads."""
        pieces = rows.row_spans(len(columns))
        if len(pieces) == 1:
            return self.similarities(rows.distances(columns))
        block = np.empty((len(rows), len(columns)), rows.take(slice(0, 1)).distances(columns).dtype)

        def fill(span: slice) -> None:
            block[span] = self.similarities(rows.take(span).distances(columns))

        parallel_map(fill, pieces)
        return block

    def to_others(self, space: Space, weights: Floats) -> Floats:
        """Σ_{j ≠ i} weights_j K(x_i, x_j), which keeps its digits however far below 1 it is."""
        return space._pair_sums(weights, self, complement=False, with_own=False)

    def __call__(self, first: Any, second: Any = None) -> Floats:
        """The matrix K(X, Y), or K(X, X)."""
        if second is None:
            space = self.space(first)
            return self.block(space, space)
        return self.block(*self.spaces(first, second))

    def __repr__(self) -> str:
        return f"{type(self).__name__}(scale={self.scale!r})"


# What public functions take as `kernel`: also a kernel's name, a function of two objects, or nothing.
KernelLike = Kernel | str | Callable[..., Any] | None
